//! The marks on what Keelyard makes. The cluster's id alone says whose a thing is. STACKIT's services
//! disagree on what a label may hold, so these keep to `[a-z0-9-]`.

use keelyard_model::Role;
use keelyard_operations::Subject;
use serde_json::{Value, json};

pub const PREFIX: &str = "keelyard-";
pub const CLUSTER: &str = "keelyard-cluster";
/// Only for people, in the Portal and in another computer's survey.
pub const NAME: &str = "keelyard-name";
/// On a server, and on the NIC, address and boot disk that were made for it.
pub const MACHINE: &str = "keelyard-machine";
pub const POOL: &str = "keelyard-pool";
pub const ROLE: &str = "keelyard-role";
pub const INPUTS: &str = "keelyard-inputs";
/// On a server: the id of the NIC at which the cluster knows it. STACKIT lists NICs in any order.
pub const NIC: &str = "keelyard-nic";
/// On a server and on the boot disk that was made for it: [`DELETE`] or [`KEEP`].
pub const BOOT_DISK: &str = "keelyard-boot-disk";
pub const DELETE: &str = "delete";
pub const KEEP: &str = "keep";
/// The role of the address and the balancer that lead to the Kubernetes API.
pub const API: &str = "api";
/// On that address: the settings that cannot change.
pub const ACCESS: &str = "keelyard-access";
pub const NETWORK: &str = "keelyard-network";
pub const OWN_NETWORK: &str = "own";

pub fn of(subject: &Subject, more: &[(&str, &str)]) -> Value {
    let mut labels = json!({CLUSTER: subject.id, NAME: subject.spec.name});
    for (key, value) in more {
        labels[key] = json!(value);
    }
    labels
}

/// The name of the cluster's network, key pair and so on. A part of its id keeps it from being taken.
pub fn stem(subject: &Subject) -> String {
    format!("{}-{}", subject.spec.name, &subject.id.as_str()[..8])
}

pub fn role(role: Role) -> &'static str {
    match role {
        Role::ControlPlane => "control-plane",
        Role::Worker => "worker",
    }
}

pub fn read_role(label: &str) -> Option<Role> {
    [Role::ControlPlane, Role::Worker].into_iter().find(|known| role(*known) == label)
}
