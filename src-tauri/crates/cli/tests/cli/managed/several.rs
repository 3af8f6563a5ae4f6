use keelyard_clouds::SkeLab;
use keelyard_model::Timestamp;
use serde_json::{Value, json};

use super::with_account;

#[test]
fn several_clusters_are_planned_together_and_fail_apart() {
    let lab = SkeLab::start();
    let computer = with_account("stackit-ske", &lab.account_json());
    let spec = |name: &str| lab.cluster_yaml().replace("demo", name);
    computer.write("one.yaml", format!("---\n{}---\n# No more.\n", spec("one")));
    computer.write("two.yaml", spec("two"));
    computer.write("both.yaml", format!("# Both.\n---\n{}--- # Next.\n{}", spec("one"), spec("two")));
    computer.write("unfit.yaml", spec("two").replace("g2i.2", "none"));
    computer.write("unread.yaml", format!("{}---\nname: two\nname: three\n", spec("one")));
    let apply = |files: [&str; 2]| computer.run(&["apply", "-f", files[0], "-f", files[1], "--yes"]);

    assert!(computer.json(&["plan", "-f", "one.yaml"])["steps"].is_array(), "one spec, one plan");
    let planned = computer.json(&["plan", "-f", "both.yaml"]);
    assert_eq!(
        (&planned["clusters"][1]["name"], &planned["unpriced"]),
        (&json!("two"), &json!(["one", "two"]))
    );
    apply(["one.yaml", "both.yaml"]).fails("Two specs are named \"one\"");
    let unread = apply(["two.yaml", "unread.yaml"]).fails("unread.yaml: spec 2: ");
    assert!(unread.contains("line 9"), "{unread}");
    apply(["one.yaml", "unfit.yaml"]).fails("1 of 2 clusters could not be planned");
    let unasked = computer.run(&["apply", "-f", "both.yaml"]);
    assert_eq!(unasked.code, 2);
    for part in ["one:\n  1. ", "two:\n  1. ", "Total: price not available."] {
        assert!(unasked.stderr.contains(part), "{}", unasked.stderr);
    }
    assert!(computer.names(&[]).is_empty() && lab.simulator().resources().is_empty());

    lab.simulator().fail_request("PUT", "clusters/two", 1, 400);
    let ran = computer.run(&["apply", "-f", "both.yaml", "--yes", "-o", "json"]);
    let applied: Value = serde_json::from_str(&ran.stdout).unwrap();
    let said = ran.fails("1 of 2 clusters failed");
    assert!(["one:   ok ", "error: two: ", "backup create"].iter().all(|part| said.contains(part)), "{said}");
    let (one, two) = (&applied[0]["operation"], &applied[1]["operation"]);
    assert_eq!((&one["state"], &two["state"]), (&json!("succeeded"), &json!("failed")));
    assert!(applied[0]["error"].is_null() && applied[1]["error"]["code"] == "invalid", "{applied}");
    let time = |value: &Value| value.as_str().unwrap().parse::<Timestamp>().unwrap();
    assert!(time(&two["startedAt"]) < time(&one["finishedAt"]), "they ran at the same time");

    assert_eq!(apply(["one.yaml", "two.yaml"]).ok(), "NAME   RESULT\none    nothing to do\ntwo    done\n");
    assert_eq!(computer.json(&["operation", "list"]).as_array().unwrap().len(), 2, "it was resumed");

    computer.write("one.yaml", spec("one").replace("workers", "others"));
    computer.write("two.yaml", spec("two").replace("max: 3", "max: 4"));
    apply(["two.yaml", "one.yaml"]).fails("remove something of one, so nothing was done");
    assert_eq!(computer.json(&["spec", "two"])["pools"][0]["max"], 3);
}
