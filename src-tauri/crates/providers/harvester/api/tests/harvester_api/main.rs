//! The client, accounts and scoped credentials, on a real API server with Harvester's roles.
#![allow(clippy::unwrap_used)]

mod accounts;
mod addresses;
mod client;
mod issuing;
mod rancher;
mod refusals;
mod support;
