//! A provider's own notes about a cluster, as JSON in that cluster's vault.

use keelyard_model::{Error, ErrorCode, Result, Secret};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Subject;

pub async fn load<T: DeserializeOwned>(subject: &Subject, name: &str) -> Result<Option<T>> {
    // The parser's own message may quote a secret.
    let unreadable = |_| {
        let message = format!("This Keelyard cannot read the cluster's entry {name} in the vault.");
        Error::new(ErrorCode::Storage, message, "Update Keelyard, or restore a backup.")
    };
    let stored = subject.vault.secret(name).await?;
    stored.map(|stored| serde_json::from_str(stored.expose()).map_err(unreadable)).transpose()
}

pub async fn save(subject: &Subject, name: &str, value: &impl Serialize) -> Result<()> {
    subject.vault.store_secret(name, entry(value)?).await
}

/// What `save` stores.
pub fn entry(value: &impl Serialize) -> Result<Secret> {
    serde_json::to_string(value).map(Secret::new).map_err(Error::internal)
}
