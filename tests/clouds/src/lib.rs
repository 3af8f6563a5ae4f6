//! Stateful stand-ins for cloud APIs, written from the vendors' specifications.
//!
//! They share no types or code with the product, and panic with a clear message when a test misuses them.

pub mod alibaba;
pub mod harvester;
pub mod hetzner;
mod kit;
mod labs;
mod machines;
mod planes;
pub mod ske;
pub mod stackit;
pub mod threefold;
mod topology;

pub use alibaba::AlibabaLab;
pub use harvester::HarvesterLab;
pub use hetzner::HetznerLab;
pub use kit::{Api, Exchange, LogEntry, Resource, Served, Simulator};
pub use labs::{Front, MachineLab};
pub use planes::{Kubeconfig, NodePlan, PlanePlan, Planes};
pub use ske::SkeLab;
pub use stackit::StackitLab;
pub use threefold::ThreeFoldLab;
pub use topology::{
    Architecture, BalancerPlan, GridBoot, InboundRule, Metal, NetworkPlan, Power, Protocol, Route,
    ServerPlan, Service, Topology,
};
