//! STACKIT Kubernetes Engine: one project in one region, with service enablement and the token service.

mod catalogue;
mod cluster;
mod controls;
mod error;
mod lab;
mod options;
mod project;
mod routes;
mod rules;
mod shape;
mod simulator;
mod status;

pub use lab::SkeLab;
pub use options::{Delays, Options};
pub use simulator::{Simulator, State};

pub use crate::Resource;
