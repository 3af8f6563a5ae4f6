use std::time::Duration;

use keelyard_clouds::SkeLab;
use keelyard_model::{ClusterId, Health};
use keelyard_testbed::{assert_no_secret_in, eventually};
use serde_json::{Value, json};

use super::{outlast, with_account};
use crate::computer::{Computer, PROGRAM, Ran};
use crate::window::Window;

#[test]
fn a_cluster_from_the_account_is_connected_backed_up_and_destroyed() {
    let lab = SkeLab::start();
    lab.seed_running("legacy");
    let computer = with_account("stackit-ske", &lab.account_json());
    computer.run(&["account", "connect", "test", "legacy", "--name", "Not Valid"]).fails("lower-case");
    computer.run(&["account", "connect", "test", "other"]).fails("holds no cluster");
    computer.ok(&["account", "connect", "test", "legacy", "--name", "shop"]);
    assert_eq!(computer.found("legacy")["entry"]["name"], "shop");
    assert_eq!(computer.ok(&["account", "connect", "test", "--all"]).trim(), "Already connected: shop");
    let mut pasted: Value = serde_json::from_str(&lab.account_json()).unwrap();
    pasted["serviceAccountKey"] = pasted["serviceAccountKey"].as_str().unwrap().parse().unwrap();
    computer
        .pipe(&["account", "add", "twin", "--provider", "stackit-ske", "-f", "-"], &pasted.to_string())
        .ok();
    computer.run(&["account", "connect", "twin", "legacy"]).fails("already in Keelyard, as \"shop\"");
    computer.run(&["detach", "shop"]).fails("cannot be detached");
    computer.run(&["account", "remove", "test"]).fails("First forget shop.");
    let plan = computer.pipe(&["plan", "-f", "-"], &computer.ok(&["spec", "shop"])).ok();
    assert_eq!(plan.lines().next(), Some("Nothing to do."));
    assert!(computer.ok(&["cloud", "shop"]).contains("Cost: price not available"));

    // A rotation makes the cluster reject a kubeconfig that has not expired.
    computer.export("shop");
    let before = computer.credential("shop");
    let embedded = computer.write("embedded", computer.ok(&["kubeconfig", "shop", "--embed"]));
    lab.simulator().rotate_credentials("legacy");
    eventually("the old kubeconfig to be rejected", || {
        let ran = computer.kubectl(&["--kubeconfig", &embedded, "get", "--raw", "/api/v1/nodes"]);
        (ran.stderr.contains("Unauthorized") || ran.stderr.contains("logged in")).then_some(())
    });
    let issued = lab.simulator().kubeconfigs_issued();
    let racing = [(); 3].map(|()| computer.program(PROGRAM).args(["get", "shop", "nodes"]).spawn().unwrap());
    computer.get_nodes().ok();
    for child in racing {
        Ran::from(child.wait_with_output().unwrap()).ok();
    }
    assert_eq!(lab.simulator().kubeconfigs_issued(), issued + 1, "one renewal serves all processes");

    computer.pipe(&["backup", "create", "all.age"], "for a rainy day\n").ok();
    let (private_key, after) = (lab.simulator().identity().key().private_key(), computer.credential("shop"));
    let mut secrets = lab.simulator().identity().secrets();
    secrets
        .extend([&before, &after].map(|credential| credential["clientKeyData"].as_str().unwrap().to_owned()));
    secrets.push(private_key.to_string());
    assert_no_secret_in(&computer.data(), &secrets.iter().map(String::as_str).collect::<Vec<_>>());

    computer.ok(&["forget", "shop"]);
    assert_eq!(computer.json(&["list", "--forgotten"]), json!([]));
    computer.ok(&["account", "connect", "test", "--all"]);
    let restore = ["backup", "restore", &computer.path("all.age")];
    computer.pipe(&restore, "for a rainy day\n").ok();
    assert_eq!(computer.names(&[]), ["legacy"], "one entry per cluster");

    let other = Computer::new();
    other.pipe(&restore, "for a rainy day\n").ok();
    assert!(other.credential("shop")["expirationTimestamp"].is_string(), "it still renews");
    let destroyed = other.run(&["destroy", "shop", "--yes"]);
    assert_eq!(destroyed.stderr.matches("did not create").count(), 1, "{}", destroyed.stderr);
    destroyed.ok();
    assert!(lab.simulator().resources().is_empty() && other.names(&[]).is_empty());
    assert_eq!(computer.json(&["status", "legacy"])["reason"], "Its cloud account no longer holds it.");
}

#[test]
fn kubeconfigs_renew_through_expiry_and_hibernation() {
    let lab = SkeLab::start_with(Some(Duration::from_secs(9)));
    lab.seed_running("legacy");
    let computer = with_account("stackit-ske", &lab.account_json());
    computer.ok(&["account", "connect", "test", "legacy"]);
    computer.export("legacy");
    for _ in 0..2 {
        outlast(&computer.credential("legacy"));
        computer.get_nodes().ok();
    }

    let last = computer.credential("legacy");
    computer.ok(&["stop", "legacy", "--yes"]);
    outlast(&last);
    let status = computer.json(&["status", "legacy"]);
    assert_eq!((&status["health"], &status["action"]), (&json!("stopped"), &json!("Wake it to use it.")));
    computer.get_nodes().fails("It is hibernated.");
    computer.run(&["get", "legacy", "nodes"]).fails("It is hibernated.");

    // Connected while asleep and woken elsewhere, with only the window there to notice.
    computer.ok(&["forget", "legacy"]);
    let connected = computer.json(&["account", "connect", "test", "legacy"])[0].clone();
    assert_eq!(connected["endpoint"], Value::Null);
    let id = ClusterId::try_from(connected["id"].as_str().unwrap().to_owned()).unwrap();
    let window = Window::open_with_stale_cost(&computer, "legacy");
    window.unlock();
    let health =
        || window.runtime.block_on(window.app.cluster(&id)).unwrap().status.map(|status| status.health);
    eventually("it to show as stopped", || (health() == Some(Health::Stopped)).then_some(()));
    assert!(lab.simulator().call("POST", "clusters/legacy/wakeup", json!({})).0 < 300);
    eventually("it to show as healthy", || (health() == Some(Health::Healthy)).then_some(()));
    let issued = lab.simulator().kubeconfigs_issued();
    eventually("the watch to renew twice", || {
        assert_eq!(health(), Some(Health::Healthy));
        (lab.simulator().kubeconfigs_issued() >= issued + 2).then_some(())
    });
}
