//! The objects that a supplier keeps in a cluster, such as its controllers' charts and their Secret.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{Method, StatusCode};
use keelyard_model::Result;
use keelyard_operations::wait::{not_yet, until};
use serde_json::{Value, json};

use crate::kube::{Kube, refusal};

const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
const US: &str = "keelyard";
const UNINITIALIZED: &str = "node.cloudprovider.kubernetes.io/uninitialized";
const CLUSTER_WIDE: [&str; 4] = ["ClusterRole", "ClusterRoleBinding", "CSIDriver", "StorageClass"];
const CONTROLLER_LIMIT: Duration = Duration::from_secs(600);
const LIMIT: Duration = Duration::from_secs(90);

/// An object in `kube-system`, or of the whole cluster. It may hold a secret, so it is never stored or shown.
pub struct AddOn {
    collection: String,
    name: String,
    object: Value,
    is_wanted: bool,
    if_removed: Option<&'static str>,
    /// Workloads in `kube-system`, as `deployments/NAME` or `daemonsets/NAME`.
    readers: Vec<String>,
}

impl AddOn {
    pub fn secret(name: &str, entries: &[(&str, &str)]) -> Self {
        let data: Value = entries.iter().map(|(key, value)| (*key, STANDARD.encode(value))).collect();
        let object = json!({"apiVersion": "v1", "kind": "Secret", "data": data});
        Self::new("/api/v1/namespaces/kube-system/secrets", name, object)
    }

    /// A `bootstrap` chart is installed although no node is ready for pods, as a cloud controller must be.
    pub fn chart(repository: &str, name: &str, version: &str, bootstrap: bool, values: &Value) -> Self {
        let mut spec = json!({"repo": repository, "chart": name, "version": version, "valuesContent": values.to_string()});
        if bootstrap {
            spec["bootstrap"] = json!(true);
        }
        let object = json!({"apiVersion": "helm.cattle.io/v1", "kind": "HelmChart", "spec": spec});
        Self::new("/apis/helm.cattle.io/v1/namespaces/kube-system/helmcharts", name, object)
    }

    /// Of a built-in kind. It must hold no empty or false value that the API server would leave out.
    pub fn object(version: &str, kind: &str, name: &str, mut object: Value) -> Self {
        let root = if version == "v1" { "api" } else { "apis" };
        let plural = kind.to_lowercase() + if kind.ends_with('s') { "es" } else { "s" };
        (object["apiVersion"], object["kind"]) = (json!(version), json!(kind));
        if !CLUSTER_WIDE.contains(&kind) {
            return Self::new(&format!("/{root}/{version}/namespaces/kube-system/{plural}"), name, object);
        }
        let mut add_on = Self::new(&format!("/{root}/{version}/{plural}"), name, object);
        if let Some(metadata) = add_on.object["metadata"].as_object_mut() {
            metadata.shift_remove("namespace");
        }
        add_on
    }

    /// One that is not wanted is removed, if Keelyard put it there.
    #[must_use]
    pub fn wanted(self, is_wanted: bool) -> Self {
        Self { is_wanted, ..self }
    }

    /// What the user is told before it is removed.
    #[must_use]
    pub fn if_removed(self, warning: &'static str) -> Self {
        Self { if_removed: Some(warning), ..self }
    }

    /// For a Secret: a workload that a chart mounts it in, as `deployments/NAME` or `daemonsets/NAME`.
    #[must_use]
    pub fn read_by(mut self, workload: String) -> Self {
        self.readers.push(workload);
        self
    }

    pub(crate) fn warning(&self) -> Option<String> {
        self.if_removed.filter(|_| !self.is_wanted).map(Into::into)
    }

