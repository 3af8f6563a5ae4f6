//! The provider on the real journal, against the SKE simulator, in paused time.
#![allow(clippy::unwrap_used)]

mod accounts;
mod adopting;
mod changing;
mod creating;
mod matrix;
mod ownership;
mod sleeping;
mod specs;
mod support;
mod world;
