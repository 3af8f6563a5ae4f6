//! Node objects with no machine behind them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use keelyard_testbed::ControlPlane;
use serde_json::{Value, json};

/// A Ready worker.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodePlan {
    pub name: String,
    pub cores: u32,
    pub memory_gib: u32,
    /// The kubelet's, such as `v1.34.2`. The API server's own is that of the installed program.
    pub version: String,
    pub labels: BTreeMap<String, String>,
}

/// A Node that differs is replaced, as only a new one takes its status from a manifest.
pub(super) fn register(plane: &ControlPlane, before: &[NodePlan], wanted: &[NodePlan]) {
    let leaving: Vec<_> =
        before.iter().filter(|node| !wanted.contains(node)).map(|node| &*node.name).collect();
    if !leaving.is_empty() {
        plane.kubectl(&[&["delete", "node", "--ignore-not-found", "--wait=false"], &leaving[..]].concat());
    }
    let joining: Vec<_> = wanted.iter().filter(|node| !before.contains(node)).map(manifest).collect();
    if !joining.is_empty() {
        plane.apply(&json!({"apiVersion": "v1", "kind": "List", "items": joining}).to_string());
    }
}

fn manifest(node: &NodePlan) -> Value {
    let mut labels = json!(node.labels);
    labels["kubernetes.io/hostname"] = json!(node.name);
    let now = format!("{:.0}", Timestamp::now());
    let room =
        json!({"cpu": node.cores.to_string(), "memory": format!("{}Gi", node.memory_gib), "pods": "110"});
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": node.name, "labels": labels},
        "status": {
            "capacity": room,
            "allocatable": room,
            // kubectl checks a list by itself, and wants all of these.
            "nodeInfo": {
                "kubeletVersion": node.version, "operatingSystem": "linux", "architecture": "amd64",
                "machineID": "", "systemUUID": "", "bootID": "", "kernelVersion": "", "osImage": "",
                "containerRuntimeVersion": "", "kubeProxyVersion": "",
            },
            "conditions": [{
                "type": "Ready", "status": "True", "reason": "KubeletReady",
                "lastHeartbeatTime": now, "lastTransitionTime": now,
            }],
        },
    })
}
