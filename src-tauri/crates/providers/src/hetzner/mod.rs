//! Hetzner Cloud: it supplies servers, a private network, a firewall and an address for the API.

mod account;
mod add_ons;
mod api;
mod balancer;
mod bill;
mod catalogue;
mod cloud;
mod estate;
mod firewall;
mod form;
mod foundations;
mod labels;
mod network;
mod objects;
mod placement;
mod prices;
mod servers;
mod settings;
mod slots;
mod survey;
mod teardown;
mod tools;
mod validate;
mod view;

use std::sync::Arc;
use std::time::Duration;

use account::Account;
pub use account::accounts_in_cli_config;
use api::{Api, Project};
use async_trait::async_trait;
use estate::Estate;
use foundations::Foundations;
use keelyard_k3s::{AddOn, Holdings, Host, Keyring, Slot, Supplier, Terms};
use keelyard_model::{ClusterSpec, Error, ErrorCode, FormPage, ProviderInfo, Resource, Result};
use keelyard_operations::{AccountFields, Cloud, Limits, StepContext, Subject};
use keelyard_provider_kit::Https;
pub use keelyard_provider_kit::Transport;
use keelyard_provider_kit::cache::Keyed;
use keelyard_ssh::Route;
use objects::Kind;
use serde_json::{Value, json};
use settings::ApiAccess;
use sha2::{Digest, Sha256};

pub struct Hetzner {
    transport: Arc<dyn Transport>,
    /// By a hash of the endpoint and the token.
    projects: Keyed<Project>,
}

impl Default for Hetzner {
    fn default() -> Self {
        Self::with_transport(Arc::new(Https::new("Hetzner")))
    }
}

impl Hetzner {
    /// Reaches the API in another way than over this computer's network.
    pub fn with_transport(transport: Arc<dyn Transport>) -> Self {
        Self { transport, projects: Keyed::default() }
    }

    fn api(&self, fields: Option<&AccountFields>) -> Result<Api> {
        let account = Account::of(fields)?;
        let key =
            Sha256::new().chain_update(&account.endpoint).chain_update(account.token.expose()).finalize();
        Ok(Api { transport: self.transport.clone(), project: self.projects.of(key), account })
    }

    fn api_of(&self, subject: &Subject) -> Result<Api> {
        self.api(subject.account.as_ref())
    }
}

