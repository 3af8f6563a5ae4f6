//! STACKIT: one project, with its token service, IaaS API and load balancers.

mod balancers;
mod bodies;
mod catalogue;
mod controls;
mod error;
mod groups;
mod identity;
mod keys;
mod lab;
mod listing;
mod networks;
mod nics;
mod options;
mod plans;
mod project;
mod quotas;
mod routes;
mod seed;
mod server_orders;
mod servers;
mod shape;
mod simulator;
mod volumes;

pub use crate::Resource;
pub use crate::hetzner::sample_public_key;
pub use catalogue::UBUNTU_IMAGE;
use http::Response;
pub use identity::Identity;
pub use keys::ServiceKey;
pub use lab::StackitLab;
pub use options::{Delays, Options, Quotas};
use serde_json::Value;
pub use simulator::{Simulator, State};

pub const PROJECT_ID: &str = "3b9d7a52-1c4e-4f68-9a07-5e2d8c6b4f10";
pub const REGION: &str = "eu01";

fn random_uuid() -> String {
    uuid::Uuid::new_v4().to_string()
}

fn json_response(status: u16, body: Value) -> Response<Vec<u8>> {
    let head = Response::builder().status(status).header("x-trace-id", random_uuid().replace('-', ""));
    crate::kit::json_response(head, body)
}
