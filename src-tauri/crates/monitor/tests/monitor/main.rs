#![allow(clippy::unwrap_used)]

mod discovery;
mod fake;
mod faults;
mod live;
mod live_tables;
mod metrics;
mod namespaces;
mod nodes;
mod requests;
mod rights;
mod support;
mod tables;
mod troubles;
