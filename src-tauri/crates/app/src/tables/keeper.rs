//! Keeps an open table in step with the registry, and closes it when nobody reads it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use keelyard_model::{ClusterId, Error, ErrorCode, Result, TableId, TableSpec};
use keelyard_monitor::{LiveTable, Source};
use tokio_util::task::AbortOnDropHandle;

use crate::sign_in::Purpose;
use crate::{App, locked};

const TICK: Duration = Duration::from_secs(1);
const UNREAD_LIFE: Duration = Duration::from_mins(1);

struct Keeper {
    app: App,
    table: Arc<LiveTable>,
    spec: Arc<TableSpec>,
    registry_seen: Option<i64>,
    /// With the access revision at which each was started.
    followers: HashMap<ClusterId, (i64, AbortOnDropHandle<()>)>,
}

pub(super) async fn keep(app: App, id: TableId, table: Arc<LiveTable>, spec: TableSpec) {
    let is_read = || locked(&app.tables.0).get(&id).is_some_and(|open| open.read_at.elapsed() < UNREAD_LIFE);
    let mut keeper = Keeper {
        app: app.clone(),
        table,
        spec: Arc::new(spec),
        registry_seen: None,
        followers: HashMap::new(),
    };
    while is_read() && app.store.is_unlocked() {
        if let Err(error) = keeper.match_registry().await {
            tracing::warn!(%error, "a table's clusters could not be read");
        }
        tokio::time::sleep(TICK).await;
    }
    app.close_table(&id);
}

impl Keeper {
    async fn match_registry(&mut self) -> Result<()> {
        let registry = Some(self.app.store.revisions().await?.registry);
        if registry == self.registry_seen {
            return Ok(());
        }
        let records = self.app.records().await?;
        for source in self.table.sources() {
            let id = source.cluster();
            let record = records.iter().find(|record| record.id() == id);
            let revision = record.map(|record| record.access_revision);
            if let Some((started_at, follower)) = self.followers.remove(id) {
                if Some(started_at) == revision {
                    self.followers.insert(id.clone(), (started_at, follower));
                } else {
                    // It must have stopped before anything else writes to the source.
                    follower.abort();
                    let _ = follower.await;
                }
            }
            let Some(record) = record else {
                source.fail(Error::new(ErrorCode::NotFound, "It is no longer in Keelyard.", "Restore it."));
                continue;
            };
            source.rename(&record.cluster.details.name);
            self.followers.entry(id.clone()).or_insert_with(|| {
                let follower = tokio::spawn(follow(self.app.clone(), source.clone(), self.spec.clone()));
                (record.access_revision, AbortOnDropHandle::new(follower))
            });
        }
        self.registry_seen = registry;
        Ok(())
    }
}

async fn follow(app: App, source: Arc<Source>, spec: Arc<TableSpec>) {
    let connect = || app.connection(source.cluster(), Purpose::Watching);
    source.follow(connect, &spec.kind, spec.namespace.as_deref()).await;
}
