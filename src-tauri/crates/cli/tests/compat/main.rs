//! What a release promises to keep: its stored data, its help, its JSON and its spec.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod commands;
#[allow(dead_code)]
#[path = "../cli/computer.rs"]
mod computer;
mod contents;
mod examples;
mod fixture;
#[path = "../cli/clouds/mirror.rs"]
mod mirror;
mod offline;
mod record;
mod schema;
mod shapes;
mod stored;
mod transcript;
mod user;
mod waiting;
