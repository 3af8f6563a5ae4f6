//! Drives the real window through WebKitWebDriver, with a real keychain and real API servers.
//!
//! Launches are slow, so each test is one long sitting. With `KEELYARD_SCREENSHOTS` set to a folder,
//! each screen is saved there, small and wide, light and dark.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod accounts;
mod attention;
mod audit;
mod connecting;
mod desktop;
mod first_run;
mod fleet;
mod guests;
mod harvester;
mod hetzner;
mod history;
mod installed;
mod keyboard;
mod machines;
mod managed;
mod objects;
mod operations;
mod pods;
mod resources;
mod signing_in;
mod stackit;
mod support;
mod threefold;
mod vault;
