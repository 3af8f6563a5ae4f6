//! A provider's view of the vault: one cluster's secrets, apart from Keelyard's own.

use async_trait::async_trait;
use keelyard_model::{ClusterId, Result, Secret};
use keelyard_store::Store;

use crate::ClusterVault;

/// The name in the store of what a provider calls `name`.
pub fn provider_secret_name(name: &str) -> String {
    format!("provider/{name}")
}

/// The entry in a `ClusterVault` for one of `ProviderInfo::secret_settings`. `form` and `validate` still see
/// the value in the spec; a `Subject`'s spec never has it.
pub fn spec_secret_name(key: &str) -> String {
    format!("settings/{key}")
}

pub(crate) struct StoredVault {
    pub store: Store,
    pub cluster: ClusterId,
}

#[async_trait]
impl ClusterVault for StoredVault {
    async fn secret(&self, name: &str) -> Result<Option<Secret>> {
        self.store.secret(&self.cluster, &provider_secret_name(name)).await
    }

    async fn store_secret(&self, name: &str, value: Secret) -> Result<()> {
        let mut change = self.store.change().await?;
        change.save_secret(&self.cluster, &provider_secret_name(name), &value).await?;
        change.commit().await
    }
}
