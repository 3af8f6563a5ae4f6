//! What a cluster's controllers have ordered from its cloud. It is noted while the cluster answers,
//! since those things may carry no mark of it.

use std::collections::BTreeSet;

use keelyard_model::Result;
use keelyard_operations::{Subject, vault};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::kube::Kube;

const TRACES: &str = "k3s/traces";

/// Only ever grows: a deleted Service or claim may have left its balancer or volume behind.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Traces {
    /// The UIDs of Services of the type LoadBalancer.
    pub services: BTreeSet<String>,
    /// The driver and handle of each provisioned CSI volume. One that the user brought is not among them.
    pub volumes: BTreeSet<(String, String)>,
}

impl Traces {
    pub async fn load(subject: &Subject) -> Result<Self> {
        Ok(vault::load(subject, TRACES).await?.unwrap_or_default())
    }

    /// For a balancer that the supplier knows by a clue that a destroy takes away.
    pub async fn add_service(subject: &Subject, uid: &str) -> Result<()> {
        let mut all = Self::load(subject).await?;
        if all.services.insert(uid.into()) {
            vault::save(subject, TRACES, &all).await?;
        }
        Ok(())
    }

    /// Whether any was new.
    pub(crate) async fn note(subject: &Subject, kube: &Kube<'_>) -> Result<bool> {
        let services: Vec<Value> = kube.list("/api/v1/services", "").await?;
        let volumes: Vec<Value> = kube.list("/api/v1/persistentvolumes", "").await?;
        let known = Self::load(subject).await?;
        let mut all = known.clone();
        let balanced = services.iter().filter(|service| service["spec"]["type"] == "LoadBalancer");
        all.services
            .extend(balanced.filter_map(|service| service["metadata"]["uid"].as_str()).map(Into::into));
        all.volumes.extend(volumes.iter().filter_map(provisioned));
        if all != known {
            vault::save(subject, TRACES, &all).await?;
        }
        Ok(all != known)
    }
}

fn provisioned(volume: &Value) -> Option<(String, String)> {
    volume["metadata"]["annotations"].get("pv.kubernetes.io/provisioned-by")?;
    let csi = &volume["spec"]["csi"];
    Some((csi["driver"].as_str()?.into(), csi["volumeHandle"].as_str()?.into()))
}
