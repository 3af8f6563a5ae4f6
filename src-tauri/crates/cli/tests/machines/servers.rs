//! Three servers behind a balancer. It is the only such test, since two cores carry no more.

use keelyard_testbed::{Machine, eventually};
use serde_json::json;

use crate::lab::{Lab, assert_no_k3s, node_name};

fn etcd_members(server: &Machine) -> String {
    server.stdout(
        "cd /var/lib/rancher/k3s/server/tls/etcd; \
         curl -sSf --cacert server-ca.crt --cert client.crt --key client.key -d '{}' \
         https://127.0.0.1:2379/v3/cluster/member/list",
    )
}

#[test]
fn three_servers_outlive_the_first_are_restored_and_shrink_to_one() {
    let Some(lab) = Lab::start() else { return };
    let [first, second, third, spare] = [(); 4].map(|()| lab.machine());
    let balancer = lab.network.balancer(&[&first, &second, &third, &spare]);
    let spec_of = |servers: &[&Machine]| {
        let mut spec = lab.spec(servers, &[]);
        spec["settings"]["apiAddress"] = json!(balancer.address().to_string());
        spec
    };
    lab.apply(&spec_of(&[&first, &second, &third]), &[]).ok();
    lab.assert_nodes(&[&first, &second, &third]);
    assert!(lab.kubectl("config view").contains(&format!("https://{}:6443", balancer.address())));
    lab.kubectl("create configmap kept");

    first.power_off();
    balancer.set_targets(&[&second, &third, &spare]);
    eventually("the cluster to miss its first server", || {
        let listed = lab.try_kubectl(&format!("get node {}", node_name(&first)));
        listed.stdout.contains("NotReady").then_some(())
    });
    let spec = spec_of(&[&spare, &second, &third]);
    lab.apply(&spec, &["--allow-delete", "--agree"]).ok();
    lab.assert_nodes(&[&spare, &second, &third]);
    lab.assert_settled(&spec);
    let members = etcd_members(&spare);
    assert_eq!(members.matches("peerURLs").count(), 3, "{members}");
    assert!(!members.contains(&format!("{}:", first.address())), "{members}");
    balancer.set_targets(&[&spare]);
    lab.kubectl("get configmap kept");

    balancer.set_targets(&[&spare, &second, &third]);
    let snapshot = lab.take_snapshot();
    lab.kubectl("delete configmap kept");
    lab.computer.ok(&["snapshot", "restore", "lab", &snapshot, "--yes"]);
    lab.assert_nodes(&[&spare, &second, &third]);
    assert_eq!(etcd_members(&third).matches("peerURLs").count(), 3);

    lab.apply(&spec_of(&[&spare]), &["--allow-delete"]).ok();
    lab.assert_nodes(&[&spare]);
    assert_eq!(etcd_members(&spare).matches("peerURLs").count(), 1);
    assert_no_k3s(&[&second, &third]);
    lab.kubectl("get configmap kept");
    lab.destroy(&[&spare]);
}
