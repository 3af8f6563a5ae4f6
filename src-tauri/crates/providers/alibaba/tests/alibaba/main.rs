//! The Alibaba Cloud provider on the real journal, against the simulator, in paused time.
#![allow(clippy::unwrap_used)]

mod accounts;
mod adopting;
mod changing;
mod creating;
mod destroying;
mod matrix;
mod profiles;
mod signing;
mod support;
mod world;
