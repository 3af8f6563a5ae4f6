//! What a provider with a billed account can tell about it, asking neither machines nor clusters.

use std::collections::BTreeMap;

use async_trait::async_trait;
use keelyard_access::Connection;
use keelyard_model::{
    AccountFact, CloudView, ClusterSpec, Error, Estimate, Labels, Result, Secret, Survey, Timestamp,
};

use crate::{AccountFields, Issuer, Subject};

#[async_trait]
pub trait Cloud: Send + Sync {
    /// Credentials that the cloud's own tools have left on this computer. Asks no server.
    async fn found_accounts(&self) -> Result<Vec<FoundAccount>>;

    /// Where `ProviderInfo::account_in_cluster`: the accounts that a connected cluster is, or holds.
    /// `name` is its name in the registry.
    async fn accounts_in(&self, _name: &str, _cluster: &Connection) -> Result<Vec<FoundAccount>> {
        Ok(Vec::new())
    }

    /// When the account's credential ends, where that is written in it. Asks no server.
    fn account_expiry(&self, _account: &AccountFields) -> Option<Timestamp> {
        None
    }

    /// Where the account leads to a Kubernetes cluster: each `server` that a kubeconfig may have for it. The
    /// marks of a connected cluster at one of these guard the account's clusters too. Asks no server.
    fn platform_addresses(&self, _account: &AccountFields) -> Vec<String> {
        Vec::new()
    }

    /// `Some` where `ProviderInfo::guests`.
    fn issuer(&self) -> Option<&dyn Issuer> {
        None
    }

    /// What the cloud says about the account itself.
    async fn account_facts(&self, _account: &AccountFields) -> Result<Vec<AccountFact>> {
        Ok(Vec::new())
    }

    /// Takes a half-filled draft too; what has no price yet leaves the total unknown.
    async fn estimate(&self, draft: &ClusterSpec, account: &AccountFields) -> Result<Estimate>;

    /// Of a cluster that was created here.
    async fn view(&self, subject: &Subject) -> Result<CloudView>;

    async fn survey(&self, account: &AccountFields) -> Result<Survey>;

    /// Of one of the survey's clusters. `NotFound` if the account holds nothing of it.
    async fn view_found(&self, account: &AccountFields, found: &str) -> Result<CloudView>;

    /// Where `CloudView::deletes_instances`. Deletes none unless each is that cluster's, or gone.
    async fn delete_instances(&self, account: &AccountFields, found: &str, ids: &[String]) -> Result<()>;

    /// Where `ProviderInfo::is_managed`: reads one of the survey's clusters, in whatever state, so that it
    /// can be treated like a created one. Changes nothing in the cloud.
    async fn adopt(&self, _account: &AccountFields, _found: &str) -> Result<Adoption> {
        Err(Error::conflict(
            "This provider cannot give a kubeconfig.",
            "Connect the cluster from its own, and attach it.",
        ))
    }
}

pub struct Adoption {
    /// The cluster as it is, so that applying this plans nothing. The caller sets `name` and `account`.
    pub spec: ClusterSpec,
    /// For the cluster's `ClusterVault`. They tie the record to the cloud's cluster, whatever its name.
    pub secrets: BTreeMap<String, Secret>,
    /// Missing while the cluster cannot give one, as while it is being created.
    pub kubeconfig: Option<Secret>,
    pub facts: BTreeMap<String, String>,
    /// The cloud's own, for the record. They are no part of the spec.
    pub labels: Labels,
    pub console_url: Option<String>,
}

pub struct FoundAccount {
    /// Where it is from, such as "HCLOUD_TOKEN". Unique among those found, and no secret.
    pub source: String,
    /// A suggestion.
    pub name: String,
    pub fields: AccountFields,
}
