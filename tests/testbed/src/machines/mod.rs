//! Machines with a real sshd on a private network. Start at [`Network`].
//!
//! What runs on the switch and on the machines is in `python/`.

mod agent;
mod balancer;
mod card;
mod cloud;
mod machine;
mod network;
mod switch;

pub use agent::SshAgent;
pub use balancer::Balancer;
pub use cloud::{AllowRule, CloudBalancer, CloudMachine, CloudMachineOptions, CloudNetwork, Wiring};
pub use machine::{Architecture, Machine, MachineOptions};
pub use network::Network;
