//! The JSON inside a backup. This is a released format: add to it, and change nothing.

use std::collections::BTreeMap;

use keelyard_model::{
    Account, AccountId, ClusterDetails, ClusterId, ClusterSpec, Error, Marks, Money, Result, Secret,
    Timestamp,
};
use keelyard_store::GuestRecord;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Document {
    keelyard_backup: u32,
    pub accounts: Vec<AccountEntry>,
    pub clusters: Vec<ClusterEntry>,
    /// Left out of a backup for a colleague.
    #[serde(default)]
    pub guests: Vec<GuestEntry>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct GuestEntry {
    pub guest: GuestRecord,
    pub kubeconfig: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct AccountEntry {
    pub account: Account,
    /// Missing where they had been lost with the vault's key.
    pub fields: Option<BTreeMap<String, String>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ClusterEntry {
    pub id: ClusterId,
    pub details: ClusterDetails,
    #[serde(default)]
    pub marks: Marks,
    pub created_at: Timestamp,
    /// The name of the context that it was imported from.
    pub context: String,
    pub kubeconfig: Option<String>,
    /// Left out of a backup for a colleague.
    pub ownership: Option<Ownership>,
}

/// What lets its holder act as the one who made or signed in to the cluster.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Ownership {
    pub hub: bool,
    pub forgotten_at: Option<Timestamp>,
    pub spec: Option<ClusterSpec>,
    pub account: Option<AccountId>,
    pub facts: BTreeMap<String, String>,
    pub secrets: BTreeMap<String, String>,
    pub issued_credential: Option<String>,
    /// The cluster in `account` that this one is attached to or, with a `spec`, was adopted as.
    #[serde(default)]
    pub found: Option<String>,
    #[serde(default)]
    pub monthly: Option<Money>,
    #[serde(default)]
    pub monthly_checked_at: Option<Timestamp>,
    /// When the kubeconfig was fetched, if it is a short-lived one.
    #[serde(default)]
    pub leased_at: Option<Timestamp>,
}

impl Document {
    pub(super) fn empty() -> Self {
        Self { keelyard_backup: FORMAT, accounts: Vec::new(), clusters: Vec::new(), guests: Vec::new() }
    }

    pub(super) fn write(&self) -> Result<Secret> {
        serde_json::to_string(self).map(Secret::new).map_err(Error::internal)
    }

    pub(super) fn read(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Header {
            keelyard_backup: u32,
        }

        let foreign =
            |_| Error::invalid("That file opens, but it is not a Keelyard backup.", "Choose another file.");
        if serde_json::from_slice::<Header>(json).map_err(foreign)?.keelyard_backup > FORMAT {
            return Err(Error::invalid(
                "A newer Keelyard made this backup. Nothing was restored.",
                "Update Keelyard.",
            ));
        }
        serde_json::from_slice(json).map_err(foreign)
    }
}
