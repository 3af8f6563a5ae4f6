//! The Harvester provider on the real journal, against a real API server and in-process machines, in paused time.
#![allow(clippy::unwrap_used)]

mod changing;
mod creating;
mod credentials;
mod destroying;
mod matrix;
mod specs;
mod storage;
mod support;
mod viewing;
