//! A managed cluster's kubeconfig lasts about an hour. It is replaced by whichever process needs it
//! next, one at a time.

mod lease;
mod source;

use std::time::Duration;

use keelyard_access::{Connection, Interaction};
use keelyard_model::{ClusterId, Error, ErrorCode, Result};
use keelyard_store::ClusterRecord;
pub(crate) use lease::Lease;
use serde_json::Value;
use source::LeaseSource;

use crate::access::Access;
use crate::sign_in::Purpose;
use crate::{App, within};

const CLOUD_PATIENCE: Duration = Duration::from_secs(30);
const LOCK_PATIENCE: Duration = Duration::from_secs(40);
/// While the old one still works, nobody should wait long for the new.
const EARLY_PATIENCE: Duration = Duration::from_secs(8);
const TRIAL_PATIENCE: Duration = Duration::from_secs(2);
/// The window asks again and again; a silent cluster must not cost a kubeconfig each time.
const LOOK_FOR_A_MOVE_EVERY: Duration = Duration::from_mins(5);

impl App {
    pub(crate) fn is_managed(&self, record: &ClusterRecord) -> bool {
        let provider = record.spec.as_ref().and_then(|spec| self.journal.provider(&spec.provider).ok());
        provider.is_some_and(|provider| provider.info().is_managed)
    }

    /// One that is being created here gets its first kubeconfig from that operation.
    pub(crate) fn awaits_kubeconfig(&self, record: &ClusterRecord) -> bool {
        record.cluster.endpoint.is_none() && record.is_adopted() && self.is_managed(record)
    }

    /// The cluster's kubeconfig, renewed first if it is short-lived and its time has come.
    pub(crate) async fn current_access(&self, record: &ClusterRecord) -> Result<Access> {
        if self.awaits_kubeconfig(record) {
            return self.renew(record.id(), None).await;
        }
        let access = Access::load(&self.store, record).await?;
        match self.lease(record, &access) {
            Some(lease) if lease.has_ended() => self.renew(record.id(), Some(&access)).await,
            Some(lease) if lease.is_due() => {
                Ok(self.renew_early(record.id(), &access).await.unwrap_or(access))
            }
            _ => Ok(access),
        }
    }

    pub(crate) fn lease(&self, record: &ClusterRecord, access: &Access) -> Option<Lease> {
        Lease::of(access).filter(|_| self.is_managed(record))
    }

    pub(crate) fn leased_connection(&self, id: &ClusterId, access: &Access) -> Result<Connection> {
        Connection::new(&access.kubeconfig, LeaseSource::shared(self, id, access))
    }

    /// For a cluster that is silent or untrusted: says whether its cloud now gives another address or CA.
    pub(crate) async fn follow_move(&self, record: &ClusterRecord, purpose: Purpose) -> bool {
        let Ok(Some(old)) = Access::find(&self.store, record.id()).await else { return false };
        let is_worth_asking =
            |lease: Lease| !matches!(purpose, Purpose::Watching) || lease.age() > LOOK_FOR_A_MOVE_EVERY;
        self.lease(record, &old).is_some_and(is_worth_asking)
            && (self.renew_early(record.id(), &old).await)
                .is_ok_and(|new| !new.kubeconfig.has_same_server(&old.kubeconfig))
    }

    /// For kubectl, which does not tell its plugin of a rejection: tries the kubeconfig, and replaces one
    /// that no longer fits. A cluster that is merely slow or silent is left for kubectl to report.
    pub(crate) async fn tried_out(&self, id: &ClusterId, access: Access) -> Result<Access> {
        let connection = Connection::direct(&access.kubeconfig)?;
        match tokio::time::timeout(TRIAL_PATIENCE, connection.get::<Value>("/version")).await {
            Ok(Err(error)) if error.code == ErrorCode::Unauthorized => self.renew(id, Some(&access)).await,
            Ok(Err(error)) if error.is_transient() || error.code == ErrorCode::Untrusted => {
                let purpose = Purpose::Asked(Interaction::Terminal);
                match self.explain_failure(id, error.clone(), purpose).await {
                    Some(explained) if explained != error => Err(explained),
                    _ => Access::load(&self.store, &self.store.cluster(id).await?).await,
                }
            }
            _ => Ok(access),
        }
    }

    async fn renew_early(&self, id: &ClusterId, old: &Access) -> Result<Access> {
        within(EARLY_PATIENCE, "The cloud", self.renew(id, Some(old))).await
    }

    /// Replaces `old`, unless somebody else has done so in the meantime.
    async fn renew(&self, id: &ClusterId, old: Option<&Access>) -> Result<Access> {
        let lock = self.store.lock(&format!("kubeconfig-{id}"), LOCK_PATIENCE).await?;
        let _lock = lock.ok_or_else(|| {
            let message = "Another renewal of its kubeconfig is still running.";
            Error::new(ErrorCode::TimedOut, message, "Try again in a minute.")
        })?;
        let record = self.store.cluster(id).await?;
        let is_newer =
            |stored: &Access| old.is_none_or(|old| old.origin.leased_at != stored.origin.leased_at);
        if let Some(stored) = Access::find(&self.store, id).await?.filter(is_newer) {
            return Ok(stored);
        }
        let issued = within(CLOUD_PATIENCE, "The cloud", self.issue(&record)).await;
        let access = issued.map_err(|error| {
            tracing::warn!(cluster = %id, code = ?error.code, "a kubeconfig was not renewed");
            let start = if old.is_some() {
                "Its kubeconfig could not be renewed"
            } else {
                "It has no kubeconfig yet"
            };
            Error { message: format!("{start}. {}", error.message), field: None, ..error }
        })?;
        let has_moved = old.is_none_or(|old| !access.kubeconfig.has_same_server(&old.kubeconfig));
        let mut change = self.store.change().await?;
        let mut record = change.cluster(id).await?;
        // Open connections take up a new credential by themselves, and so keep their watches.
        access.write(&self.store, &mut change, &mut record, has_moved).await?;
        change.commit().await?;
        tracing::info!(cluster = %id, has_moved, "kubeconfig renewed");
        if has_moved {
            self.refresh_kubeconfig_file(&record, &access).await;
        }
        Ok(access)
    }

    async fn issue(&self, record: &ClusterRecord) -> Result<Access> {
        let (provider, subject) = self.journal.subject(record).await?;
        let kubeconfig = provider.renew_kubeconfig(&subject).await?.ok_or_else(|| {
            Error::new(
                ErrorCode::Unavailable,
                "The cloud gives none while the cluster is not running.",
                "Keelyard gets one by itself once it runs.",
            )
        })?;
        Access::from_provider(&kubeconfig, true)
    }
}
