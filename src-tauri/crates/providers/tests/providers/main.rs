//! The providers, driven step by step against real programs. They read `/proc`, so they need Linux.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod cluster;
mod download;
mod lifecycle;
mod own_machines;
mod ownership;
mod specs;
