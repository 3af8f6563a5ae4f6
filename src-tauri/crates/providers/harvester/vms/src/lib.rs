//! k3s on Harvester's virtual machines. [`Harvester`] supplies them, with an address for the API and a
//! scoped credential for the cluster's controllers.

mod add_ons;
mod balancer;
mod catalogue;
mod cloud;
mod credential;
mod disks;
mod estate;
mod form;
mod kube_vip;
mod labels;
mod machines;
mod order;
mod recipe;
mod settings;
mod site;
mod slots;
mod supplier;
mod survey;
mod teardown;
mod validate;
mod view;
mod vm;

use std::sync::Arc;
use std::time::Duration;

pub use keelyard_harvester_api::Link;
use keelyard_harvester_api::{Client, Credentials};

/// The longest pause between two looks at something that Harvester is making or deleting.
const INTERVAL: Duration = Duration::from_secs(3);

pub struct Harvester {
    client: Client,
    credentials: Credentials,
}

impl Default for Harvester {
    fn default() -> Self {
        Self::with_client(Client::default())
    }
}

impl Harvester {
    /// Reaches the API in another way than over this computer's network.
    pub fn with_link(link: Arc<dyn Link>) -> Self {
        Self::with_client(Client::with_link(link))
    }

    fn with_client(client: Client) -> Self {
        Self { credentials: Credentials::new(client.clone()), client }
    }
}
