//! The public note on a contract, by which ThreeFold's tools and Keelyard find its cluster.

use keelyard_model::{Error, Result};
use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 512;
const KUBERNETES: &str = "kubernetes";
const NETWORK: &str = "network";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeploymentData {
    #[serde(default)]
    pub version: u32,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub project_name: String,
    /// The id of the cluster that Keelyard made it for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keelyard: Option<String>,
}

impl DeploymentData {
    pub fn kubernetes(name: &str, project_name: &str, cluster_id: &str) -> Self {
        let (name, project_name) = (name.into(), project_name.into());
        Self { version: 3, kind: KUBERNETES.into(), name, project_name, keelyard: Some(cluster_id.into()) }
    }

    pub fn network(name: &str, project_name: &str, cluster_id: &str) -> Self {
        Self { kind: NETWORK.into(), ..Self::kubernetes(name, project_name, cluster_id) }
    }

    /// A contract may hold any text, or none.
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    /// Both the contract's `deployment_data` and the deployment's `metadata`.
    pub fn text(&self) -> Result<String> {
        let text = serde_json::to_string(self).map_err(Error::internal)?;
        if text.len() > MAX_BYTES {
            let message = format!("The names are longer than the {MAX_BYTES} bytes that a contract holds.");
            return Err(Error::invalid(message, "Choose a shorter name."));
        }
        Ok(text)
    }

    pub fn is_kubernetes(&self) -> bool {
        self.kind == KUBERNETES
    }

    pub fn is_network(&self) -> bool {
        self.kind == NETWORK
    }
}
