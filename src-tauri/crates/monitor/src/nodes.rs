//! Nodes, cut down to their role, state and size.

use std::collections::BTreeMap;

use keelyard_model::quantity::Quantity;
use keelyard_model::{Node, Resources, Timestamp, Usage, text};
use serde::Deserialize;

use crate::feed::Store;
use crate::gpus::{self, Sharing};
use crate::object::{Condition, ResourceList};

pub const PATH: &str = "/api/v1/nodes";

const CONTROL_PLANE_LABELS: [&str; 5] = [
    "node-role.kubernetes.io/control-plane",
    "node-role.kubernetes.io/master",
    // Rancher's spelling, and its nodes that run only etcd.
    "node-role.kubernetes.io/controlplane",
    "node-role.kubernetes.io/etcd",
    "node.kubernetes.io/microk8s-controlplane",
];

/// A node condition that means trouble when it is true.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Strain {
    condition: &'static str,
    /// Completes "The node has …".
    pub words: &'static str,
    pub action: &'static str,
}

static STRAINS: [Strain; 4] = [
    Strain {
        condition: "MemoryPressure",
        words: "memory pressure",
        action: "Move pods away, or add memory.",
    },
    Strain { condition: "DiskPressure", words: "disk pressure", action: "Free disk space on the machine." },
    Strain { condition: "PIDPressure", words: "PID pressure", action: "Stop the pod that leaks processes." },
    Strain { condition: "NetworkUnavailable", words: "no pod network", action: "Check the network plugin." },
];

#[derive(Deserialize)]
pub struct NodeObject {
    metadata: Metadata,
    #[serde(default)]
    spec: Spec,
    #[serde(default)]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    labels: BTreeMap<String, String>,
    creation_timestamp: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    unschedulable: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    capacity: ResourceList,
    allocatable: ResourceList,
    conditions: Vec<Condition>,
    addresses: Vec<Address>,
    node_info: NodeInfo,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Address {
    #[serde(rename = "type")]
    kind: String,
    address: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeInfo {
    kubelet_version: String,
}

#[derive(PartialEq)]
pub struct Row {
    /// With nothing requested or used yet.
    pub node: Node,
    pub strains: Vec<&'static Strain>,
    pub strained_since: Option<Timestamp>,
    pub ready_changed_at: Option<Timestamp>,
    pub gpus: Sharing,
}

#[derive(Default)]
pub struct Nodes(pub BTreeMap<String, Row>);

impl Store for Nodes {
    type Object = NodeObject;

    fn put(&mut self, object: NodeObject) -> bool {
        let row = Row::from(object);
        let changed = self.0.get(&row.node.name) != Some(&row);
        self.0.insert(row.node.name.clone(), row);
        changed
    }

    fn remove(&mut self, object: NodeObject) -> bool {
        self.0.remove(&object.metadata.name).is_some()
    }
}

impl From<NodeObject> for Row {
    fn from(NodeObject { metadata, spec, status }: NodeObject) -> Self {
        let holds = |kind| status.condition(kind).is_some_and(|condition| condition.status == "True");
        let strains: Vec<_> = STRAINS.iter().filter(|strain| holds(strain.condition)).collect();
        let changed_at = |kind| status.condition(kind)?.changed_at;
        let strained_since = strains.iter().filter_map(|strain| changed_at(strain.condition)).min();
        let ready_changed_at =
            status.condition("Ready").map_or(metadata.creation_timestamp, |ready| ready.changed_at);
        let why_not_ready = status.why_not_ready();
        let gpus = Sharing::of(&status.capacity, &metadata.labels);
        let node = Node {
            control_plane: is_control_plane(&metadata.labels),
            name: metadata.name,
            ready: why_not_ready.is_none(),
            cordoned: spec.unschedulable,
            problems: why_not_ready
                .into_iter()
                .chain(strains.iter().map(|strain| capitalised(strain.words)))
                .collect(),
            address: status.address(),
            resources: status.resources(gpus),
            kubelet_version: Some(status.node_info.kubelet_version).filter(|version| !version.is_empty()),
            created_at: metadata.creation_timestamp,
        };
        Self { node, strains, strained_since, ready_changed_at, gpus }
    }
}

fn is_control_plane(labels: &BTreeMap<String, String>) -> bool {
    CONTROL_PLANE_LABELS.iter().any(|key| labels.get(*key).is_some_and(|value| value != "false"))
        || labels.get("kubernetes.io/role").is_some_and(|role| role == "master" || role == "control-plane")
}

fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl Status {
    fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.kind == kind)
    }

    fn why_not_ready(&self) -> Option<String> {
        let Some(ready) = self.condition("Ready") else {
            return Some("The kubelet has not reported yet".into());
        };
        match (ready.status.as_str(), &ready.reason) {
            ("True", _) => None,
            ("Unknown", _) => Some("The kubelet has stopped reporting".into()),
            (_, Some(reason)) => Some(format!("Not ready: {}", text::one_line(reason))),
            (_, None) => Some("Not ready".into()),
        }
    }

    fn address(&self) -> Option<String> {
        let of_kind = |kind| self.addresses.iter().find(|address| address.kind == kind);
        let best = of_kind("InternalIP").or_else(|| of_kind("ExternalIP")).or(self.addresses.first());
        best.map(|best| best.address.clone())
    }

    fn resources(&self, sharing: Sharing) -> Resources {
        let size = |read: &dyn Fn(&ResourceList) -> Option<i64>| Usage {
            capacity: read(&self.capacity),
            allocatable: read(&self.allocatable),
            ..Usage::default()
        };
        Resources {
            cpu_millis: size(&|list| list.get("cpu").copied().map(Quantity::milli)),
            memory_bytes: size(&|list| list.get("memory").copied().map(Quantity::whole)),
            pods: size(&|list| list.get("pods").copied().map(Quantity::whole)),
            gpus: size(&|list| (!list.is_empty()).then(|| sharing.cards(gpus::devices(list)))),
        }
    }
}
