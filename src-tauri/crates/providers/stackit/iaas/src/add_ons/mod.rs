//! STACKIT's cloud controller and CSI driver, and the key and configuration that they read. STACKIT
//! publishes their images but no chart, so these are plain objects.

mod controller;
mod csi;

use keelyard_k3s::{AddOn, Holdings};
use keelyard_model::{Result, Secret};
use keelyard_operations::Subject;
use keelyard_stackit_api::Api;
use keelyard_stackit_api::account::Account;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::holdings::Detail;
use crate::{labels, settings};

pub const CSI_DRIVER: &str = "block-storage.csi.stackit.cloud";
const IMAGES: &str = "ghcr.io/stackitcloud/cloud-provider-stackit";
const VERSION: &str = "v1.34.11";
/// The name of the Secret and of the ConfigMap.
const SETTINGS: &str = "stackit-cloud";
const CONFIG_ARGUMENT: &str = "--cloud-config=/etc/stackit/config/cloud.yaml";
const RBAC: &str = "rbac.authorization.k8s.io";

pub fn all(subject: &Subject, held: &Holdings) -> Result<Vec<AddOn>> {
    let (has_controller, has_csi) =
        (settings::cloud_controller(&subject.spec)?, settings::csi(&subject.spec)?);
    let account = Account::of(subject.account.as_ref())?;
    let key = if has_controller || has_csi { account.whole_key()? } else { Secret::new("") };
    // The controller labels its balancers with the cluster's id. The driver cannot label its volumes.
    let config = json!({
        "global": {"projectId": account.project, "region": account.region},
        "loadBalancer": {
            "networkId": Api::read::<Detail>(&held.detail)?.network,
            "extraLabels": {labels::CLUSTER: subject.id},
        },
    });
    // Their pods read both only when they start, and a changed annotation restarts them.
    let mark = hex::encode(&Sha256::digest(format!("{config}{}", key.expose()))[..6]);
    let shared = [
        AddOn::secret(SETTINGS, &[("key.json", key.expose())]),
        AddOn::object("v1", "ConfigMap", SETTINGS, json!({"data": {"cloud.yaml": config.to_string()}})),
    ];
    let groups = [
        (Vec::from(shared), has_controller || has_csi),
        (controller::objects(subject, &mark), has_controller),
        (csi::objects(subject, &account.region, &mark), has_csi),
    ];
    Ok(groups
        .into_iter()
        .flat_map(|(group, is_wanted)| group.into_iter().map(move |it| it.wanted(is_wanted)))
        .collect())
}

/// A service account with its role. Each rule is an API group, resources and verbs.
fn identity(name: &str, rules: &[(&str, &str, &str)]) -> Vec<AddOn> {
    let words = |text: &str| text.split(' ').collect::<Value>();
    let rule = |(group, resources, verbs): &(&str, &str, &str)| json!({"apiGroups": [group], "resources": words(resources), "verbs": words(verbs)});
    let binding = json!({
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": name},
        "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": "kube-system"}],
    });
    let version = format!("{RBAC}/v1");
    vec![
        AddOn::object("v1", "ServiceAccount", name, json!({})),
        AddOn::object(
            &version,
            "ClusterRole",
            name,
            json!({"rules": rules.iter().map(rule).collect::<Value>()}),
        ),
        AddOn::object(&version, "ClusterRoleBinding", name, binding),
    ]
}

/// A Deployment has one pod, and its old one goes first, so that two never act at once.
fn workload(kind: &str, name: &str, mark: &str, pod: Value) -> AddOn {
    let labels = json!({"app.kubernetes.io/name": name});
    let mut spec = json!({
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels, "annotations": {"keelyard/settings-mark": mark}}, "spec": pod},
    });
    if kind == "Deployment" {
        (spec["replicas"], spec["strategy"]) = (json!(1), json!({"type": "Recreate"}));
    }
    AddOn::object("apps/v1", kind, name, json!({"spec": spec}))
}

fn image(program: &str) -> String {
    format!("{IMAGES}/{program}:{VERSION}")
}

/// A pod's volume, and a container's mount of it.
fn config_files() -> (Value, Value) {
    let mount = json!({"name": "config", "mountPath": "/etc/stackit/config", "readOnly": true});
    (json!({"name": "config", "configMap": {"name": SETTINGS}}), mount)
}

fn key_files() -> (Value, Value) {
    let mount = json!({"name": "key", "mountPath": "/etc/stackit/key", "readOnly": true});
    (json!({"name": "key", "secret": {"secretName": SETTINGS}}), mount)
}

fn key_variable() -> Value {
    json!({"name": "STACKIT_SERVICE_ACCOUNT_KEY_PATH", "value": "/etc/stackit/key/key.json"})
}

/// The key stays on the machines that hold every Secret anyway.
fn on_control_plane(mut pod: Value) -> Value {
    pod["nodeSelector"] = json!({"node-role.kubernetes.io/control-plane": "true"});
    pod["priorityClassName"] = json!("system-cluster-critical");
    pod["tolerations"] = json!([{"operator": "Exists", "effect": "NoSchedule"}]);
    pod
}
