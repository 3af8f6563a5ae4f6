//! The real `keelyard` program, against real API servers, a real keychain and real kubectl.
#![allow(clippy::unwrap_used)]

mod backups;
mod clouds;
mod computer;
mod connecting;
mod grid;
mod guests;
mod kubectl;
mod local;
mod managed;
mod plugins;
mod registry;
mod vault;
mod window;
