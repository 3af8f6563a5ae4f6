//! Alibaba Cloud: one account, with ACK and what it needs of ECS, VPC, STS and ROS.

mod catalogue;
mod cloud;
mod cluster_orders;
mod clusters;
mod controls;
mod deleting;
mod error;
mod gate;
mod input;
mod inventory;
mod key_pairs;
mod keys;
mod lab;
mod networks;
mod options;
mod parts;
mod pool_orders;
mod pools;
mod routes;
mod seed;
mod service;
mod signature;
mod simulator;
mod tasks;
mod versions;
mod work;

pub use catalogue::{OTHER_REGION, REGION};
pub use keys::{Credentials, EXTERNAL_ID, ROLE_ARN};
pub use lab::AlibabaLab;
pub use options::{Delays, Options};
pub use seed::Seed;
pub use signature::Signable;
pub use simulator::{Logged, Simulator, State};
pub use versions::VERSIONS;

pub use crate::Resource;
