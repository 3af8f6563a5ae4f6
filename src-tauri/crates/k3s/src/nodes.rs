//! Node objects, and the volumes that are tied to them.

use std::time::Duration;

use keelyard_model::{Labels, Resource, Result};
use keelyard_operations::wait::{not_yet, until};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::kube::Kube;
use crate::marks::{Marks, Taint};
use crate::version::Version;

/// The labels and taints that Keelyard set, so that it never removes anyone else's.
const MARKS: &str = "keelyard/marks";
/// Present while the cordon is Keelyard's.
const CORDONED: &str = "keelyard/cordoned";
const EDIT_LIMIT: Duration = Duration::from_secs(30);
const DELETE_LIMIT: Duration = Duration::from_secs(180);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub metadata: Metadata,
    spec: Spec,
    status: Status,
    /// No part of the object: the supplier's reading of its provider ID.
    pub machine_id: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub annotations: Labels,
    labels: Labels,
    resource_version: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Spec {
    unschedulable: bool,
    taints: Vec<Taint>,
    #[serde(rename = "providerID")]
    provider_id: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    conditions: Vec<Value>,
    node_info: Value,
}

impl Node {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn provider_id(&self) -> &str {
        &self.spec.provider_id
    }

    pub fn is_ready(&self) -> bool {
        self.status
            .conditions
            .iter()
            .any(|condition| condition["type"] == "Ready" && condition["status"] == "True")
    }

    pub fn is_server(&self) -> bool {
        let has_role = |role| self.metadata.labels.contains_key(&format!("node-role.kubernetes.io/{role}"));
        has_role("etcd") || has_role("control-plane")
    }

    pub fn version(&self) -> Option<Version> {
        Version::parse(self.status.node_info["kubeletVersion"].as_str()?)
    }

    /// Whether its status was reported before the machine's present boot.
    pub fn predates(&self, boot: &str) -> bool {
        self.status.node_info["bootID"]
            .as_str()
            .is_some_and(|reported| !reported.is_empty() && reported != boot)
    }

    pub fn has_taint(&self, key: &str) -> bool {
        self.spec.taints.iter().any(|taint| taint.key == key)
    }

    pub fn has_our_cordon(&self) -> bool {
        self.metadata.annotations.contains_key(CORDONED)
    }

    /// `None` for a node that Keelyard did not add.
    pub fn our_marks(&self) -> Option<Marks> {
        serde_json::from_str(self.metadata.annotations.get(MARKS)?).ok()
    }

    pub fn carries(&self, marks: &Marks) -> bool {
        let has = |taint: &Taint| self.spec.taints.iter().any(|found| found.written() == taint.written());
        self.our_marks().as_ref() == Some(marks)
            && marks.labels.iter().all(|(key, value)| self.metadata.labels.get(key) == Some(value))
            && marks.taints.iter().all(has)
    }

    fn patch_for(&self, marks: &Marks) -> Value {
        let old = self.our_marks().unwrap_or_default();
        let keys = old.labels.keys().chain(marks.labels.keys());
        let labels: Value = keys.map(|key| (key.clone(), json!(marks.labels.get(key)))).collect();
        let is_ours =
            |found: &Taint| old.taints.iter().chain(&marks.taints).any(|ours| ours.takes_place_of(found));
        let taints: Vec<_> =
            self.spec.taints.iter().filter(|found| !is_ours(found)).chain(&marks.taints).collect();
        let annotations = json!({MARKS: json!(marks).to_string()});
        json!({"metadata": {"labels": labels, "annotations": annotations}, "spec": {"taints": taints}})
    }
}

/// A persistent volume whose data is on one node's disk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LocalVolume {
    pub node: String,
    pub resource: Resource,
}

fn path(node: &str) -> String {
    format!("/api/v1/nodes/{node}")
}

