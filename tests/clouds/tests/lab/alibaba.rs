//! The API servers behind the Alibaba Cloud simulator.

use std::net::TcpStream;

use keelyard_clouds::AlibabaLab;
use keelyard_clouds::alibaba::VERSIONS;
use keelyard_testbed::eventually;
use serde_json::{Value, json};

use crate::managed::nodes;

#[test]
fn an_ack_cluster_has_its_nodes_scales_upgrades_and_goes() {
    let lab = AlibabaLab::start();
    let (simulator, id) = (lab.simulator(), lab.seed_running("shop"));
    let change = |method: &str, path: &str, body: Value| {
        simulator.rest(method, path, body);
        eventually("the task to succeed", || (simulator.tasks().pop()?["state"] == "success").then_some(()));
    };
    let reply = simulator.rest("GET", &format!("/k8s/{id}/user_config"), Value::Null);
    let kubeconfig = reply["config"].as_str().unwrap();
    assert_eq!(nodes(kubeconfig).unwrap(), format!("v{0}/4/True v{0}/4/True", VERSIONS[1]));

    let pool = simulator.node_pools(&id).remove(0);
    let pool = format!("/clusters/{id}/nodepools/{}", pool["nodepool_info"]["nodepool_id"].as_str().unwrap());
    change("PUT", &pool, json!({"scaling_group": {"desired_size": 1}}));
    change("POST", &format!("/api/v2/clusters/{id}/upgrade"), json!({"next_version": VERSIONS[2]}));
    assert_eq!(nodes(kubeconfig).unwrap(), format!("v{}/4/True", VERSIONS[2]));

    let port = lab.control_plane("shop").port();
    change("DELETE", &format!("/clusters/{id}"), Value::Null);
    assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
}
