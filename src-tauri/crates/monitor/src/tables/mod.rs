//! Live tables of any kind, over one cluster or several. The API server renders the cells, so they are
//! kubectl's. Each [`Source`] follows one cluster, and [`LiveTable::slice`] gives the rows on show.

mod body;
pub(crate) mod clock;
pub(crate) mod columns;
mod follow;
mod index;
pub(crate) mod layout;
pub(crate) mod list;
mod order;
pub(crate) mod row;
mod selector;
mod source;
mod watcher;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use keelyard_model::{ClusterId, Freshness, ObjectRef, Result, RowQuery, TableRow, TableSlice, TableSource};
use tokio::sync::watch;

use self::index::{Entry, Index};
use self::layout::Layout;
pub use self::selector::Selector;
pub use self::source::Source;

pub struct LiveTable {
    sources: Vec<Arc<Source>>,
    spans_namespaces: bool,
    revision: watch::Sender<u64>,
    /// For the query that was asked last.
    index: Mutex<Option<Index>>,
    /// Whether the last slice had rows to show, if they were still loading then.
    loading_with_rows: Mutex<Option<bool>>,
}

impl LiveTable {
    /// Takes the clusters with their names. It stays empty until each source is told to follow.
    pub fn new(clusters: Vec<(ClusterId, String)>, spans_namespaces: bool) -> Self {
        let revision = watch::Sender::new(0);
        let source = |(cluster, name)| Arc::new(Source::new(cluster, name, revision.clone()));
        let sources = clusters.into_iter().map(source).collect();
        Self {
            sources,
            spans_namespaces,
            revision,
            index: Mutex::default(),
            loading_with_rows: Mutex::default(),
        }
    }

    pub fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    pub async fn changed_since(&self, revision: u64) {
        let _ = self.revision.subscribe().wait_for(|now| *now != revision).await;
    }

    /// Resolves once the first rows, or the last, have come since the last slice. Nobody should wait for those.
    pub async fn load_advanced(&self) {
        let Some(had_rows) = *locked(&self.loading_with_rows) else { return std::future::pending().await };
        let any = |holds: fn(&source::State) -> bool| self.sources.iter().any(|it| holds(&locked(&it.state)));
        let has_advanced = |_: &u64| {
            !any(|state| state.freshness == Freshness::Loading)
                || any(|state| !state.rows.is_empty()) != had_rows
        };
        let _ = self.revision.subscribe().wait_for(has_advanced).await;
    }

    /// A new query sorts all rows, so call this off the async threads.
    pub fn slice(&self, query: &RowQuery) -> Result<TableSlice> {
        let selector = Selector::parse(&query.labels)?;
        let mut kept = locked(&self.index);
        let (revision, now) = (*self.revision.borrow(), clock::now());

        // The sources wait only while their rows are copied, not while those are sorted.
        let mut states: Vec<_> = self.sources.iter().map(|source| locked(&source.state)).collect();
        let changes: Vec<_> = states.iter_mut().map(|state| state.changes.replace(Vec::new())).collect();
        let usable =
            kept.take().filter(|index| index.answers(query, now) && changes.iter().all(Option::is_some));
        let rows: Vec<Vec<_>> = match usable {
            Some(_) => Vec::new(),
            None => states.iter().map(|state| state.rows.iter().cloned().collect()).collect(),
        };
        let total = states.iter().map(|state| state.rows.len()).sum();
        let shapes: Vec<_> = states.iter().map(|state| state.shape.clone()).collect();
        let describe = |(source, state): (&Arc<Source>, MutexGuard<source::State>)| TableSource {
            cluster: source.cluster.clone(),
            name: state.name.clone(),
            freshness: state.freshness.clone(),
        };
        let sources: Vec<_> = self.sources.iter().zip(states).map(describe).collect();

        let is_loading = sources.iter().any(|source| source.freshness == Freshness::Loading);
        *locked(&self.loading_with_rows) = is_loading.then_some(total > 0);

        let index = kept.insert(match usable {
            Some(mut index) => {
                for (part, changes) in changes.into_iter().enumerate() {
                    changes.into_iter().flatten().for_each(|change| index.apply(part, change, now));
                }
                index
            }
            None => {
                let columns = shapes.iter().map(|shape| shape.as_ref().map(|shape| &*shape.columns));
                let parts: Vec<_> = sources.iter().map(|source| source.name.as_str()).zip(columns).collect();
                let with_namespace =
                    self.spans_namespaces && shapes.iter().flatten().any(|shape| shape.resource.namespaced);
                Index::new(Layout::new(&parts, with_namespace, query.wide), query, selector, rows, now)
            }
        });

        let matching = index.entries.len();
        // Rows may have gone from under the reader, who is then given the last ones.
        let offset =
            if query.offset < matching { query.offset } else { matching.saturating_sub(query.limit) };
        let show = |Entry { part, row, .. }: &Entry| {
            let (resource, source) = (&shapes[*part].as_ref()?.resource, &sources[*part]);
            let known = |text: &str| (!text.is_empty()).then(|| text.to_owned());
            let object = ObjectRef {
                cluster: source.cluster.clone(),
                api_version: resource.api_version.clone(),
                plural: resource.plural.clone(),
                namespace: known(row.namespace()),
                name: row.name().into(),
                uid: known(row.uid()),
            };
            let stale = matches!(source.freshness, Freshness::Stale { .. });
            Some(TableRow { object, cells: index.layout.cells(*part, row, now), stale })
        };
        let rows = index.entries[offset..].iter().take(query.limit).filter_map(show).collect();
        Ok(TableSlice { revision, columns: index.layout.titles(), offset, rows, matching, total, sources })
    }
}

/// Nothing here is left half-changed by a panic.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
