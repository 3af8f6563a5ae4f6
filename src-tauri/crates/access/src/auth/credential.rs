//! What is presented to a server.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::SignedDuration;
use keelyard_model::{Result, Secret, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::plugin;
use crate::kubeconfig::parse_stored;
use crate::pem::Pem;
use crate::schema::{self, User};

/// Time for a request to reach the server before its credential expires.
const MARGIN: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Default, PartialEq)]
pub struct Credential {
    pub(crate) token: Option<String>,
    /// Certificate and key.
    pub(crate) identity: Option<(Pem, Pem)>,
    /// User name and password.
    pub(crate) login: Option<(String, String)>,
    pub(crate) expires_at: Option<Timestamp>,
    pub(crate) refresh_token: Option<String>,
}

/// The form in the vault. It is apart so that a `Credential` cannot be serialised by accident.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Credential", rename_all = "camelCase")]
struct Form {
    token: Option<String>,
    identity: Option<(Pem, Pem)>,
    login: Option<(String, String)>,
    expires_at: Option<Timestamp>,
    refresh_token: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored(#[serde(with = "Form")] Credential);

impl Credential {
    pub(crate) fn written_in(user: &User) -> Self {
        Self {
            token: user.token.clone(),
            identity: user.client_certificate_data.clone().zip(user.client_key_data.clone()),
            login: user.username.clone().map(|name| (name, user.password.clone().unwrap_or_default())),
            ..Self::default()
        }
    }

    pub fn to_stored(&self) -> Secret {
        Secret::new(schema::to_json(&Stored(self.clone())))
    }

    pub fn from_stored(stored: &Secret) -> Result<Self> {
        parse_stored(stored, "credential").map(|Stored(credential)| credential)
    }

    pub fn is_fresh(&self) -> bool {
        self.expires_at.is_none_or(|expiry| Timestamp::now().duration_until(expiry) > MARGIN)
    }

    /// When it has to be renewed. Missing for one that is written in the kubeconfig, and so cannot be.
    pub fn expires_at(&self) -> Option<Timestamp> {
        self.expires_at
    }

    /// For one that is written in a kubeconfig which somebody will replace by then.
    #[must_use]
    pub fn lasting_until(self, expiry: Timestamp) -> Self {
        Self { expires_at: Some(expiry), ..self }
    }

    /// What a plugin prints for kubectl.
    pub fn to_exec_output(&self) -> Result<Secret> {
        if self.token.is_none() && self.identity.is_none() {
            return Err(plugin::cannot_carry_password());
        }
        let mut status = json!({});
        if let Some(token) = &self.token {
            status["token"] = json!(token);
        }
        if let Some((certificate, key)) = &self.identity {
            status["clientCertificateData"] = json!(certificate.text());
            status["clientKeyData"] = json!(key.text());
        }
        if let Some(expiry) = self.expires_at {
            status["expirationTimestamp"] = json!(expiry.strftime("%Y-%m-%dT%H:%M:%SZ").to_string());
        }
        let output = json!({"apiVersion": plugin::API_VERSION, "kind": "ExecCredential", "status": status});
        Ok(Secret::new(output.to_string()))
    }

    /// The value of the Authorization header.
    pub(crate) fn authorization(&self) -> Option<String> {
        let bearer = self.token.as_ref().map(|token| format!("Bearer {token}"));
        bearer.or_else(|| self.login.as_ref().map(|(name, password)| Self::basic(name, password)))
    }

    pub(crate) fn basic(name: &str, password: &str) -> String {
        format!("Basic {}", BASE64_STANDARD.encode(format!("{name}:{password}")))
    }

    /// What a server could echo in an error.
    pub(crate) fn secrets(&self) -> Vec<String> {
        let password = self.login.as_ref().map(|(_, password)| password.clone());
        [self.authorization(), self.token.clone(), password].into_iter().flatten().collect()
    }
}

impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credential").field("expires_at", &self.expires_at).finish_non_exhaustive()
    }
}
