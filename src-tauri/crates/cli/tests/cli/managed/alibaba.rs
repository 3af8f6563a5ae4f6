use std::time::Duration;

use keelyard_clouds::AlibabaLab;
use keelyard_testbed::{assert_no_secret_in, eventually};
use serde_json::json;

use super::{outlast, with_account};

#[test]
fn kubectl_outlasts_kubeconfigs_and_a_wrong_key_says_so() {
    let lab = AlibabaLab::start_with(Some(Duration::from_secs(9)));
    let found = lab.seed_running("Legacy-Shop");
    let computer = with_account("alibaba", &lab.account_json());
    let cluster = computer.json(&["account", "connect", "test", &found])[0].clone();
    assert_eq!((&cluster["name"], &cluster["cloud"]["found"]), (&json!("legacy-shop"), &json!(found)));
    assert_eq!(cluster["labels"]["team"], "platform");
    assert!(cluster["dashboardUrl"].as_str().unwrap().contains(&found), "{cluster}");
    computer.export("legacy-shop");
    for _ in 0..2 {
        outlast(&computer.credential("legacy-shop"));
        computer.get_nodes().ok();
    }
    computer.ok(&["scale", "legacy-shop", "default", "3", "--yes"]);
    eventually("three nodes", || {
        (computer.json(&["status", "legacy-shop"])["nodes"]["ready"] == 3).then_some(())
    });

    let (key, last) = (lab.simulator().credentials(), computer.credential("legacy-shop"));
    assert_no_secret_in(&computer.data(), &[&key.secret, last["clientKeyData"].as_str().unwrap()]);
    lab.simulator().revoke_key(&key.id);
    outlast(&last);
    let cause = "The access key is unknown";
    computer.run(&["account", "test", "test"]).fails(cause);
    let status = computer.json(&["status", "legacy-shop"]);
    assert!(
        status["health"] == "needs-sign-in" && status["reason"].as_str().unwrap().contains(cause),
        "{status}"
    );
    computer.get_nodes().fails(cause);
    computer.run(&["destroy", "legacy-shop", "--yes"]).fails(cause);
    assert_eq!(computer.names(&[]), ["legacy-shop"]);
}

#[test]
fn creations_made_elsewhere_are_shown_cancelled_or_awaited() {
    let lab = AlibabaLab::start();
    let [_, wanted] = ["unwanted", "wanted"].map(|name| lab.seed_creating(name));
    let computer = with_account("alibaba", &lab.account_json());
    let stage = computer.found("unwanted")["creation"].as_str().unwrap().to_owned();
    assert!(
        computer.ok(&["account", "survey", "test"]).contains(&format!("Being created: unwanted: {stage}"))
    );

    assert_eq!(computer.run(&["account", "cancel", "test", "unwanted"]).code, 2);
    assert!(computer.names(&[]).is_empty() && lab.simulator().clusters().len() == 2);
    let cancelled = computer.run(&["account", "cancel", "test", "unwanted", "--yes"]);
    assert!(cancelled.stderr.contains("did not create"), "{}", cancelled.stderr);
    cancelled.ok();
    let clusters = lab.simulator().resources().into_iter().filter(|resource| resource.kind == "cluster");
    assert_eq!(clusters.map(|cluster| cluster.id).collect::<Vec<_>>(), [wanted]);
    assert!(computer.names(&[]).is_empty());

    computer.ok(&["account", "connect", "test", "--all"]);
    assert!(computer.ok(&["status", "wanted"]).contains("It has no kubeconfig yet."));
    lab.simulator().finish_creations();
    eventually("it to get its kubeconfig", || (computer.health("wanted") == "healthy").then_some(()));
    computer.run(&["account", "cancel", "test", "wanted", "--yes"]).fails("is not being created");
}
