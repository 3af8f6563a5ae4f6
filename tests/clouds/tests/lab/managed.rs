//! The API servers behind a managed service, as SKE's simulator drives them.

use std::net::TcpStream;
use std::time::Duration;

use keelyard_clouds::SkeLab;
use keelyard_clouds::ske::Simulator;
use keelyard_testbed::{Scratch, eventually, kubectl};
use serde_json::{Value, json};

const NODES: &str = "jsonpath={range .items[*]}{.status.nodeInfo.kubeletVersion}/{.status.capacity.cpu}/{.status.conditions[0].status} {end}";

/// Each node's version, cores and readiness, or kubectl's complaint.
pub fn nodes(kubeconfig: &str) -> Result<String, String> {
    let folder = Scratch::create();
    let mut command = kubectl(&folder.write("kubeconfig", kubeconfig));
    let output = command.args(["get", "nodes", "-o", NODES]).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap().trim().to_owned();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn change(lab: &SkeLab, method: &str, path: &str, body: Value, state: Option<&str>) {
    assert_eq!(lab.simulator().call(method, &format!("clusters/shop{path}"), body).0, 202);
    eventually("the change to end", || {
        let cluster = lab.simulator().cluster("shop");
        (cluster.as_ref().and_then(|it| it["status"]["aggregated"].as_str()) == state).then_some(())
    });
}

fn kubeconfig(lab: &SkeLab) -> String {
    let (_, reply) = lab.simulator().call("POST", "clusters/shop/kubeconfig", json!({}));
    reply["kubeconfig"].as_str().unwrap().to_owned()
}

#[test]
fn a_cluster_has_its_nodes_sleeps_wakes_rotates_and_goes() {
    let lab = SkeLab::start();
    let (mut order, healthy) = (Simulator::sample_cluster(), Some("STATE_HEALTHY"));
    change(&lab, "PUT", "", order.clone(), healthy);
    let first = kubeconfig(&lab);
    assert_eq!(nodes(&first).unwrap(), "v1.33.5/2/True v1.33.5/2/True");
    let port = lab.control_plane("shop").port();
    let listens = || TcpStream::connect(("127.0.0.1", port)).is_ok();

    (order["kubernetes"]["version"], order["nodepools"][0]["minimum"]) = (json!("1.34.2"), json!(1));
    change(&lab, "PUT", "", order, healthy);
    assert_eq!(nodes(&first).unwrap(), "v1.34.2/2/True");

    change(&lab, "POST", "/hibernate", Value::Null, Some("STATE_HIBERNATED"));
    assert!(!listens());
    change(&lab, "POST", "/wakeup", Value::Null, healthy);
    assert_eq!(nodes(&first).unwrap(), "v1.34.2/2/True");

    lab.simulator().rotate_credentials("shop");
    lab.settle();
    assert!(nodes(&first).unwrap_err().contains("logged in"));
    assert_eq!(nodes(&kubeconfig(&lab)).unwrap(), "v1.34.2/2/True");

    change(&lab, "DELETE", "", Value::Null, None);
    assert!(!listens());
}

#[test]
fn a_capped_kubeconfig_really_ends() {
    let lab = SkeLab::start_with(Some(Duration::from_secs(5)));
    lab.seed_running("shop");
    // On a busy computer, one may end before kubectl has started.
    let worked = eventually("a kubeconfig to work", || Some(kubeconfig(&lab)).filter(|it| nodes(it).is_ok()));
    let complaint = eventually("it to end", || nodes(&worked).err());
    assert!(complaint.contains("logged in"), "{complaint}");
}
