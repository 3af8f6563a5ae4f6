//! Live tables.

mod real;
mod scripted;
mod selectors;

use keelyard_access::Connection;
use keelyard_model::{ClusterId, RowOrder, RowQuery, TableSlice};
use keelyard_monitor::LiveTable;
use keelyard_testbed::eventually;
use tokio::task::JoinSet;

use crate::support::run;

/// A table over clusters named `c0`, `c1` and so on.
struct Followed {
    table: LiveTable,
    _followers: JoinSet<()>,
}

impl Followed {
    fn start<const N: usize>(
        connections: [Connection; N],
        kind: &'static str,
        namespace: Option<&'static str>,
    ) -> Self {
        let clusters = (0..N).map(|index| (ClusterId::random(), format!("c{index}"))).collect();
        let table = LiveTable::new(clusters, namespace.is_none());
        run(async move {
            let mut followers = JoinSet::new();
            for (source, connection) in table.sources().iter().cloned().zip(connections) {
                followers.spawn(async move {
                    source.follow(|| std::future::ready(Ok(connection.clone())), kind, namespace).await;
                });
            }
            Self { table, _followers: followers }
        })
    }

    fn slice(&self, query: &RowQuery) -> TableSlice {
        self.table.slice(query).unwrap()
    }

    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn(&TableSlice) -> bool) -> TableSlice {
        eventually(what, || Some(self.slice(&all())).filter(&holds))
    }
}

impl Drop for Followed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("last shown: {:?}", self.table.slice(&all()));
        }
    }
}

fn all() -> RowQuery {
    RowQuery { limit: 1_000, ..RowQuery::default() }
}

fn sorted(column: &str, descending: bool) -> RowQuery {
    RowQuery { sort: Some(RowOrder { column: column.into(), descending }), ..all() }
}

fn column<'a>(slice: &'a TableSlice, title: &str) -> Vec<&'a str> {
    let place = slice.columns.iter().position(|column| column == title).unwrap();
    slice.rows.iter().map(|row| row.cells[place].as_str()).collect()
}
