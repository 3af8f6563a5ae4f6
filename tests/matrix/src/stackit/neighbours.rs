//! Things in the project that look like the cluster "lab" and are not.

use keelyard_clouds::stackit::{Simulator, UBUNTU_IMAGE};
use serde_json::{Value, json};

use crate::TWIN;
use crate::machines::Keys;

pub fn seed(simulator: &Simulator) {
    let twin = json!({"keelyard-cluster": TWIN, "keelyard-name": "lab"});
    seed_cluster(simulator, "lab-01234567", ("lab-servers-1", "servers", "control-plane"), &twin);
    seed_cluster(simulator, "lab", ("lab-workers-1", "workers", "worker"), &json!({"keelyard-name": "lab"}));
}

/// Its one server has the name and the labels that "lab" would choose, but for the cluster's id.
fn seed_cluster(
    simulator: &Simulator,
    name: &str,
    (machine, pool, role): (&str, &str, &str),
    labels: &Value,
) {
    let make = |path: &str, more: Value, mut body: Value| {
        body["labels"] = labels.clone();
        body["labels"].as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        simulator.seed(path, body)
    };
    let of_machine = || json!({"keelyard-machine": machine});
    make(
        "/v2/keypairs",
        Value::Null,
        json!({"name": name, "publicKey": Keys::invent(usize::MAX - name.len())}),
    );
    let network =
        make("~/networks", Value::Null, json!({"name": name, "ipv4": {"prefixLength": 24}}))["id"].take();
    let group = make("~/security-groups", Value::Null, json!({"name": name}));
    let nics = format!("~/networks/{}/nics", network.as_str().unwrap());
    let nic = make(&nics, of_machine(), json!({"name": machine, "securityGroups": [group["id"]]}));
    make(&nics, of_machine(), json!({"name": machine, "securityGroups": [group["id"]]}));
    make("~/public-ips", of_machine(), json!({}));
    let server = json!({
        "name": machine, "machineType": "g2i.1", "availabilityZone": "eu01-1", "networking": {"nicIds": [nic["id"]]},
        "bootVolume": {"size": 50, "source": {"type": "image", "id": UBUNTU_IMAGE}},
    });
    make(
        "~/servers",
        json!({"keelyard-machine": machine, "keelyard-pool": pool, "keelyard-role": role}),
        server,
    );
    let disk = json!({"keelyard-machine": machine, "keelyard-boot-disk": "delete"});
    make("~/volumes", disk, json!({"name": "pvc-1", "availabilityZone": "eu01-1", "size": 10}));
    let address = make("~/public-ips", json!({"keelyard-role": "api"}), json!({}));
    let balancer = json!({
        "name": format!("k8s-svc-uid-of-{name}-web"),
        "externalAddress": address["ip"],
        "disableTargetSecurityGroupAssignment": true,
        "networks": [{"networkId": network, "role": "ROLE_LISTENERS_AND_TARGETS"}],
        "listeners": [{"port": 6443, "protocol": "PROTOCOL_TCP", "targetPool": "api"}],
        "targetPools": [{"name": "api", "targetPort": 6443, "targets": [{"displayName": machine, "ip": nic["ipv4"]}]}],
    });
    make("~/load-balancers", json!({"keelyard-role": "api"}), balancer);
}
