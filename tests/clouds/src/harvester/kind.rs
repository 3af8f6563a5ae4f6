//! The kinds that the controller follows, and how to read their JSON.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::kit::{items, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Vm,
    Instance,
    Claim,
    Secret,
    Balancer,
    Account,
    Binding,
}

impl Kind {
    pub const ALL: [Self; 7] =
        [Self::Vm, Self::Instance, Self::Claim, Self::Secret, Self::Balancer, Self::Account, Self::Binding];

    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Vm => ("kubevirt.io/v1", "VirtualMachine", "virtualmachines"),
            Self::Instance => ("kubevirt.io/v1", "VirtualMachineInstance", "virtualmachineinstances"),
            Self::Claim => ("v1", "PersistentVolumeClaim", "persistentvolumeclaims"),
            Self::Secret => ("v1", "Secret", "secrets"),
            Self::Balancer => ("loadbalancer.harvesterhci.io/v1beta1", "LoadBalancer", "loadbalancers"),
            Self::Account => ("v1", "ServiceAccount", "serviceaccounts"),
            Self::Binding => ("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings"),
        }
    }

    pub fn name(self) -> &'static str {
        self.words().1
    }

    pub fn plural(self) -> &'static str {
        self.words().2
    }

    pub fn collection(self, namespace: &str) -> String {
        let (version, _, plural) = self.words();
        let root = if version == "v1" { "api" } else { "apis" };
        format!("/{root}/{version}/namespaces/{namespace}/{plural}")
    }

    pub fn path(self, namespace: &str, name: &str) -> String {
        format!("{}/{name}", self.collection(namespace))
    }

    /// Adds `apiVersion` and `kind`.
    pub fn typed(self, mut object: Value) -> Value {
        object["apiVersion"] = self.words().0.into();
        object["kind"] = self.name().into();
        object
    }

    /// An entry for `ownerReferences`.
    pub fn reference(self, owner: &Value) -> Value {
        self.typed(json!({"name": name(owner), "uid": uid(owner), "blockOwnerDeletion": true}))
    }
}

pub(super) fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

pub(super) fn uid(object: &Value) -> &str {
    text(&object["metadata"]["uid"])
}

pub(super) fn annotation<'a>(object: &'a Value, key: &str) -> &'a str {
    text(&object["metadata"]["annotations"][key])
}

pub(super) fn is_deleting(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

pub(super) fn has_finalizer(object: &Value, finalizer: &str) -> bool {
    items(&object["metadata"]["finalizers"]).iter().any(|it| it == finalizer)
}

/// The object's finalizers and these.
pub(super) fn finalizers_with(object: &Value, more: &[&str]) -> Vec<Value> {
    let missing = more.iter().filter(|it| !has_finalizer(object, it)).map(|it| json!(it));
    items(&object["metadata"]["finalizers"]).iter().cloned().chain(missing).collect()
}

pub(super) fn condition(kind: &str, holds: bool) -> Value {
    json!({"type": kind, "status": if holds { "True" } else { "False" }})
}

pub(super) fn decoded(value: &Value) -> Option<String> {
    Some(String::from_utf8_lossy(&BASE64_STANDARD.decode(value.as_str()?).ok()?).into_owned())
}

/// A whole quantity such as `4Gi`, in its base unit.
pub(super) fn quantity(value: &Value) -> Option<u64> {
    let Some(written) = value.as_str() else { return value.as_u64() };
    let (digits, unit) = written.split_at(written.find(char::is_alphabetic).unwrap_or(written.len()));
    let factor: u64 = match unit {
        "" => 1,
        "Ki" => 1 << 10,
        "Mi" => 1 << 20,
        "Gi" => 1 << 30,
        "Ti" => 1 << 40,
        "M" => 1_000_000,
        "G" => 1_000_000_000,
        _ => return None,
    };
    digits.parse::<u64>().ok()?.checked_mul(factor)
}
