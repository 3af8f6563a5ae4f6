//! A node's operating system: what it accepts, and what it makes of it.

mod admission;
mod challenge;
mod commands;
mod deployment;
mod engine;
mod go;
mod host;
mod provision;
mod validity;

pub use challenge::deployment_challenge;
pub use deployment::{Data, Deployment, Machine, Network, Peer, Workload};
pub use engine::Surroundings;
pub use go::Cidr;
pub use host::{Capacity, Host, Hosted};

pub const GIB: u64 = 1 << 30;
const MIB: u64 = 1 << 20;

/// A node's errors are plain text.
pub type Result<T = ()> = std::result::Result<T, String>;

pub fn ensure(holds: bool, message: impl Into<String>) -> Result {
    if holds { Ok(()) } else { Err(message.into()) }
}
