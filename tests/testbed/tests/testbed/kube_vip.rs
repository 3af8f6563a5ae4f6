//! The kube-vip stand-in, for a test that has several servers anyway.

use std::net::Ipv4Addr;
use std::process::Command;

use keelyard_testbed::{Machine, eventually};
use serde_json::json;

pub fn install(server: &Machine, address: Ipv4Addr) {
    let env = [("address", json!(address)), ("cp_enable", json!("true")), ("vip_arp", json!("true"))]
        .map(|(name, value)| json!({"name": name, "value": value}));
    let pod = json!({"hostNetwork": true, "containers": [{"name": "kube-vip", "image": "none", "env": env}]});
    let labels = json!({"app": "kube-vip"});
    let manifest = json!({
        "apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "kube-vip", "namespace": "kube-system"},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}},
    });
    let folder = "/var/lib/rancher/k3s/server/manifests";
    server.stdout(&format!("mkdir -p {folder} && echo '{manifest}' > new && mv new {folder}/kube-vip.yaml"));
}

/// Gives the name of the only holder, once the host's connections lead to it.
pub fn holder_among(servers: &[&Machine], address: Ipv4Addr) -> String {
    eventually("one server to hold the address", || {
        let holds = |server: &&&Machine| !server.stdout(&format!("ip address show to {address}")).is_empty();
        let [holder] = servers.iter().filter(holds).collect::<Vec<_>>()[..] else { return None };
        let scan =
            Command::new("ssh-keyscan").args(["-t", "ed25519"]).arg(address.to_string()).output().unwrap();
        String::from_utf8(scan.stdout)
            .unwrap()
            .contains(&holder.host_public_key())
            .then(|| holder.name().to_owned())
    })
}
