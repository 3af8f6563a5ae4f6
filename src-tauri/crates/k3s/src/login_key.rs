//! The SSH key with which Keelyard logs in to the machines that it ordered.

use keelyard_model::{Result, Secret};
use keelyard_operations::{Subject, vault};
use keelyard_ssh::{Identity, KeyPair};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredPair {
    pub private: String,
    pub public: String,
}

impl StoredPair {
    pub fn generate() -> Result<Self> {
        KeyPair::generate().map(|pair| Self { private: pair.private.expose().into(), public: pair.public })
    }
}

/// By its entry in a cluster's vault.
pub struct LoginKey(pub &'static str);

impl LoginKey {
    /// The first call makes it, so that must run alone.
    pub async fn public(&self, subject: &Subject) -> Result<String> {
        if let Some(StoredPair { public, .. }) = vault::load(subject, self.0).await? {
            return Ok(public);
        }
        let pair = StoredPair::generate()?;
        vault::save(subject, self.0, &pair).await?;
        Ok(pair.public)
    }

    /// `None` if the vault does not have it.
    pub async fn identity(&self, subject: &Subject) -> Result<Option<Identity>> {
        let pair: Option<StoredPair> = vault::load(subject, self.0).await?;
        Ok(pair.map(|pair| Identity::Key { private_key: Secret::new(pair.private), passphrase: None }))
    }
}
