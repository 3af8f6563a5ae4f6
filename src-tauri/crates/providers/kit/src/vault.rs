//! A provider's own notes about a cluster, as JSON in that cluster's vault.

use keelyard_model::{Error, Result, Secret};
use keelyard_operations::Subject;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub async fn load<T: DeserializeOwned>(subject: &Subject, name: &str) -> Result<Option<T>> {
    // The parser's own message may quote the entry.
    let unreadable = |_| Error::internal(format!("the vault's entry {name} cannot be read"));
    let stored = subject.vault.secret(name).await?;
    stored.map(|stored| serde_json::from_str(stored.expose()).map_err(unreadable)).transpose()
}

pub async fn save(subject: &Subject, name: &str, value: &(impl Serialize + Sync)) -> Result<()> {
    subject.vault.store_secret(name, entry(value)?).await
}

/// What `save` stores.
pub fn entry(value: &impl Serialize) -> Result<Secret> {
    serde_json::to_string(value).map(Secret::new).map_err(Error::internal)
}
