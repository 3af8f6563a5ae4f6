//! k3s on STACKIT's servers. [`Stackit`] supplies them, with a network, a security group and an address
//! for the API.

mod add_ons;
mod balancer;
mod bill;
mod catalogue;
mod cloud;
mod estate;
mod firewall;
mod form;
mod foundations;
mod holdings;
mod labels;
mod nics;
mod objects;
mod order;
mod pairs;
mod project;
mod provider_id;
mod quota;
mod recipe;
mod servers;
mod settings;
mod slots;
mod supplier;
mod survey;
mod teardown;
mod validate;
mod view;

use std::sync::Arc;

use catalogue::Catalogue;
use keelyard_model::Result;
use keelyard_operations::{AccountFields, Subject};
pub use keelyard_provider_kit::Transport;
use keelyard_provider_kit::cache::Cache;
use keelyard_stackit_api::Client;
use project::Project;

#[derive(Default)]
pub struct Stackit {
    client: Client,
    catalogues: Cache<Catalogue>,
}

impl Stackit {
    /// Reaches the API in another way than over this computer's network.
    pub fn with_transport(transport: Arc<dyn Transport>) -> Self {
        Self { client: Client::with_transport(transport), catalogues: Cache::default() }
    }

    fn project(&self, fields: Option<&AccountFields>) -> Result<Project> {
        self.client.api(fields).map(Project)
    }

    fn project_of(&self, subject: &Subject) -> Result<Project> {
        self.project(subject.account.as_ref())
    }

    async fn catalogue(&self, project: &Project) -> Result<Arc<Catalogue>> {
        let account = &project.0.account;
        let key = format!("{} {} {:?}", account.project, account.region, account.endpoint);
        self.catalogues.of(key).get(Catalogue::read(project)).await
    }
}
