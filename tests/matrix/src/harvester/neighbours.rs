//! Things that look like the cluster "lab" and are not.

use std::sync::OnceLock;

use keelyard_clouds::harvester::{Host, Resource};
use serde_json::json;

use super::{HarvesterWorld, spec};
use crate::{Lab, TWIN};

/// The namespace of a whole other cluster "lab", which the provider makes once, and what that holds.
pub fn namesake() -> &'static (String, Vec<Resource>) {
    static NAMESAKE: OnceLock<(String, Vec<Resource>)> = OnceLock::new();
    let create = || {
        Lab::run(HarvesterWorld::new, async |lab| {
            lab.apply_once(&spec(1, 0)).await;
            (lab.world.namespace().to_owned(), lab.own())
        })
    };
    // The caller's thread is within a runtime already.
    NAMESAKE.get_or_init(|| std::thread::spawn(create).join().unwrap())
}

/// Rancher's guest "lab" with a Service's balancer, and what another Keelyard's "lab" has left here.
pub fn seed(host: &Host, namespace: &str) {
    namesake();
    host.seed_foreign_guest(namespace, "lab", 1);
    host.seed_guest_balancer(namespace, "lab-default-web", "lab");
    let make =
        |plural: &str, object| host.create(&format!("/api/v1/namespaces/{namespace}/{plural}"), &object);
    let labels =
        json!({"keelyard/cluster": TWIN, "keelyard/name": "lab", "keelyard/machine": "lab-servers-1"});
    let disk = json!({"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "40Gi"}}});
    make(
        "persistentvolumeclaims",
        json!({"metadata": {"name": "lab-servers-1-disk-0", "labels": labels}, "spec": disk}),
    );
    make("secrets", json!({"metadata": {"name": "lab-servers-1-cloudinit-01234567", "labels": labels}}));
    let labels = json!({"keelyard/guest": TWIN, "keelyard/serial": "7"});
    make("secrets", json!({"metadata": {"name": "prov-lab-token-7", "labels": labels}}));
}
