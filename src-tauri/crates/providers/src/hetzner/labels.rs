//! The marks on what Keelyard and others make at Hetzner.

use keelyard_model::Role;
use keelyard_operations::Subject;
use keelyard_provider_kit::labels::under;
pub use keelyard_provider_kit::labels::{API, CLUSTER, INPUTS, MACHINE, NAME, POOL, ROLE, role, stem};
use serde_json::Value;

pub const GROUP: &str = "keelyard/group";
/// The only mark on a balancer that Hetzner's cloud controller made.
pub const SERVICE_UID: &str = "hcloud-ccm/service-uid";

pub fn of(subject: &Subject, more: &[(&str, &str)]) -> Value {
    under([CLUSTER, NAME], subject, more)
}

/// Also in the words of other tools.
pub fn read_role(label: &str) -> Option<Role> {
    match label.to_lowercase().replace(['-', '_'], "").as_str() {
        "controlplane" | "controlplanenode" | "master" => Some(Role::ControlPlane),
        "worker" | "node" | "agentnode" => Some(Role::Worker),
        _ => None,
    }
}
