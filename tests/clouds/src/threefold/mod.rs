//! The ThreeFold Grid: its chain, relay, nodes, grid proxy, KYC service and hub.

mod catalogue;
pub mod chain;
mod connection;
mod controls;
mod faults;
mod grid;
mod lab;
mod mesh;
mod options;
mod peer;
mod plans;
mod proxy;
mod relay;
pub mod rmb;
mod served;
mod simulator;
mod strangers;
mod web;
mod zos;

pub use catalogue::{FLIST_MD5, FLIST_PATH, MNEMONIC, SEED_HEX, node};
pub use chain::KeyType;
pub use connection::{Connection, RelayFailure};
pub use controls::{Deployed, Resource};
pub use faults::{Kyc, Spoil};
pub use lab::ThreeFoldLab;
pub use options::{Delays, Options};
pub use peer::NodeCall;
pub use plans::Machine;
pub use served::ServedGrid;
pub use simulator::Simulator;
pub use strangers::{Layout, SEEDED_TOKEN, Seeded};
pub use zos::deployment_challenge;
