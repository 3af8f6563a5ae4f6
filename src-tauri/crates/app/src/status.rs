//! Asking a cluster now.

use futures::{StreamExt, TryStreamExt};
use keelyard_access::Interaction;
use keelyard_model::{Cluster, ClusterId, ClusterStatus, ErrorCode, NamespaceOutcome, Result, Table};
use keelyard_monitor::{Scope, Snapshot};

use crate::App;
use crate::sign_in::Purpose;
use crate::silence::Silence;

const CLUSTERS_AT_ONCE: usize = 64;

impl App {
    /// In the order given. Each is also stored as the last known status. No browser is opened.
    pub async fn statuses_now(&self, clusters: &[Cluster]) -> Result<Vec<ClusterStatus>> {
        Ok(self.snapshots_now(clusters).await?.into_iter().map(|snapshot| snapshot.status).collect())
    }

    pub(crate) async fn snapshots_now(&self, clusters: &[Cluster]) -> Result<Vec<Snapshot>> {
        self.check_sources(clusters).await?;
        let asking = clusters.iter().enumerate().map(|(position, cluster)| async move {
            self.snapshot_now(&cluster.id).await.map(|snapshot| (position, snapshot))
        });
        let mut answers: Vec<_> =
            futures::stream::iter(asking).buffer_unordered(CLUSTERS_AT_ONCE).try_collect().await?;
        answers.sort_by_key(|(position, _)| *position);
        let snapshots: Vec<_> = answers.into_iter().map(|(_, snapshot)| snapshot).collect();
        let known = clusters.iter().zip(&snapshots).map(|(cluster, Snapshot { status, .. })| {
            (cluster.id.clone(), with_last_figures(status.clone(), cluster.status.as_ref()))
        });
        self.remember(&known.collect::<Vec<_>>()).await;
        Ok(snapshots)
    }

    pub async fn table(
        &self,
        id: &ClusterId,
        kind: &str,
        scope: Scope,
        interaction: Interaction,
    ) -> Result<Table> {
        self.follow_referenced_files(id).await?;
        let question = |connection| {
            let scope = scope.clone();
            async move { keelyard_monitor::table(&connection, kind, scope).await }
        };
        self.ask(id, purpose(interaction), question).await
    }

    pub async fn create_namespace(
        &self,
        id: &ClusterId,
        name: &str,
        interaction: Interaction,
    ) -> Result<NamespaceOutcome> {
        self.permit(id).await?;
        self.follow_referenced_files(id).await?;
        let question =
            |connection| async move { keelyard_monitor::create_namespace(&connection, name.trim()).await };
        self.ask(id, purpose(interaction), question).await
    }

    async fn snapshot_now(&self, id: &ClusterId) -> Result<Snapshot> {
        let purpose = Purpose::Asked(Interaction::Background);
        let snapshot = self.own_snapshot(id, purpose).await?;
        match self.explain(id, &snapshot.status, purpose).await {
            Silence::Explained(status) => Ok(Snapshot::silent(*status)),
            Silence::Moved => self.own_snapshot(id, purpose).await,
            Silence::Unexplained => Ok(snapshot),
        }
    }

    async fn own_snapshot(&self, id: &ClusterId, purpose: Purpose) -> Result<Snapshot> {
        match self.connection(id, purpose).await {
            Ok(connection) => Ok(keelyard_monitor::snapshot_now(&connection).await),
            Err(error) if error.code == ErrorCode::VaultLocked => Err(error),
            Err(error) => Ok(Snapshot::silent(ClusterStatus::from(&error))),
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
pub(crate) fn purpose(interaction: Interaction) -> Purpose {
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
