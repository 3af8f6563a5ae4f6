//! The pieces that providers share. Time is simulated.
#![allow(clippy::unwrap_used)]

mod caches;
mod labels;
mod paging;
mod requests;
mod support;
mod vault;
mod waits;
