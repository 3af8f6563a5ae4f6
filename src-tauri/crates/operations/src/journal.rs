//! The journal, and what all its work needs: a cluster's provider, spec and lock.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{AccountId, ClusterId, ClusterSpec, Error, ErrorCode, Result, Secret, Timestamp, text};
use keelyard_store::{ClusterRecord, Lock, Store};

use crate::pace::Pace;
use crate::stored_vault::StoredVault;
use crate::{AccountFields, Provider, Subject};

/// What the journal needs from the layer above it.
#[async_trait]
pub trait Host: Send + Sync {
    async fn store_kubeconfig(&self, cluster: &ClusterId, kubeconfig: Secret) -> Result<()>;
}

#[derive(Clone)]
pub struct Journal {
    pub(crate) store: Store,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) pace: Arc<Pace>,
    providers: Arc<[Arc<dyn Provider>]>,
}

pub(crate) fn lock_name(cluster: &ClusterId) -> String {
    format!("cluster-{cluster}")
}

/// Refuses a cluster that was only connected.
pub fn created_spec(record: &ClusterRecord) -> Result<ClusterSpec> {
    record.spec.clone().ok_or_else(|| {
        Error::conflict(
            format!(
                "\"{}\" was connected, not created here, so Keelyard cannot change or destroy it.",
                record.name()
            ),
            "To remove it from the list, forget it. To create a cluster, use another name.",
        )
    })
}

impl Journal {
    pub fn new(store: Store, providers: Vec<Arc<dyn Provider>>, host: Arc<dyn Host>) -> Self {
        Self { store, host, pace: Arc::default(), providers: providers.into() }
    }

    pub fn providers(&self) -> &[Arc<dyn Provider>] {
        &self.providers
    }

    pub fn provider(&self, id: &str) -> Result<Arc<dyn Provider>> {
        self.providers.iter().find(|provider| provider.info().id == id).cloned().ok_or_else(|| {
            let known: Vec<_> = self.providers.iter().map(|provider| provider.info().id).collect();
            let message = format!("There is no provider \"{}\".", text::one_line(id));
            Error::invalid(message, format!("Use one of: {}.", known.join(", "))).at("provider")
        })
    }

    pub async fn account_fields(&self, account: Option<&AccountId>) -> Result<Option<AccountFields>> {
        let Some(id) = account else { return Ok(None) };
        self.store.account_fields(id).await?.map(Some).ok_or_else(|| {
            Error::new(
                ErrorCode::Unauthorized,
                "The account's credential is not in the vault.",
                "Restore a backup, or replace the account's credential.",
            )
        })
    }

    /// The provider of a created cluster, and the cluster as that provider sees it.
    pub async fn subject(&self, record: &ClusterRecord) -> Result<(Arc<dyn Provider>, Subject)> {
        let spec = created_spec(record)?;
        let provider = self.provider(&spec.provider)?;
        let account = self.account_fields(record.account.as_ref()).await?;
        let folder = self.store.folder().join("clusters").join(record.id().as_str());
        let vault = Arc::new(StoredVault { store: self.store.clone(), cluster: record.id().clone() });
        Ok((provider, Subject { id: record.id().clone(), spec, account, folder, vault }))
    }

    /// Keeps every process from starting an operation on the cluster.
    pub async fn hold(&self, record: &ClusterRecord) -> Result<Lock> {
        self.store.lock(&lock_name(record.id()), Duration::from_secs(1)).await?.ok_or_else(|| {
            let message = format!("An operation is running on \"{}\".", record.name());
            Error::conflict(message, "Wait for it to end, or cancel it.")
        })
    }

    /// Whether an operation is running on the cluster, in any process.
    pub fn is_held(&self, cluster: &ClusterId) -> Result<bool> {
        self.store.is_locked(&lock_name(cluster))
    }
}

/// The spec's labels follow the spec; labels added by hand stay.
pub(crate) fn set_spec(record: &mut ClusterRecord, spec: &ClusterSpec) {
    let labels = &mut record.cluster.details.labels;
    if let Some(old) = record.spec.replace(spec.clone()) {
        labels.retain(|key, _| !old.labels.contains_key(key));
    }
    labels.extend(spec.labels.clone());
    record.cluster.updated_at = Timestamp::now();
}
