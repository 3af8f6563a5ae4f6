//! The real `keelyard` program, against real API servers, a real keychain and real kubectl.
#![allow(clippy::unwrap_used)]

mod attention;
mod backups;
mod clouds;
mod computer;
mod connecting;
mod diagnostics;
mod grid;
mod guests;
mod history;
mod kubectl;
mod local;
mod managed;
mod marks;
mod objects;
mod plugins;
mod registry;
mod streams;
mod tables;
mod vault;
mod window;