    fn new(collection: &str, name: &str, mut object: Value) -> Self {
        let metadata = &mut object["metadata"];
        (metadata["name"], metadata["namespace"]) = (json!(name), json!("kube-system"));
        metadata["labels"][MANAGED_BY] = json!(US);
        let (collection, name) = (collection.into(), name.into());
        Self { collection, name, object, is_wanted: true, if_removed: None, readers: Vec::new() }
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    fn path(&self) -> String {
        format!("{}/{}", self.collection, self.name)
    }

    fn is_met_by(&self, found: Option<&Value>) -> bool {
        match found {
            Some(found) if self.is_wanted => contains(found, &self.object),
            Some(Value::Object(found)) if let Some(metadata) = found.get("metadata") => {
                metadata["labels"][MANAGED_BY] != US || !metadata["deletionTimestamp"].is_null()
            }
            _ => !self.is_wanted,
        }
    }
}

impl Kube<'_> {
    /// Those that are missing, differ, or are to go.
    pub(crate) async fn due_add_ons<'a>(&self, add_ons: &'a [AddOn]) -> Result<Vec<&'a AddOn>> {
        let mut due = Vec::new();
        for add_on in add_ons {
            if !add_on.is_met_by(self.get(&add_on.path()).await?.as_ref()) {
                due.push(add_on);
            }
        }
        Ok(due)
    }

    pub(crate) async fn set_add_ons(&self, add_ons: &[AddOn]) -> Result<()> {
        for add_on in add_ons {
            self.set_add_on(add_on).await?;
        }
        Ok(())
    }

    /// The cluster may have just started, and not serve charts yet.
    pub(crate) async fn install_add_ons(&self, add_ons: &[AddOn], has_cloud_controller: bool) -> Result<()> {
        until(LIMIT, || self.set_add_ons(add_ons)).await?;
        if !has_cloud_controller {
            return Ok(());
        }
        until(CONTROLLER_LIMIT, || async {
            match self.nodes().await?.iter().find(|node| node.is_ready() && node.has_taint(UNINITIALIZED)) {
                None => Ok(()),
                Some(node) => Err(not_yet(
                    format!(
                        "The cloud controller has not taken on {}, so no pod can run there.",
                        node.name()
                    ),
                    "Read the logs of its pod in kube-system, and of its helm-install job if it has one, then retry.",
                )),
            }
        })
        .await
    }

    /// Until no pod of a Secret's readers is left that was started with an earlier Secret.
    pub(crate) async fn await_readers(&self, add_ons: &[AddOn], limit: Duration) -> Result<()> {
        for AddOn { name, readers, .. } in add_ons {
            for reader in readers {
                let path = format!("/apis/apps/v1/namespaces/kube-system/{reader}");
                until(limit, || async {
                    match self.get::<Value>(&path).await? {
                        Some(workload) if !has_taken_up(&workload, name) => Err(not_yet(
                            format!("Not every pod of {reader} has been restarted with the Secret {name}."),
                            "Look at its pods and its helm-install job in kube-system, then retry.",
                        )),
                        _ => Ok(()),
                    }
                })
                .await?;
            }
        }
        Ok(())
    }

    async fn set_add_on(&self, add_on: &AddOn) -> Result<()> {
        match self.get(&add_on.path()).await? {
            found if add_on.is_met_by(found.as_ref()) => Ok(()),
            Some(_) if add_on.is_wanted => self.patch(&add_on.path(), &add_on.object).await,
            Some(_) => self.delete(&add_on.path()).await,
            None => match self.send_any(Method::POST, &add_on.collection, &add_on.object).await? {
                (status, _) if status.is_success() => Ok(()),
                (StatusCode::NOT_FOUND, _) => Err(not_yet(
                    format!("The cluster does not take the chart {}.", add_on.name),
                    "Check that k3s's Helm controller is not disabled.",
                )),
                (status, body) => Err(refusal(status, &body)),
            },
        }
    }
}

fn has_taken_up(workload: &Value, secret: &str) -> bool {
    let mut volumes = workload["spec"]["template"]["spec"]["volumes"].as_array().into_iter().flatten();
    let count = |key: &str| workload["status"][key].as_u64().unwrap_or(0);
    volumes.any(|volume| volume["secret"]["secretName"] == secret)
        && Some(count("observedGeneration")) >= workload["metadata"]["generation"].as_u64()
        && count("updatedReplicas") >= count("replicas")
        && count("updatedNumberScheduled") >= count("desiredNumberScheduled")
}

fn contains(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(entries) => entries.iter().all(|(key, value)| contains(&whole[key], value)),
        // The API server fills in defaults inside lists too.
        Value::Array(items) => whole.as_array().is_some_and(|all| {
            all.len() == items.len() && all.iter().zip(items).all(|(whole, part)| contains(whole, part))
        }),
        _ => whole == part,
    }
}
