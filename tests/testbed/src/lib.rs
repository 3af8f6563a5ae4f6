//! Real control planes, machines with a real sshd, a real keychain and a real display for tests.
//!
//! Everything here blocks, panics with a clear message when it fails, listens on loopback or a private network
//! only, and ends with the test process. It shares no code with the product, so a bug there cannot hide here.

mod control_plane;
mod display;
mod keychain;
mod kubeconfig;
mod kubelet;
mod machines;
mod net;
mod pki;
mod process;
mod secrets;
mod specs;
mod tools;
mod wait;

pub use control_plane::ControlPlane;
pub use display::Display;
pub use keychain::Keychain;
pub use kubeconfig::kubeconfig_text;
pub use kubelet::Kubelet;
pub use machines::{
    AllowRule, Architecture, Balancer, CloudBalancer, CloudMachine, CloudMachineOptions, CloudNetwork,
    Machine, MachineOptions, Network, SshAgent, Wiring,
};
pub use net::{Port, Relay, SilentServer};
pub use pki::{Authority, unrelated_ca_pem};
pub use process::{Daemon, Scratch};
pub use secrets::assert_no_secret_in;
pub use specs::{find_specification, skip, specification};
pub use tools::{find_tools, kubectl, tools};
pub use wait::eventually;
