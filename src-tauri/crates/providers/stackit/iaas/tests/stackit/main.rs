//! The STACKIT provider on the real journal, against the simulator and in-process machines, in paused time.
#![allow(clippy::unwrap_used)]

mod accounts;
mod add_ons;
mod creating;
mod destroying;
mod drift;
mod failing;
mod matrix;
mod pools;
mod specs;
mod support;
