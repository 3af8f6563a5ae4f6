//! The cluster's CA and admin certificate, as a server gives them.

use keelyard_model::{Result, Secret};
use keelyard_operations::{Subject, vault};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::address::ApiAddress;
use crate::record;
use crate::releases::is_hex;

const ADMIN: &str = "k3s/admin";

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AdminKeys {
    ca: String,
    certificate: String,
    key: String,
}

impl AdminKeys {
    /// Takes only these three values, so that a machine cannot name a program or a file of ours.
    pub fn parse(kubeconfig: &str) -> Option<Self> {
        let kubeconfig: Value = serde_saphyr::from_str(kubeconfig).ok()?;
        let value = |path| Some(kubeconfig.pointer(path)?.as_str()?.to_owned());
        Some(Self {
            ca: value("/clusters/0/cluster/certificate-authority-data")?,
            certificate: value("/users/0/user/client-certificate-data")?,
            key: value("/users/0/user/client-key-data")?,
        })
    }

    /// `server_name` is what the server's certificate is checked for, where it may lack the address.
    pub fn kubeconfig(&self, name: &str, address: &ApiAddress, server_name: Option<&str>) -> Secret {
        let mut cluster = json!({"server": address.url(), "certificate-authority-data": self.ca});
        if let Some(server_name) = server_name {
            cluster["tls-server-name"] = server_name.into();
        }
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
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Admin {
    ca_hash: String,
    #[serde(flatten)]
    keys: AdminKeys,
}

impl Admin {
    pub fn parse(output: &str) -> Option<Self> {
        let (ca_hash, kubeconfig) = output.split_once('\n').filter(|(hash, _)| is_hex(hash, 64))?;
        Some(Self { ca_hash: ca_hash.into(), keys: AdminKeys::parse(kubeconfig)? })
    }

    pub async fn load(subject: &Subject) -> Result<Self> {
        vault::load(subject, ADMIN).await?.ok_or_else(|| record::missing("admin certificate"))
    }

    pub async fn save(&self, subject: &Subject) -> Result<()> {
        vault::save(subject, ADMIN, self).await
    }

    pub fn kubeconfig(&self, name: &str, address: &ApiAddress) -> Secret {
        self.keys.kubeconfig(name, address, None)
    }

    /// A token with which a joining node also checks the cluster's CA.
    pub fn secure_token(&self, user: &str, password: &str) -> String {
        format!("K10{}::{user}:{password}", self.ca_hash)
    }
}
