//! One cluster's rows, how far they can be trusted, and what has changed since they were last shown.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use keelyard_model::{ClusterId, Error, Freshness, Timestamp};
use tokio::sync::watch;

use super::columns::Columns;
use super::locked;
use super::row::Row;
use crate::discovery::Resource;

/// Beyond this many, sorting afresh is quicker than placing each change.
const MAX_CHANGES: usize = 1_000;

pub struct Source {
    pub(super) cluster: ClusterId,
    pub(super) state: Mutex<State>,
    revision: watch::Sender<u64>,
}

/// What a source's rows are rows of.
pub(super) struct Shape {
    pub resource: Resource,
    pub columns: Arc<Columns>,
}

pub(super) struct Change {
    pub old: Option<Row>,
    pub new: Option<Row>,
}

pub(super) struct State {
    pub name: String,
    pub freshness: Freshness,
    pub shape: Option<Arc<Shape>>,
    pub rows: BTreeSet<Row>,
    /// `None` when all rows must be read again.
    pub changes: Option<Vec<Change>>,
    /// When the rows were last known to be true. `None` until a list is complete.
    true_at: Option<Timestamp>,
}

impl Source {
    pub(super) fn new(cluster: ClusterId, name: String, revision: watch::Sender<u64>) -> Self {
        let state = State {
            name,
            freshness: Freshness::Loading,
            shape: None,
            rows: BTreeSet::new(),
            changes: None,
            true_at: None,
        };
        Self { cluster, state: Mutex::new(state), revision }
    }

    pub fn cluster(&self) -> &ClusterId {
        &self.cluster
    }

    pub fn rename(&self, name: &str) {
        if locked(&self.state).name != name {
            self.edit(|state| (state.name, state.changes) = (name.into(), None));
        }
    }

    /// Drops the rows.
    pub fn fail(&self, error: Error) {
        self.edit(|state| {
            (state.rows, state.changes, state.true_at) = (BTreeSet::new(), None, None);
            state.freshness = Freshness::Failed { error };
        });
    }

    /// The rows are no longer kept up to date. A part of a first list is not worth keeping.
    pub(super) fn doubt(&self, error: Option<Error>) {
        let true_at = locked(&self.state).true_at;
        match (true_at, error) {
            (Some(since), error) => self.edit(|state| state.freshness = Freshness::Stale { since, error }),
            (None, Some(error)) => self.fail(error),
            (None, None) => self.edit(|state| {
                (state.rows, state.changes, state.freshness) = (BTreeSet::new(), None, Freshness::Loading);
            }),
        }
    }

    pub(super) fn go_live(&self) {
        self.edit(|state| state.freshness = Freshness::Live);
    }

    /// The server has just vouched for the rows.
    pub(super) fn confirm(&self) {
        locked(&self.state).true_at = Some(Timestamp::now());
    }

    pub(super) fn has_listed(&self) -> bool {
        locked(&self.state).true_at.is_some()
    }

    /// Shows a part of the first list.
    pub(super) fn extend(&self, shape: Shape, rows: Vec<Row>) {
        self.edit(|state| {
            state.rows.extend(rows);
            (state.shape, state.changes, state.freshness) = (Some(Arc::new(shape)), None, Freshness::Loading);
        });
    }

    pub(super) fn replace(&self, shape: Shape, rows: Vec<Row>) {
        let mut rows = BTreeSet::from_iter(rows);
        self.edit(|state| {
            std::mem::swap(&mut state.rows, &mut rows);
            (state.shape, state.changes) = (Some(Arc::new(shape)), None);
        });
    }

    pub(super) fn put(&self, row: Row) {
        self.change(|rows| Change { old: rows.replace(row.clone()), new: Some(row) });
    }

    pub(super) fn remove(&self, row: &Row) {
        self.change(|rows| Change { old: rows.take(row), new: None });
    }

    fn change(&self, apply: impl FnOnce(&mut BTreeSet<Row>) -> Change) {
        self.edit(|state| {
            let change = apply(&mut state.rows);
            match &mut state.changes {
                Some(changes) if changes.len() < MAX_CHANGES => changes.push(change),
                changes => *changes = None,
            }
        });
    }

    fn edit(&self, edit: impl FnOnce(&mut State)) {
        edit(&mut locked(&self.state));
        self.revision.send_modify(|revision| *revision += 1);
    }
}
