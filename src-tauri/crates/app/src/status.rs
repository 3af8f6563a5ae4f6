//! Asking a cluster now.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use keelyard_access::Interaction;
use keelyard_model::{
    Cluster, ClusterId, ClusterStatus, Error, ErrorCode, Health, NamespaceOutcome, Result, Table,
};
use keelyard_monitor::Scope;
use keelyard_operations::created_spec;

use crate::App;
use crate::sign_in::Purpose;

const CLUSTERS_AT_ONCE: usize = 64;
const PROVIDER_PATIENCE: Duration = Duration::from_secs(5);

impl App {
    /// In the order given. Each is also stored as the last known status. No browser is opened.
    pub async fn statuses_now(&self, clusters: &[Cluster]) -> Result<Vec<ClusterStatus>> {
        self.check_sources(clusters).await?;
        let asking = clusters.iter().enumerate().map(|(position, cluster)| async move {
            self.status_now(&cluster.id).await.map(|status| (position, status))
        });
        let mut answers: Vec<_> =
            futures::stream::iter(asking).buffer_unordered(CLUSTERS_AT_ONCE).try_collect().await?;
        answers.sort_by_key(|(position, _)| *position);
        let statuses: Vec<_> = answers.into_iter().map(|(_, status)| status).collect();
        let known = clusters.iter().zip(&statuses).map(|(cluster, status)| {
            (cluster.id.clone(), with_last_figures(status.clone(), cluster.status.as_ref()))
        });
        self.remember(&known.collect::<Vec<_>>()).await;
        Ok(statuses)
    }

    pub async fn table(
        &self,
        id: &ClusterId,
        kind: &str,
        scope: Scope,
        interaction: Interaction,
    ) -> Result<Table> {
        self.follow_referenced_files(id).await?;
        keelyard_monitor::table(&self.connection(id, purpose(interaction)).await?, kind, scope).await
    }

    pub async fn create_namespace(
        &self,
        id: &ClusterId,
        name: &str,
        interaction: Interaction,
    ) -> Result<NamespaceOutcome> {
        self.follow_referenced_files(id).await?;
        keelyard_monitor::create_namespace(&self.connection(id, purpose(interaction)).await?, name.trim())
            .await
    }

    async fn status_now(&self, id: &ClusterId) -> Result<ClusterStatus> {
        let status = match self.connection(id, Purpose::Asked(Interaction::Background)).await {
            Ok(connection) => keelyard_monitor::status_now(&connection).await,
            Err(error) if error.code == ErrorCode::VaultLocked => return Err(error),
            Err(error) => ClusterStatus::from(&error),
        };
        Ok(self.tell_stopped_from_unreachable(id, status).await)
    }

    /// Only its provider knows whether a silent cluster was switched off.
    pub(crate) async fn tell_stopped_from_unreachable(
        &self,
        id: &ClusterId,
        status: ClusterStatus,
    ) -> ClusterStatus {
        if status.health != Health::Unreachable {
            return status;
        }
        let is_stopped = async {
            let record = self.store.cluster(id).await?;
            let can_be = self.journal.provider(&created_spec(&record)?.provider)?.info().stops;
            Ok::<_, Error>(can_be && self.journal.observe(&record).await?.stopped)
        };
        match tokio::time::timeout(PROVIDER_PATIENCE, is_stopped).await {
            Ok(Ok(true)) => {
                ClusterStatus::silent(Health::Stopped, "It is stopped.", Some("Start it to use it.".into()))
            }
            _ => status,
        }
    }

    /// The last known status is a convenience, so failing to store it fails nothing.
    pub(crate) async fn remember(&self, statuses: &[(ClusterId, ClusterStatus)]) {
        let save = async {
            let mut change = self.store.change().await?;
            for (id, status) in statuses {
                change.save_status(id, status).await?;
            }
            change.commit().await
        };
        if let Err(error) = save.await {
            tracing::warn!(%error, "statuses were not stored");
        }
    }
}

/// The window also asks on its own, to refresh a page, and that must not run a plugin that has failed.
fn purpose(interaction: Interaction) -> Purpose {
    match interaction {
        Interaction::Background => Purpose::Watching,
        asked => Purpose::Asked(asked),
    }
}

/// A cluster that has fallen silent keeps its last figures, with their own age.
pub(crate) fn with_last_figures(status: ClusterStatus, last: Option<&ClusterStatus>) -> ClusterStatus {
    match last {
        Some(last) if status.observed_at.is_none() => {
            ClusterStatus { figures: last.figures.clone(), observed_at: last.observed_at, ..status }
        }
        _ => status,
    }
}
