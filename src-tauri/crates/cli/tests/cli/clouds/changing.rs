use serde_json::json;

use super::{Project, amount, gross, line, mirror, spec};

#[test]
fn a_plan_is_priced_and_a_missing_price_is_neither_zero_nor_an_obstacle() {
    let (project, computer) = Project::with_computer();
    let file = computer.write("demo.json", spec());
    let plan = computer.json(&["plan", "-f", &file]);
    assert_eq!(amount(&plan["estimate"]["monthly"]), gross(1950 + 600));
    assert!(plan["steps"].is_array() && plan["monthlyBefore"].is_null() && plan["monthlyChange"].is_null());
    assert_eq!(line(&computer.ok(&["plan", "-f", &file]), "Price:"), "Price: 30.35 EUR a month.");
    let unasked = computer.run(&["apply", "-f", &file]);
    assert!(unasked.code == 2 && unasked.stderr.contains("30.35 EUR"), "{}", unasked.stderr);

    project.simulator.fail_request("GET", "/pricing", usize::MAX, "forbidden");
    let text = computer.ok(&["plan", "-f", &file]);
    assert!(
        text.starts_with("1. ") && text.contains("Price not available") && !text.contains("0.00"),
        "{text}"
    );
    assert_eq!(project.simulator.resources(), []);
}

#[test]
fn single_values_are_changed_without_yaml_and_the_difference_is_priced() {
    let (project, computer) = Project::with_computer();
    project.half_create(&computer);
    let (as_stored, now) = (computer.json(&["plan", "-f", "demo.json"]), computer.json(&["cloud", "demo"]));
    assert_eq!(
        (&as_stored["monthlyBefore"], amount(&as_stored["monthlyChange"])),
        (&now["monthly"], gross(1950))
    );
    let scaled = computer.json(&["scale", "demo", "workers", "4", "--dry-run"]);
    assert_eq!(amount(&scaled["monthlyChange"]), gross(1950 + 2 * 750));
    let text = computer.ok(&["set", "demo", "pools.workers.machineType=cx23", "--dry-run"]);
    assert!(line(&text, "Price:").contains("16.07 EUR more than the 7.14 EUR now"), "{text}");

    for (edit, cause) in [
        ("pools.workers.count=6", "5"),
        ("pools.workers.count=many", "kind of value"),
        ("pools.nodes.count=1", "servers, workers"),
        ("pools.workers.size=1", "machineType"),
        ("name=second", "cannot be changed"),
        ("settings.allowedRanges=[a", "cannot be read"),
        ("settings.allowedRanges=everyone", "settings.allowedRanges"),
    ] {
        computer.run(&["set", "demo", edit, "--yes"]).fails(cause);
    }
    assert_eq!(computer.run(&["scale", "demo", "workers", "3"]).code, 2);
    assert_eq!(computer.json(&["spec", "demo"])["pools"], spec()["pools"]);

    let edits = [
        "settings.allowedRanges=192.0.2.0/24, 198.51.100.0/24",
        "settings.csi=true",
        "labels.example.com/tier=1.10",
        "pools.workers.labels.slot=7",
        "pools.1.max=",
        "pools.workers.taints=[a=b:NoSchedule]",
    ];
    computer.run(&[&["set", "demo", "--yes"], &edits[..]].concat()).fails("operation retry");
    let stored = computer.json(&["spec", "demo"]);
    let ranges = json!(["192.0.2.0/24", "198.51.100.0/24"]);
    assert_eq!(
        stored["settings"],
        json!({"mirror": mirror::address(), "allowedRanges": ranges, "csi": true})
    );
    assert_eq!(stored["labels"], json!({"example.com/tier": "1.10"}));
    let workers = json!({
        "name": "workers", "role": "worker", "count": 2, "machineType": "cx33",
        "labels": {"slot": "7"}, "taints": ["a=b:NoSchedule"],
    });
    assert_eq!(stored["pools"][1], workers);
}

#[test]
fn a_providers_choices_are_live() {
    let (project, mut computer) = Project::with_computer();
    computer.env.push(("KEELYARD_K3S_MIRROR".into(), mirror::address().into()));
    project.simulator.set_stock("cx33", "fsn1", false);
    let text = computer.ok(&["choices", "hetzner", "--account", "test", "--location", "fsn1"]);
    assert!(line(&text, "cx23").ends_with("4.76 EUR available"), "{text}");
    assert!(line(&text, "cx33").ends_with("stock"), "{text}");
    for start in ["hel1", "stable", "settings.allowedRanges:", "pools.POOL.settings.image:"] {
        line(&text, start);
    }
}
