//! The parts of a kubeconfig that Keelyard uses, under kubectl's names.
//!
//! The serialised form is what the vault holds, so it must stay readable. Nothing here derives `Debug`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::pem::Pem;

/// The cluster extension that kubectl hands to a plugin.
pub(crate) const EXEC_EXTENSION: &str = "client.authentication.k8s.io/exec";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub(crate) struct Cluster {
    pub server: String,
    #[serde(skip_serializing_if = "is_default")]
    pub certificate_authority: Option<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub certificate_authority_data: Option<Pem>,
    #[serde(skip_serializing_if = "is_default")]
    pub insecure_skip_tls_verify: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub tls_server_name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub proxy_url: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub disable_compression: bool,
    /// Only `EXEC_EXTENSION` is kept.
    #[serde(skip_serializing_if = "is_default")]
    pub extensions: Vec<Extension>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extension {
    pub name: String,
    pub extension: Value,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub(crate) struct User {
    #[serde(skip_serializing_if = "is_default")]
    pub client_certificate: Option<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub client_certificate_data: Option<Pem>,
    #[serde(skip_serializing_if = "is_default")]
    pub client_key: Option<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub client_key_data: Option<Pem>,
    #[serde(skip_serializing_if = "is_default")]
    pub token: Option<String>,
    #[serde(rename = "tokenFile", skip_serializing_if = "is_default")]
    pub token_file: Option<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub username: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub password: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub exec: Option<Exec>,
    #[serde(skip_serializing_if = "is_default")]
    pub auth_provider: Option<AuthProvider>,
    #[serde(flatten)]
    pub impersonation: Impersonation,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Impersonation {
    #[serde(rename = "as", skip_serializing_if = "is_default")]
    pub user: Option<String>,
    #[serde(rename = "as-uid", skip_serializing_if = "is_default")]
    pub uid: Option<String>,
    #[serde(rename = "as-groups", skip_serializing_if = "is_default")]
    pub groups: Vec<String>,
    #[serde(rename = "as-user-extra", skip_serializing_if = "is_default")]
    pub extra: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Exec {
    pub api_version: String,
    pub command: String,
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub env: Vec<Variable>,
    #[serde(skip_serializing_if = "is_default")]
    pub install_hint: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub provide_cluster_info: bool,
    pub interactive_mode: InteractiveMode,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Variable {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum InteractiveMode {
    Never,
    #[default]
    IfAvailable,
    Always,
}

/// Always `oidc`, the one provider that kubectl still has.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct AuthProvider {
    pub name: String,
    pub config: BTreeMap<String, String>,
}

impl Cluster {
    pub fn uses_tls(&self) -> bool {
        self.server.starts_with("https://")
    }
}

impl User {
    pub fn has_certificate(&self) -> bool {
        self.client_certificate.is_some() || self.client_certificate_data.is_some()
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some() || self.token_file.is_some()
    }

    pub fn signs_in(&self) -> bool {
        self.exec.is_some() || self.auth_provider.is_some()
    }

    pub fn has_credential(&self) -> bool {
        self.has_certificate() || self.has_token() || self.username.is_some() || self.signs_in()
    }

    pub fn without_credential(&self) -> Self {
        Self { impersonation: self.impersonation.clone(), ..Self::default() }
    }
}

impl AuthProvider {
    pub const AUTHORITY_FILE: &str = "idp-certificate-authority";
    pub const AUTHORITY_DATA: &str = "idp-certificate-authority-data";

    pub fn get(&self, key: &str) -> Option<&str> {
        self.config.get(key).map(String::as_str)
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Every path in these types was made from text, so they always serialise.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

pub(crate) fn digest(value: &impl Serialize) -> String {
    hex::encode(Sha256::digest(to_json(value)))
}
