//! Creating and patching objects, for the kinds that add-ons consist of.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::StatusCode;
use serde_json::{Value, json};

use super::Etcd;

const CREATABLE: [(&str, &str, &str); 10] = [
    ("/api/v1/", "secrets", "Secret"),
    ("/api/v1/", "configmaps", "ConfigMap"),
    ("/api/v1/", "serviceaccounts", "ServiceAccount"),
    ("/apis/apps/v1/", "deployments", "Deployment"),
    ("/apis/apps/v1/", "daemonsets", "DaemonSet"),
    ("/apis/helm.cattle.io/v1/", "helmcharts", "HelmChart"),
    ("/apis/rbac.authorization.k8s.io/v1/", "clusterroles", "ClusterRole"),
    ("/apis/rbac.authorization.k8s.io/v1/", "clusterrolebindings", "ClusterRoleBinding"),
    ("/apis/storage.k8s.io/v1/", "csidrivers", "CSIDriver"),
    ("/apis/storage.k8s.io/v1/", "storageclasses", "StorageClass"),
];

impl Etcd {
    /// The paths of the objects that were created through the API.
    pub fn add_ons(&self) -> impl Iterator<Item = &String> {
        let is_add_on = |object: &Value| CREATABLE.iter().any(|(.., kind)| object["kind"] == *kind);
        self.objects.iter().filter(move |(_, object)| is_add_on(object)).map(|(path, _)| path)
    }

    /// One value of a Secret in kube-system.
    pub fn secret(&self, name: &str, key: &str) -> Option<String> {
        let secret = self.objects.get(&format!("/api/v1/namespaces/kube-system/secrets/{name}"))?;
        String::from_utf8(STANDARD.decode(secret["data"][key].as_str()?).ok()?).ok()
    }

    pub(super) fn create(&mut self, folder: &str, mut object: Value) -> (StatusCode, Value) {
        let refuse = |status, message: &str| (status, json!({"message": message}));
        let found =
            CREATABLE.iter().find(|(group, plural, _)| folder.starts_with(group) && folder.ends_with(plural));
        let Some((group, _, kind)) = found else { return refuse(StatusCode::NOT_FOUND, "no such resource") };
        let version = group.trim_start_matches("/apis/").trim_start_matches("/api/").trim_end_matches('/');
        let name = object["metadata"]["name"].as_str();
        let Some(name) = name.filter(|_| object["kind"] == *kind && object["apiVersion"] == version) else {
            return refuse(StatusCode::BAD_REQUEST, "the object needs its apiVersion, kind and name");
        };
        let path = format!("{folder}/{name}");
        if self.objects.contains_key(&path) {
            return refuse(StatusCode::CONFLICT, "it already exists");
        }
        fold_string_data(&mut object);
        self.objects.insert(path, object.clone());
        (StatusCode::CREATED, object)
    }
}

/// The taint that a Node has until an external cloud controller has taken it on.
pub fn set_uninitialized(node: &mut Value, is_uninitialized: bool) {
    const KEY: &str = "node.cloudprovider.kubernetes.io/uninitialized";
    let taints = node["spec"]["taints"].as_array_mut().unwrap();
    taints.retain(|taint| taint["key"] != KEY);
    taints.extend(is_uninitialized.then(|| json!({"key": KEY, "value": "true", "effect": "NoSchedule"})));
}

pub fn patch(object: &mut Value, patch: &Value) {
    merge(object, patch);
    fold_string_data(object);
}

/// A Secret's `stringData` is write-only.
fn fold_string_data(object: &mut Value) {
    let plain = object.as_object_mut().and_then(|object| object.shift_remove("stringData"));
    for (key, value) in plain.iter().flat_map(|plain| plain.as_object().unwrap()) {
        object["data"][key] = json!(STANDARD.encode(value.as_str().unwrap()));
    }
}

fn merge(object: &mut Value, patch: &Value) {
    let Some(fields) = patch.as_object() else { return *object = patch.clone() };
    for (key, value) in fields {
        match object.as_object_mut() {
            Some(object) if value.is_null() => drop(object.shift_remove(key)),
            _ => merge(&mut object[key], value),
        }
    }
}
