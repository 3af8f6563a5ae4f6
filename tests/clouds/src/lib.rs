//! Stateful stand-ins for cloud APIs, written from the vendors' specifications.
//!
//! They share no types or code with the product, and panic with a clear message when a test misuses them.

pub mod alibaba;
mod exchange;
pub mod harvester;
pub mod hetzner;
mod lab;
mod machines;
mod planes;
mod serve;
pub mod ske;
pub mod stackit;
pub mod threefold;
mod topology;

pub use alibaba::AlibabaLab;
pub use exchange::Exchange;
pub use harvester::HarvesterLab;
pub use lab::HetznerLab;
pub use planes::{Kubeconfig, NodePlan, PlanePlan, Planes};
pub use serve::Served;
pub use ske::SkeLab;
pub use stackit::StackitLab;
pub use threefold::ThreeFoldLab;
pub use topology::{
    Architecture, BalancerPlan, GridBoot, InboundRule, Metal, NetworkPlan, Power, Protocol, Route,
    ServerPlan, Service, Topology,
};
