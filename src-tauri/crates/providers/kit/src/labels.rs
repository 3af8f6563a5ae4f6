//! The marks on what Keelyard makes. The cluster's id alone says whose a thing is.
//!
//! They are on users' resources, so none may change.

use keelyard_model::{Error, Result, Role};
use keelyard_operations::Subject;
use serde_json::{Value, json};

pub const CLUSTER: &str = "keelyard/cluster";
/// Only for people, and for another computer's survey.
pub const NAME: &str = "keelyard/name";
/// On a machine, and on what was made for it.
pub const MACHINE: &str = "keelyard/machine";
pub const POOL: &str = "keelyard/pool";
pub const ROLE: &str = "keelyard/role";
/// What a machine's pool asked for, besides its type.
pub const INPUTS: &str = "keelyard/inputs";
/// The role of the balancer or address that leads to the Kubernetes API.
pub const API: &str = "api";

/// The cluster's id and name under these two keys, and `more`.
pub fn under([cluster, name]: [&str; 2], subject: &Subject, more: &[(&str, &str)]) -> Value {
    let mut labels = json!({cluster: subject.id, name: subject.spec.name});
    for (key, value) in more {
        labels[key] = json!(value);
    }
    labels
}

/// The name of the cluster's network, firewall and so on.
pub fn stem(subject: &Subject) -> String {
    format!("{}-{}", subject.spec.name, short_id(subject))
}

/// In a name, it keeps that from being taken.
pub fn short_id(subject: &Subject) -> &str {
    &subject.id.as_str()[..8]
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

/// Two things with the same marks stop a create. `describe` completes "The …", and `console` "Delete one in …".
pub fn at_most_one<T>(found: Vec<T>, describe: impl Fn(&T) -> String, console: &str) -> Result<Option<T>> {
    if let [one, other, ..] = found.as_slice() {
        let (one, other) = (describe(one), describe(other));
        return Err(Error::conflict(
            format!(
                "The {one} and the {other} carry the same marks of this cluster, and there must be only one."
            ),
            format!("Delete one in {console}, or take its keelyard labels off."),
        ));
    }
    Ok(found.into_iter().next())
}