#[async_trait]
impl Supplier for Hetzner {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "hetzner".into(),
            title: "Hetzner Cloud".into(),
            summary: "k3s on new servers in your Hetzner project, with the price up front.".into(),
            caveats: vec![
                "Hetzner bills you until you destroy the cluster, even for servers that are off.".into(),
            ],
            account_fields: account::fields(),
            ..ProviderInfo::default()
        }
    }

    fn terms(&self) -> Terms {
        Terms {
            settings: &settings::KEYS,
            counts_machines: true,
            boots_from_user_data: true,
            if_unreachable: "If this computer's public address has changed, put it in settings.allowedRanges and \
                             apply: that needs only Hetzner's API.",
            supplies_api_address: true,
            settling_time: Duration::from_secs(30),
            boot_time: Duration::from_secs(300),
            limits: Limits { parallel_steps: 10, ..Limits::default() },
            ..Terms::default()
        }
    }

    async fn check_account(&self, fields: &AccountFields) -> Result<()> {
        let keys = self.api(Some(fields))?.labelled(Kind::SshKey, &[(labels::ROLE, labels::API)]).await;
        keys.map(drop).map_err(|error| match error.code {
            ErrorCode::Unauthorized => error.at(account::TOKEN),
            _ => error,
        })
    }

    fn cloud(&self) -> Option<&dyn Cloud> {
        Some(self)
    }

    async fn form(&self, draft: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        let catalogue = match account {
            Some(_) => Some(self.api(account)?.catalogue().await?),
            None => None,
        };
        Ok(form::pages(draft, catalogue.as_deref()))
    }

    async fn validate(&self, spec: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<Error>> {
        validate::faults(&self.api(account)?, spec).await
    }

    fn wanted(&self, spec: &ClusterSpec, held: &Holdings) -> Result<Vec<Slot>> {
        slots::wanted(spec, held)
    }

    async fn list(&self, subject: &Subject) -> Result<Holdings> {
        Ok(Estate::read(&self.api_of(subject)?, subject).await?.holdings(subject))
    }

    async fn find(&self, subject: &Subject, name: &str) -> Result<Vec<Host>> {
        let machines = estate::machines_named(&self.api_of(subject)?, subject, name).await?;
        Ok(machines.iter().map(|(slot, server)| estate::host(slot, server, None)).collect())
    }

    async fn surroundings(&self, subject: &Subject) -> Result<Value> {
        Ok(json!(slots::surroundings(&self.api_of(subject)?, &subject.spec).await?))
    }

    async fn acquire(&self, slot: &Slot, context: &dyn StepContext) -> Result<()> {
        servers::acquire(&self.api_of(context.subject())?, slot, context).await
    }

    async fn release(&self, name: &str, context: &dyn StepContext) -> Result<()> {
        let (api, subject) = (self.api_of(context.subject())?, context.subject());
        teardown::delete_machine(&api, subject, name).await?;
        placement::delete_empty_groups(&api, subject).await
    }

    async fn route(&self, subject: &Subject, host: &Host, held: &Holdings) -> Result<Route> {
        Keyring(subject).route(host, held).await
    }

    fn is_private(&self, spec: &ClusterSpec, slot: &Slot) -> bool {
        spec.pools
            .iter()
            .any(|pool| pool.name == slot.pool && settings::has_public_address(pool) == Ok(false))
    }

    fn has_cloud_controller(&self, spec: &ClusterSpec) -> bool {
        settings::cloud_controller(spec) == Ok(true)
    }

    fn add_ons(&self, subject: &Subject, held: &Holdings) -> Result<Vec<AddOn>> {
        add_ons::all(subject, held)
    }

    fn notes(&self, spec: &ClusterSpec) -> Vec<String> {
        let is_restricted = matches!(settings::allowed_ranges(spec), Ok(Some(_)));
        let has_balancer = settings::api_access(spec) == Ok(ApiAccess::Balancer);
        let access = match (is_restricted, has_balancer) {
            (true, true) => Some(
                "Hetzner's load balancer ignores the allowed addresses, so anyone can reach the Kubernetes API \
                 through it. The API still asks for a credential.",
            ),
            (true, false) => None,
            (false, true) => Some(
                "Anyone can reach SSH and the Kubernetes API, which ask for a key. Allowed addresses would limit \
                 SSH, but Hetzner's load balancer ignores them.",
            ),
            (false, false) => Some("Anyone can reach SSH and the Kubernetes API, which ask for a key."),
        };
        let token = "The cluster holds your token in the Secret kube-system/hcloud. Whoever can read that controls \
                     the whole Hetzner project.";
        let holds_token = self.has_cloud_controller(spec) || settings::csi(spec) == Ok(true);
        access.into_iter().chain(holds_token.then_some(token)).map(Into::into).collect()
    }

    fn foundations(&self, spec: &ClusterSpec) -> Vec<String> {
        foundations::kinds(spec).iter().map(|kind| kind.noun().into()).collect()
    }

    async fn acquire_foundation(&self, kind: &str, context: &dyn StepContext) -> Result<()> {
        let (api, subject) = (&self.api_of(context.subject())?, context.subject());
        let known = Kind::ALL.into_iter().find(|known| known.noun() == kind);
        Foundations { api, subject }
            .acquire(known.ok_or_else(|| Error::internal(format!("Hetzner has no {kind}")))?)
            .await
    }

    async fn release_other(&self, resource: &Resource, context: &dyn StepContext) -> Result<()> {
        teardown::delete_other(&self.api_of(context.subject())?, resource, context).await
    }
}
