//! The marks on what Keelyard makes. The cluster's id alone says whose a thing is.

use keelyard_model::Role;
use keelyard_operations::Subject;
use serde_json::{Value, json};

pub const CLUSTER: &str = "keelyard/cluster";
/// Only for people, in the Console and in another computer's survey.
pub const NAME: &str = "keelyard/name";
pub const MACHINE: &str = "keelyard/machine";
pub const POOL: &str = "keelyard/pool";
pub const ROLE: &str = "keelyard/role";
pub const INPUTS: &str = "keelyard/inputs";
pub const GROUP: &str = "keelyard/group";
/// The role of the balancer or address that leads to the Kubernetes API.
pub const API: &str = "api";
/// The only mark on a balancer that Hetzner's cloud controller made.
pub const SERVICE_UID: &str = "hcloud-ccm/service-uid";

pub fn of(subject: &Subject, more: &[(&str, &str)]) -> Value {
    let mut labels = json!({CLUSTER: subject.id, NAME: subject.spec.name});
    for (key, value) in more {
        labels[key] = json!(value);
    }
    labels
}

/// The name of the cluster's network, firewall and so on. A part of its id keeps it from being taken.
pub fn stem(subject: &Subject) -> String {
    format!("{}-{}", subject.spec.name, &subject.id.as_str()[..8])
}

pub fn role(role: Role) -> &'static str {
    match role {
        Role::ControlPlane => "control-plane",
        Role::Worker => "worker",
    }
}

/// Also in the words of other tools.
pub fn read_role(label: &str) -> Option<Role> {
    match label.to_lowercase().replace(['-', '_'], "").as_str() {
        "controlplane" | "controlplanenode" | "master" => Some(Role::ControlPlane),
        "worker" | "node" | "agentnode" => Some(Role::Worker),
        _ => None,
    }
}
