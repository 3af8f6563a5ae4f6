//! What a provider with a billed account can tell about it, asking neither machines nor clusters.

use async_trait::async_trait;
use keelyard_model::{CloudView, ClusterSpec, Estimate, Result, Survey};

use crate::{AccountFields, Subject};

#[async_trait]
pub trait Cloud: Send + Sync {
    /// Credentials that the cloud's own tools have left on this computer. Asks no server.
    async fn found_accounts(&self) -> Result<Vec<FoundAccount>>;

    /// Takes a half-filled draft too; what has no price yet leaves the total unknown.
    async fn estimate(&self, draft: &ClusterSpec, account: &AccountFields) -> Result<Estimate>;

    /// Of a cluster that was created here.
    async fn view(&self, subject: &Subject) -> Result<CloudView>;

    async fn survey(&self, account: &AccountFields) -> Result<Survey>;

    /// Of one of the survey's clusters. `NotFound` if the account holds nothing of it.
    async fn view_found(&self, account: &AccountFields, found: &str) -> Result<CloudView>;

    /// Where `CloudView::deletes_instances`. Deletes none unless each is that cluster's, or gone.
    async fn delete_instances(&self, account: &AccountFields, found: &str, ids: &[String]) -> Result<()>;
}

pub struct FoundAccount {
    /// Where it is from, such as "HCLOUD_TOKEN". Unique among those found, and no secret.
    pub source: String,
    /// A suggestion.
    pub name: String,
    pub fields: AccountFields,
}
