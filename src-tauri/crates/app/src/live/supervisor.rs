//! One loop that keeps a watch per cluster, and turns changes into events.

use std::collections::HashMap;
use std::time::Duration;

use keelyard_model::{AppEvent, Cluster, ClusterId, ClusterStatus, OperationId, Result};
use keelyard_monitor::Snapshot;
use keelyard_store::Revisions;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use crate::App;
use crate::sign_in::Purpose;
use crate::silence::Silence;

const TICK: Duration = Duration::from_millis(200);
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// Between the starts of two watches, so that a large fleet does not connect all at once.
const STAGGER: Duration = Duration::from_millis(5);
/// Between tries to get a managed cluster's kubeconfig. It doubles with each.
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LAST_RETRY: Duration = Duration::from_mins(1);

#[derive(Default)]
struct Supervisor {
    seen: Option<Revisions>,
    was_unlocked: bool,
    /// With the access revision at which each was started.
    watches: HashMap<ClusterId, (i64, AbortOnDropHandle<()>)>,
    active_operations: Vec<OperationId>,
}

/// After a sleep it starts afresh, with new sockets, and with nothing from before counting as live.
pub(super) async fn supervise(app: App) {
    loop {
        tokio::select! {
            () = keep_watching(&app) => {}
            () = keelyard_monitor::woken() => tracing::info!("the computer has slept"),
        }
        app.live.retain(|_| false);
    }
}

async fn keep_watching(app: &App) {
    let mut supervisor = Supervisor::default();
    let mut unsaved = HashMap::new();
    let mut saving = tokio::spawn(async {});
    let mut next_save = Instant::now();
    loop {
        if let Err(error) = supervisor.notice_changes(app).await {
            tracing::warn!(%error, "changes could not be read");
            tokio::time::sleep(Duration::from_secs(5)).await;
        }
        let statuses = app.live.take_changes();
        if !statuses.is_empty() {
            unsaved.extend(statuses.iter().cloned());
            app.announce(AppEvent::Statuses { statuses });
        }
        // Apart from this loop, because a write may wait for another process.
        if !unsaved.is_empty() && saving.is_finished() && Instant::now() >= next_save {
            let (app, statuses) = (app.clone(), unsaved.drain().collect::<Vec<_>>());
            saving = tokio::spawn(async move { app.remember(&statuses).await });
            next_save = Instant::now() + SAVE_INTERVAL;
        }
        tokio::time::sleep(TICK).await;
    }
}

impl Supervisor {
    async fn notice_changes(&mut self, app: &App) -> Result<()> {
        let now = app.store.revisions().await?;
        let seen = self.seen;
        let changed = |part: fn(&Revisions) -> i64| seen.as_ref().map(part) != Some(part(&now));
        if changed(|revisions| revisions.vault) {
            app.store.drop_stale_key().await?;
            app.announce(AppEvent::VaultChanged);
        }
        let is_unlocked = app.store.is_unlocked();
        if changed(|revisions| revisions.registry) || is_unlocked != self.was_unlocked {
            self.match_watches_to_registry(app, is_unlocked).await?;
            app.announce(AppEvent::RegistryChanged);
        }
        if changed(|revisions| revisions.operations) || self.has_an_operation_died(app).await? {
            let operations = app.journal.operations().await?.into_iter();
            self.active_operations =
                operations.filter(|found| found.state.is_active()).map(|found| found.id).collect();
            app.announce(AppEvent::OperationsChanged);
        }
        (self.seen, self.was_unlocked) = (Some(now), is_unlocked);
        Ok(())
    }

    /// A process that is killed writes nothing to say so.
    async fn has_an_operation_died(&self, app: &App) -> Result<bool> {
        for id in &self.active_operations {
            if !app.journal.operation(id).await?.state.is_active() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn match_watches_to_registry(&mut self, app: &App, is_unlocked: bool) -> Result<()> {
        let records = if is_unlocked { app.records().await? } else { Vec::new() };
        let mut old = std::mem::take(&mut self.watches);
        let mut delay = Duration::ZERO;
        for record in records {
            if record.cluster.endpoint.is_none() && !app.awaits_kubeconfig(&record) {
                continue;
            }
            let is_managed = app.is_managed(&record);
            let id = record.id().clone();
            let current = old.remove(&id).filter(|(revision, _)| *revision == record.access_revision);
            let watch = current.unwrap_or_else(|| {
                delay += STAGGER;
                let task = tokio::spawn(watch_cluster(app.clone(), record.cluster, is_managed, delay));
                (record.access_revision, AbortOnDropHandle::new(task))
            });
            self.watches.insert(id, watch);
        }
        drop(old);
        app.live.retain(|id| self.watches.contains_key(id));
        Ok(())
    }
}

async fn watch_cluster(app: App, cluster: Cluster, is_managed: bool, delay: Duration) {
    tokio::time::sleep(delay).await;
    let (sender, mut receiver) = watch::channel(None);
    let listen = async {
        let sender = sender;
        let mut pause = FIRST_RETRY;
        loop {
            match app.connection(&cluster.id, Purpose::Watching).await {
                Ok(connection) => {
                    keelyard_monitor::watch(connection, |snapshot| drop(sender.send(Some(snapshot)))).await
                }
                Err(error) => drop(sender.send(Some(Snapshot::silent(ClusterStatus::from(&error))))),
            }
            // It may be woken, or its creation may end, with nothing here to tell of it.
            if !is_managed {
                break;
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(LAST_RETRY);
        }
    };
    let relay = async {
        while receiver.changed().await.is_ok() {
            let latest: Option<Snapshot> = receiver.borrow_and_update().clone();
            if let Some(mut snapshot) = latest {
                match app.explain(&cluster.id, &snapshot.status, Purpose::Watching).await {
                    Silence::Explained(status) => snapshot.status = *status,
                    // A move has raised the access revision, so this watch is about to be replaced.
                    Silence::Moved | Silence::Unexplained => {}
                }
                app.live.publish(&cluster, snapshot);
            }
        }
    };
    tokio::join!(listen, relay);
}