impl Kube<'_> {
    pub async fn nodes(&self) -> Result<Vec<Node>> {
        self.list("/api/v1/nodes", "").await
    }

    pub async fn node(&self, name: &str) -> Result<Option<Node>> {
        self.get(&path(name)).await
    }

    /// When the node's kubelet last said that it is alive, by its own clock.
    pub async fn heartbeat(&self, name: &str) -> Result<Option<String>> {
        let path = format!("/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/{name}");
        let lease: Option<Value> = self.get(&path).await?;
        Ok(lease.and_then(|lease| lease["spec"]["renewTime"].as_str().map(str::to_owned)))
    }

    pub async fn mark(&self, name: &str, marks: &Marks) -> Result<()> {
        self.edit(name, |node| (!node.carries(marks)).then(|| node.patch_for(marks))).await
    }

    pub async fn annotate(&self, name: &str, key: &str, value: &str) -> Result<()> {
        self.patch(&path(name), &json!({"metadata": {"annotations": {key: value}}})).await
    }

    pub async fn cordon(&self, name: &str) -> Result<()> {
        let patch = json!({"metadata": {"annotations": {CORDONED: "true"}}, "spec": {"unschedulable": true}});
        self.edit(name, |node| (!node.spec.unschedulable).then(|| patch.clone())).await
    }

    /// Leaves a cordon that someone else set.
    pub async fn uncordon(&self, name: &str) -> Result<()> {
        let patch = json!({"metadata": {"annotations": {CORDONED: null}}, "spec": {"unschedulable": null}});
        self.edit(name, |node| node.has_our_cordon().then(|| patch.clone())).await
    }

    /// k3s holds a server's Node back until it has removed its etcd member.
    pub async fn delete_node(&self, name: &str) -> Result<()> {
        until(DELETE_LIMIT, || async {
            self.delete(&path(name)).await?;
            match self.node(name).await? {
                None => Ok(()),
                Some(_) => {
                    Err(not_yet(format!("The Node {name} is still there."), "Read a server's k3s log."))
                }
            }
        })
        .await
    }

    /// k3s refuses a node whose name is known with another machine's password.
    pub async fn delete_node_password(&self, name: &str) -> Result<()> {
        self.delete(&format!("/api/v1/namespaces/kube-system/secrets/{name}.node-password.k3s")).await
    }

    pub async fn local_volumes(&self) -> Result<Vec<LocalVolume>> {
        let volumes: Vec<Value> = self.list("/api/v1/persistentvolumes", "").await?;
        Ok(volumes.iter().filter_map(local_volume).collect())
    }

    /// Patches only the version that was read, and reads again if someone else was quicker.
    async fn edit(&self, name: &str, patch_for: impl Fn(&Node) -> Option<Value>) -> Result<()> {
        until(EDIT_LIMIT, || async {
            let Some(node) = self.node(name).await? else { return Ok(()) };
            let Some(mut patch) = patch_for(&node) else { return Ok(()) };
            patch["metadata"]["resourceVersion"] = json!(node.metadata.resource_version);
            self.patch(&path(name), &patch).await
        })
        .await
    }
}

fn local_volume(volume: &Value) -> Option<LocalVolume> {
    let spec = &volume["spec"];
    spec.get("local").or(spec.get("hostPath"))?;
    let terms = spec["nodeAffinity"]["required"]["nodeSelectorTerms"].as_array()?;
    let mut conditions = terms.iter().filter_map(|term| term["matchExpressions"].as_array()).flatten();
    let host =
        conditions.find(|found| found["key"] == "kubernetes.io/hostname" && found["operator"] == "In")?;
    let (id, node) = (volume["metadata"]["name"].as_str()?, host["values"][0].as_str()?);
    let claim = spec["claimRef"]["namespace"].as_str().zip(spec["claimRef"]["name"].as_str());
    let name = claim.map_or(id.into(), |(namespace, name)| format!("{namespace}/{name}"));
    let resource =
        Resource { kind: "local volume".into(), id: id.into(), name, billed: false, holds_data: true };
    Some(LocalVolume { node: node.into(), resource })
}
