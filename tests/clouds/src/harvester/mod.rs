//! Harvester: a real kube-apiserver with its CRDs, and a small controller in place of all of its own.
//!
//! Written from Harvester's and KubeVirt's source, and never compared with a running Harvester.
//! Everything here blocks.

mod balancers;
mod claims;
mod controls;
mod follow;
mod garbage;
mod host;
mod install;
mod instances;
mod kind;
mod lab;
mod options;
mod plans;
mod pools;
mod rancher;
mod seed;
mod space;
mod strangers;
mod tokens;
mod vms;
mod webhooks;
mod wire;

pub use host::Host;
pub use lab::HarvesterLab;
pub use options::{Delays, Options, Trouble, User};
pub use rancher::{Rancher, seed_cloud_credentials};

pub use crate::Resource;
