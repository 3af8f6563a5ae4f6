//! The cluster's CA and admin certificate, as a server gives them.

use keelyard_model::{Result, Secret};
use keelyard_operations::Subject;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::address::ApiAddress;
use crate::record;
use crate::releases::is_hex;

const ADMIN: &str = "k3s/admin";

#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Admin {
    ca_hash: String,
    ca: String,
    certificate: String,
    key: String,
}

impl Admin {
    /// Takes only these three values, so that a machine cannot name a program or a file of ours.
    pub fn parse(output: &str) -> Option<Self> {
        let (ca_hash, kubeconfig) = output.split_once('\n').filter(|(hash, _)| is_hex(hash, 64))?;
        let kubeconfig: Value = serde_saphyr::from_str(kubeconfig).ok()?;
        let value = |path| Some(kubeconfig.pointer(path)?.as_str()?.to_owned());
        Some(Self {
            ca_hash: ca_hash.into(),
            ca: value("/clusters/0/cluster/certificate-authority-data")?,
            certificate: value("/users/0/user/client-certificate-data")?,
            key: value("/users/0/user/client-key-data")?,
        })
    }

    pub async fn load(subject: &Subject) -> Result<Self> {
        record::load(subject, ADMIN).await?.ok_or_else(|| record::missing("admin certificate"))
    }

    pub async fn save(&self, subject: &Subject) -> Result<()> {
        record::save(subject, ADMIN, self).await
    }

    pub fn kubeconfig(&self, name: &str, address: &ApiAddress) -> Secret {
        let cluster = json!({"server": address.url(), "certificate-authority-data": self.ca});
        let user = json!({"client-certificate-data": self.certificate, "client-key-data": self.key});
        let document = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
            "current-context": name,
        });
        Secret::new(document.to_string())
    }

    /// A token with which a joining node also checks the cluster's CA.
    pub fn secure_token(&self, user: &str, password: &str) -> String {
        format!("K10{}::{user}:{password}", self.ca_hash)
    }
}
