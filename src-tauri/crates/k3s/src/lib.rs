//! From reachable machines to a k3s cluster, over SSH. [`K3s`] makes a provider of a [`Supplier`].

mod address;
mod admin;
mod cluster;
mod config;
mod kube;
mod links;
mod marks;
mod nodes;
mod plan;
mod probe;
mod provider;
mod record;
mod releases;
mod remote;
mod report;
mod settings;
mod snapshots;
mod state;
mod steps;
mod supplier;
mod task;
mod validate;
mod version;
mod wait;

pub use links::{Shell, Web};
pub use provider::K3s;
pub use supplier::{Holdings, Host, Slot, Supplier, Terms};
