//! What any cloud rents out: machines that boot from user data, private networks, firewalls and balancers.

mod appliance;
mod balancer;
mod firewall;
mod machine;
mod network;

pub use balancer::CloudBalancer;
pub use firewall::AllowRule;
pub use machine::{CloudMachine, CloudMachineOptions};
pub use network::{CloudNetwork, Wiring};
