//! Roles, GPUs and the reasons for a degraded cluster.

use keelyard_model::Health;
use keelyard_testbed::ControlPlane;
use serde_json::json;

use crate::fake::{Fake, NODES, PODS, Reply, list, small_node};
use crate::support::{Watcher, admin, apply, four, node, pod, status};

#[test]
fn role_labels_mark_the_control_plane() {
    let cases = [
        ("role-a", "node-role.kubernetes.io/control-plane", "", true),
        ("role-b", "node-role.kubernetes.io/master", "true", true),
        ("role-c", "node-role.kubernetes.io/controlplane", "true", true),
        ("role-d", "node-role.kubernetes.io/etcd", "true", true),
        ("role-e", "kubernetes.io/role", "master", true),
        ("role-f", "kubernetes.io/role", "node", false),
        ("role-g", "node-role.kubernetes.io/worker", "true", false),
        ("role-h", "node-role.kubernetes.io/controlplane", "false", false),
    ];
    let plane = ControlPlane::shared();
    apply(plane, cases.map(|(name, key, value, _)| node(name, json!({key: value}), json!({"cpu": "1"}))));
    let nodes = Watcher::start(admin(plane)).nodes();
    for (name, key, value, expected) in cases {
        let node = nodes.iter().find(|node| node.name == name).unwrap();
        assert_eq!(node.control_plane, expected, "{key}={value}");
        assert_eq!(node.resources.memory_bytes.capacity, None);
    }
}

#[test]
fn each_gpu_card_counts_once() {
    let sliced = json!({"nvidia.com/gpu.count": "2", "nvidia.com/gpu.replicas": "4"});
    let intel = json!({
        "gpu.intel.com/i915": "1", "gpu.intel.com/xe": "1", "gpu.intel.com/i915_monitoring": "1",
        "gpu.intel.com/millicores": "2000", "gpu.intel.com/tiles": "4",
    });
    let mig = json!({"nvidia.com/gpu": "0", "nvidia.com/mig-1g.5gb": "4", "nvidia.com/mig-3g.20gb": "1"});
    let cases = [
        ("a-amd", json!({}), json!({"amd.com/gpu": "3"}), json!({"amd.com/gpu": "2"}), 3, 2),
        ("b-intel", json!({}), intel, json!({"gpu.intel.com/xe": "1", "gpu.intel.com/tiles": "2"}), 2, 1),
        ("c-mig", json!({"nvidia.com/gpu.count": "1"}), mig, json!({"nvidia.com/mig-1g.5gb": "2"}), 1, 1),
        ("d-plain", json!({"nvidia.com/gpu.count": "1"}), json!({"nvidia.com/gpu": "4"}), json!({}), 4, 0),
        (
            "e-shared",
            sliced.clone(),
            json!({"nvidia.com/gpu.shared": "8"}),
            json!({"nvidia.com/gpu.shared": "5"}),
            2,
            2,
        ),
        ("f-sliced", sliced, json!({"nvidia.com/gpu": "8"}), json!({"nvidia.com/gpu": "4"}), 2, 1),
        ("g-unlabelled", json!({}), json!({"nvidia.com/mig-1g.5gb": "7"}), json!({}), 7, 0),
    ];
    let fake = Fake::start();
    fake.on(
        NODES,
        [list("1", cases.iter().map(|case| node(case.0, case.1.clone(), case.2.clone())).collect())],
    );
    fake.on(
        PODS,
        [list("1", cases.iter().map(|case| pod("default", case.0, case.0, case.3.clone())).collect())],
    );
    let nodes = Watcher::start(fake.connection()).nodes();
    assert_eq!(nodes.len(), cases.len());
    for (node, (name, .., cards, requested)) in nodes.iter().zip(cases) {
        assert_eq!(four(node.resources.gpus), [Some(cards), Some(cards), Some(requested), None], "{name}");
    }
    assert_eq!(four(status(&fake.connection()).figures.resources.gpus), [Some(21), Some(21), Some(7), None]);
}

#[test]
fn a_reason_names_failing_checks_and_a_few_nodes() {
    let fake = Fake::start();
    fake.on(
        "/readyz",
        [Reply::Text(500, "[+]ping ok\n[-]etcd failed: reason withheld\n[-]shutdown failed\n")],
    );
    let broken = ["a", "b", "c", "d", "e"].map(|name| {
        let mut node = small_node(name);
        node["status"]["conditions"][0]["status"] = json!("False");
        node
    });
    fake.on(NODES, [list("1", broken.into())]);
    let status = status(&fake.connection());
    assert_eq!((status.health, status.figures.nodes.ready), (Health::Degraded, Some(0)));
    assert_eq!(
        status.reason.unwrap(),
        "The API server fails its readiness checks etcd and shutdown. Nodes a, b, c and 2 more are not ready."
    );
    assert!(status.action.unwrap().contains("etcd"));
}
