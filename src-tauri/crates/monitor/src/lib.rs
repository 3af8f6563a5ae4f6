//! Live views of a cluster: [`watch`] follows one, [`status_now`] and [`table`] ask once.

mod backoff;
mod cells;
mod discovery;
mod feed;
mod gpus;
mod health;
mod live;
mod metrics;
mod namespace;
mod nodes;
mod object;
mod once;
mod pods;
mod probe;
mod read;
mod requests;
mod storage;
mod table;
mod view;

pub use live::watch;
pub use namespace::create_namespace;
pub use once::{nodes_now, status_now};
pub use table::{Scope, table};
pub use view::Snapshot;
