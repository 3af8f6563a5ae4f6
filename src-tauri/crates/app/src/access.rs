//! What the vault keeps for reaching a cluster.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use keelyard_access::Kubeconfig;
use keelyard_model::{ClusterId, Error, ErrorCode, Result, Secret, Timestamp};
use keelyard_operations::{Host, Provider};
use keelyard_store::{Change, ClusterRecord, Store};
use serde::{Deserialize, Serialize};

pub(crate) const SECRET_NAME: &str = "access";

/// Sealed as a whole, so that editing the database cannot approve a program or name a file to read.
#[derive(Clone)]
pub(crate) struct Access {
    pub kubeconfig: Kubeconfig,
    pub origin: Origin,
    /// The digest of the plugin that the user agreed to run.
    pub approved_exec: Option<String>,
}

/// The kubeconfig entry that it was made from.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Origin {
    pub context: String,
    pub digest: String,
    /// The kubeconfig files that were read together. Empty where it came from no file.
    pub kubeconfigs: Vec<PathBuf>,
    /// The files that the entry refers to.
    pub files: Vec<PathBuf>,
    /// Set on a short-lived one from a managed service: when it was fetched.
    pub leased_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    kubeconfig: String,
    origin: Origin,
    approved_exec: Option<String>,
}

impl Access {
    pub(crate) async fn find(store: &Store, cluster: &ClusterId) -> Result<Option<Self>> {
        store.secret(cluster, SECRET_NAME).await?.as_ref().map(Self::from_secret).transpose()
    }

    pub(crate) async fn load(store: &Store, record: &ClusterRecord) -> Result<Self> {
        Self::find(store, record.id()).await?.ok_or_else(|| match record.cluster.endpoint {
            Some(_) => Error::new(
                ErrorCode::NeedsSignIn,
                "Its credential is not in the vault.",
                if record.spec.is_some() {
                    "Sign in to have it issued again, or restore a backup."
                } else {
                    "Restore a backup, or replace the kubeconfig."
                },
            ),
            None => Error::new(ErrorCode::Unavailable, "It has not been created yet.", "See its operation."),
        })
    }

    pub(crate) fn from_secret(secret: &Secret) -> Result<Self> {
        // The parser's own message could quote the secret.
        let stored: Stored = serde_json::from_str(secret.expose())
            .map_err(|_| Error::internal("a stored kubeconfig is unreadable"))?;
        let kubeconfig = Kubeconfig::from_stored(&Secret::new(stored.kubeconfig))?;
        Ok(Self { kubeconfig, origin: stored.origin, approved_exec: stored.approved_exec })
    }

    pub(crate) fn from_provider(kubeconfig: &Secret, is_short_lived: bool) -> Result<Self> {
        let mut loaded =
            keelyard_access::load_text(kubeconfig.expose().as_bytes(), "The new cluster's kubeconfig");
        loaded.contexts.sort_by_key(|context| !context.current);
        let Some(context) = loaded.contexts.into_iter().next() else {
            return Err(loaded
                .problems
                .pop()
                .unwrap_or_else(|| Error::internal("a provider gave an empty kubeconfig")));
        };
        let entry = context.entry?;
        if !entry.files().is_empty() {
            return Err(Error::internal("a provider gave a kubeconfig that refers to files"));
        }
        let kubeconfig = entry.inline()?;
        if is_short_lived && kubeconfig.fixed_credential().is_none() {
            return Err(Error::internal("a provider gave a kubeconfig that signs in by itself"));
        }
        let leased_at = is_short_lived.then(Timestamp::now);
        let origin = Origin { context: context.name, digest: entry.digest(), leased_at, ..Origin::default() };
        Ok(Self { kubeconfig, origin, approved_exec: None })
    }

    pub(crate) fn is_approved(&self) -> bool {
        self.kubeconfig.exec_digest().is_none_or(|digest| Some(digest) == self.approved_exec)
    }

    pub(crate) fn approve(&mut self) {
        self.approved_exec = self.kubeconfig.exec_digest();
    }

    pub(crate) fn fingerprint(&self, store: &Store) -> Result<String> {
        store.fingerprint(&self.kubeconfig.user_digest())
    }

    /// Saves it together with the record, whose public facts follow it.
    pub(crate) async fn save(
        &self,
        store: &Store,
        change: &mut Change,
        record: &mut ClusterRecord,
    ) -> Result<()> {
        self.write(store, change, record, true).await
    }

    /// As `save`. Without `reconnect`, open connections are left as they are.
    pub(crate) async fn write(
        &self,
        store: &Store,
        change: &mut Change,
        record: &mut ClusterRecord,
        reconnect: bool,
    ) -> Result<()> {
        let mut endpoint = self.kubeconfig.endpoint();
        if self.origin.leased_at.is_some() {
            // It renews by itself, so its expiry is nothing to warn of.
            endpoint.credential.expires_at = None;
        }
        record.cluster.endpoint = Some(endpoint);
        record.credential = Some(self.fingerprint(store)?);
        record.access_revision += i64::from(reconnect);
        change.save_cluster(record).await?;
        let stored = Stored {
            kubeconfig: self.kubeconfig.to_stored().expose().to_owned(),
            origin: self.origin.clone(),
            approved_exec: self.approved_exec.clone(),
        };
        let secret = Secret::new(serde_json::to_string(&stored).map_err(Error::internal)?);
        change.save_secret(record.id(), SECRET_NAME, &secret).await
    }
}

/// Takes the kubeconfigs that providers make.
pub(crate) struct KubeconfigKeeper {
    store: Store,
    /// The ids of the providers whose kubeconfigs are short-lived.
    managed: Vec<String>,
}

impl KubeconfigKeeper {
    pub(crate) fn new(store: &Store, providers: &[Arc<dyn Provider>]) -> Self {
        let managed = providers.iter().map(|provider| provider.info()).filter(|info| info.is_managed);
        Self { store: store.clone(), managed: managed.map(|info| info.id).collect() }
    }
}

#[async_trait]
impl Host for KubeconfigKeeper {
    async fn store_kubeconfig(&self, cluster: &ClusterId, kubeconfig: Secret) -> Result<()> {
        let mut change = self.store.change().await?;
        let mut record = change.cluster(cluster).await?;
        let is_managed = record.cluster.provider.as_ref().is_some_and(|id| self.managed.contains(id));
        record.cluster.updated_at = Timestamp::now();
        Access::from_provider(&kubeconfig, is_managed)?.save(&self.store, &mut change, &mut record).await?;
        change.commit().await
    }
}
