//! What the cluster's vault remembers. It ties Keelyard's record to ACK's cluster, whatever their names.

use std::collections::BTreeMap;

use keelyard_model::{Resource, Result};
use keelyard_operations::Subject;
use keelyard_provider_kit::vault;
use serde::{Deserialize, Serialize};

pub const ENTRY: &str = "ack";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// The Alibaba Cloud account's id.
    pub owner: Option<String>,
    /// Empty until something is about to be made.
    pub region: String,
    pub zone: Option<String>,
    pub cluster_id: Option<String>,
    pub is_adopted: bool,
    /// Its kubeconfig was handed out, so it may hold the user's work.
    pub is_ready: bool,
    pub has_key_pair: bool,
    /// Creates that were sent and whose result has not been seen yet, each with its client token.
    pub open_orders: BTreeMap<String, String>,
    /// The version that each pool, by id, has yet to be upgraded to. ACK does not show a pool's version.
    pub pools_behind: BTreeMap<String, String>,
    /// Billed things that outlive a deleted cluster. ACK lists them only while it exists.
    pub kept: Vec<Resource>,
}

impl Record {
    pub async fn load(subject: &Subject) -> Result<Self> {
        Ok(vault::load(subject, ENTRY).await?.unwrap_or_default())
    }

    /// Steps run one at a time, so no edit is lost.
    pub async fn edit(subject: &Subject, edit: impl FnOnce(&mut Self)) -> Result<()> {
        let before = Self::load(subject).await?;
        let mut record = before.clone();
        edit(&mut record);
        if record == before { Ok(()) } else { vault::save(subject, ENTRY, &record).await }
    }
}
