//! Things in the project that look like the cluster "lab" and are not.

use keelyard_clouds::hetzner::Simulator;
use serde_json::{Value, json};

use crate::TWIN;
use crate::machines::Keys;

pub fn seed(simulator: &Simulator) {
    let twin = json!({"keelyard/cluster": TWIN, "keelyard/name": "lab"});
    seed_cluster(simulator, "lab-01234567", ("lab-servers-1", "servers", "control-plane"), &twin);
    let look_alike = json!({"cluster": "lab", "keelyard/name": "lab", "kops.k8s.io/cluster": "lab"});
    seed_cluster(simulator, "lab", ("lab-workers-1", "workers", "worker"), &look_alike);
    let free =
        json!({"name": "lab-api", "type": "ipv4", "location": "fsn1", "labels": {"keelyard/name": "lab"}});
    simulator.call("POST", "/primary_ips", free);
}

/// Its one server has a name that "lab" would choose.
fn seed_cluster(
    simulator: &Simulator,
    name: &str,
    (machine, pool, role): (&str, &str, &str),
    labels: &Value,
) {
    let create = |kind: &str, more_labels: Value, mut body: Value| {
        body["labels"] = labels.clone();
        body["labels"].as_object_mut().unwrap().extend(more_labels.as_object().cloned().unwrap_or_default());
        body.as_object_mut().unwrap().entry("name").or_insert(json!(name));
        simulator.call("POST", &format!("/{kind}s"), body)[kind]["id"].take()
    };
    let plain = |kind, body| create(kind, Value::Null, body);
    let key = plain("ssh_key", json!({"public_key": Keys::invent(usize::MAX - name.len())}));
    let subnet = json!({"type": "cloud", "network_zone": "eu-central", "ip_range": "10.0.0.0/16"});
    let network = plain("network", json!({"ip_range": "10.0.0.0/16", "subnets": [subnet]}));
    let firewall = plain("firewall", json!({}));
    let group = plain("placement_group", json!({"type": "spread"}));
    let server = json!({
        "name": machine, "server_type": "cx23", "image": "ubuntu-24.04", "location": "fsn1",
        "ssh_keys": [key], "networks": [network], "firewalls": [{"firewall": firewall}],
        "placement_group": group, "public_net": {"enable_ipv6": false},
    });
    create(
        "server",
        json!({"keelyard/machine": machine, "keelyard/pool": pool, "keelyard/role": role}),
        server,
    );
    let balancer = json!({"load_balancer_type": "lb11", "location": "fsn1", "network": network});
    create("load_balancer", json!({"hcloud-ccm/service-uid": format!("uid-of-{name}")}), balancer);
    create("volume", json!({"managed-by": "csi-driver"}), json!({"size": 10, "location": "fsn1"}));
}
