//! The nodes and pods of the large cluster. A pod is about 4 KB as the API server sends it.

use serde_json::{Value, json};

pub const PODS_PER_NODE: usize = 30;
pub const NAMESPACES: usize = 50;
const PODS_PER_APP: usize = 20;
const STARTED: &str = "2026-01-05T08:00:00Z";

pub fn namespace(index: usize) -> Value {
    json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": format!("team-{index}") } })
}

pub fn node(index: usize) -> Value {
    let room = json!({ "cpu": "16", "memory": "64Gi", "pods": "110" });
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": { "name": format!("node-{index}") },
        "status": {
            "capacity": room,
            "allocatable": room,
            "nodeInfo": { "kubeletVersion": "v1.34.0" },
            "conditions": [{ "type": "Ready", "status": "True", "lastTransitionTime": STARTED }],
        },
    })
}

pub fn pods_path(index: usize) -> String {
    format!("/api/v1/namespaces/team-{}/pods", index / PODS_PER_APP % NAMESPACES)
}

pub fn pod_name(index: usize) -> String {
    format!("app-{}-7d9f8b6c5-{index:05x}", index / PODS_PER_APP)
}

pub fn pod(index: usize) -> Value {
    let number = index / PODS_PER_APP;
    let app = format!("app-{number}");
    let variable = |at| json!({ "name": format!("SETTING_{at}"), "value": format!("value-{at}-of-{app}") });
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": pod_name(index),
            "labels": { "app": app, "tier": (["web", "worker", "cache"][number % 3]), "pod-template-hash": "7d9f8b6c5" },
            "annotations": { "prometheus.io/scrape": "true" },
            "ownerReferences": [{
                "apiVersion": "apps/v1", "kind": "ReplicaSet", "name": format!("{app}-7d9f8b6c5"),
                "uid": format!("00000000-0000-4000-8000-{number:012}"), "controller": true,
            }],
        },
        "spec": {
            "nodeName": format!("node-{}", index / PODS_PER_NODE),
            "containers": [{
                "name": "main",
                "image": "registry.test/app:1.0",
                "ports": [{ "name": "http", "containerPort": 8080 }],
                "env": (0..4).map(variable).collect::<Vec<_>>(),
                "resources": { "requests": { "cpu": "100m", "memory": "128Mi" }, "limits": { "memory": "256Mi" } },
            }],
        },
    })
}

/// A merge patch for the pod's status, as its kubelet would send.
pub fn running(index: usize, restarts: usize) -> Value {
    let condition = |name| json!({ "type": name, "status": "True", "lastTransitionTime": STARTED });
    json!({ "status": {
        "phase": "Running",
        "podIP": format!("10.42.{}.{}", index / 250, index % 250 + 1),
        "startTime": STARTED,
        "conditions": (["Ready", "PodScheduled"].map(condition)),
        "containerStatuses": [{
            "name": "main", "image": "registry.test/app:1.0", "imageID": "", "ready": true,
            "restartCount": restarts, "state": { "running": { "startedAt": STARTED } },
        }],
    }})
}
