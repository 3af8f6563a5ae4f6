//! The Hetzner provider on the real journal, against the simulator and in-process machines, in paused
//! time. The command line's tests run it over real HTTP and SSH.
#![allow(clippy::unwrap_used)]

mod access;
mod accounts;
mod add_ons;
mod api;
mod creating;
mod destroying;
mod drift;
mod matrix;
mod networks;
mod parsing;
mod pools;
mod recovering;
mod specs;
mod support;
mod surveying;
mod viewing;
