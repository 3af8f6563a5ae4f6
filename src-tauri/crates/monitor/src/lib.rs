//! Live views of a cluster: [`watch`] follows one, [`snapshot_now`] and [`table`] ask once.

mod backoff;
mod cells;
mod discovery;
mod event;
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
mod sleep;
mod storage;
mod suspects;
mod table;
mod tables;
mod troubles;
mod view;

pub use discovery::{kinds, object_named};
pub use live::watch;
pub use namespace::create_namespace;
pub use once::{nodes_now, snapshot_now};
pub use sleep::woken;
pub use table::{Listing, Scope, table, table_in_parts, whole_table};
pub use tables::*;
pub use troubles::{Trouble, TroubledObject};
pub use view::Snapshot;
