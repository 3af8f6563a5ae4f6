//! Tables of any kind of resource: live ones for the window, and single readings.

mod keeper;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use keelyard_access::Interaction;
use keelyard_model::{
    ClusterId, Error, ErrorCode, Kinds, ObjectRef, Result, RowQuery, Table, TableId, TableSlice, TableSpec,
};
use keelyard_monitor::{Listing, LiveTable};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use crate::sign_in::Purpose;
use crate::status::purpose;
use crate::{App, blocking, locked};

const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// Changes that come faster are shown together.
const SHORTEST_GAP: Duration = Duration::from_millis(250);
const MAX_OPEN: usize = 32;

#[derive(Default)]
pub(crate) struct Tables(Mutex<HashMap<TableId, Open>>);

struct Open {
    table: Arc<LiveTable>,
    read_at: Instant,
    /// The latest query, without its offset and limit.
    wanted: RowQuery,
    _keeper: AbortOnDropHandle<()>,
}

impl Tables {
    pub(crate) fn close_all(&self) {
        locked(&self.0).clear();
    }

    fn with<T>(&self, id: &TableId, work: impl FnOnce(&mut Open) -> T) -> Result<T> {
        let closed = || Error::new(ErrorCode::NotFound, "That table is closed.", "Open it again.");
        locked(&self.0).get_mut(id).map(work).ok_or_else(closed)
    }
}

impl App {
    pub async fn kinds(&self, id: &ClusterId, interaction: Interaction) -> Result<Kinds> {
        self.follow_referenced_files(id).await?;
        let question = |connection| async move { keelyard_monitor::kinds(&connection).await };
        self.ask(id, purpose(interaction), question).await
    }

    /// For the command line. `kind` is what `kubectl get` takes; without a namespace, the context's is meant.
    pub async fn object_named(
        &self,
        cluster: &ClusterId,
        kind: &str,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<ObjectRef> {
        self.follow_referenced_files(cluster).await?;
        let question = |connection| async move {
            keelyard_monitor::object_named(&connection, cluster, kind, namespace, name).await
        };
        self.ask(cluster, Purpose::Asked(Interaction::Terminal), question).await
    }

    pub async fn whole_table(
        &self,
        id: &ClusterId,
        listing: &Listing,
        interaction: Interaction,
    ) -> Result<Table> {
        self.follow_referenced_files(id).await?;
        let question = |connection| async move { keelyard_monitor::whole_table(&connection, listing).await };
        self.ask(id, purpose(interaction), question).await
    }

    /// Hands on the rows as they arrive. An error of `take` ends it.
    pub async fn table_in_parts(
        &self,
        id: &ClusterId,
        listing: &Listing,
        interaction: Interaction,
        take: impl FnMut(Table) -> Result<()> + Send,
    ) -> Result<()> {
        self.follow_referenced_files(id).await?;
        let take = &Mutex::new(take);
        let question = |connection| async move {
            let mut has_begun = false;
            let take = |part| {
                has_begun = true;
                locked(take)(part)
            };
            let outcome = keelyard_monitor::table_in_parts(&connection, listing, take).await;
            // Asking again would repeat the rows.
            if has_begun { Ok(outcome) } else { outcome.map(Ok) }
        };
        self.ask(id, purpose(interaction), question).await?
    }

    /// Answers at once; the rows follow.
    pub async fn open_table(&self, spec: TableSpec) -> Result<TableId> {
        let mut clusters = Vec::new();
        for id in &spec.clusters {
            clusters.push((id.clone(), self.store.cluster(id).await?.cluster.details.name));
        }
        clusters.sort_by_key(|(id, name)| (name.to_lowercase(), id.clone()));
        clusters.dedup();
        if clusters.is_empty() {
            return Err(Error::invalid("A table needs a cluster.", "Choose one or more."));
        }
        if !self.store.is_unlocked() {
            return Err(Error::new(ErrorCode::VaultLocked, "The vault is locked.", "Unlock it."));
        }
        let id = TableId::random();
        let table = Arc::new(LiveTable::new(clusters, spec.namespace.is_none()));
        let mut tables = locked(&self.tables.0);
        if tables.len() >= MAX_OPEN {
            let oldest = tables.iter().min_by_key(|(_, open)| open.read_at).map(|(id, _)| id.clone());
            tables.retain(|id, _| Some(id) != oldest.as_ref());
        }
        let keeper = tokio::spawn(keeper::keep(self.clone(), id.clone(), table.clone(), spec));
        tables.insert(
            id.clone(),
            Open {
                table,
                read_at: Instant::now(),
                wanted: RowQuery::default(),
                _keeper: AbortOnDropHandle::new(keeper),
            },
        );
        Ok(id)
    }

    /// With `after`, waits up to a second for another revision. Ages advance within one revision too.
    /// A wait is cancelled if another filter or order has been asked for meanwhile.
    pub async fn table_rows(&self, id: &TableId, query: RowQuery, after: Option<u64>) -> Result<TableSlice> {
        let wanted = RowQuery { offset: 0, limit: 0, ..query.clone() };
        let (table, read_at) = self.tables.with(id, |open| {
            open.wanted = wanted.clone();
            (open.table.clone(), std::mem::replace(&mut open.read_at, Instant::now()))
        })?;
        if let Some(revision) = after {
            let change = async {
                let _ = timeout_at(read_at + SHORTEST_GAP, table.load_advanced()).await;
                table.changed_since(revision).await;
            };
            let _ = timeout(LONGEST_WAIT, change).await;
            let is_still_wanted = self.tables.with(id, |open| {
                open.read_at = Instant::now();
                open.wanted == wanted
            })?;
            // Answering would sort all rows back, and then forth again.
            if !is_still_wanted {
                return Err(Error::cancelled());
            }
        }
        blocking(move || table.slice(&query)).await?
    }

    pub fn close_table(&self, id: &TableId) {
        locked(&self.tables.0).remove(id);
    }
}
