//! STACKIT's managed Kubernetes. Start at [`Ske`].

mod adopt;
mod catalogue;
mod cloud;
mod cluster;
mod edit;
mod estate;
mod form;
mod plan;
mod service;
mod settings;
mod steps;
mod tie;
mod validate;
mod version;
mod view;
mod wait;
mod wanted;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{ClusterSpec, Error, FormPage, Plan, ProviderInfo, Result, Secret, Step};
use keelyard_operations::{AccountFields, Cloud, Goal, Limits, Observed, Provider, StepContext, Subject};
use keelyard_provider_kit::Transport;
use keelyard_provider_kit::cache::Cache;
use keelyard_stackit_api::Client;
use keelyard_stackit_api::account::{self, Account};
use serde_json::Value;

use crate::catalogue::Catalogue;
use crate::estate::Estate;
use crate::service::Service;
use crate::steps::Work;

const ID: &str = "stackit-ske";

#[derive(Default)]
pub struct Ske {
    client: Client,
    catalogues: Cache<Catalogue>,
}

impl Ske {
    pub fn with_transport(transport: Arc<dyn Transport>) -> Self {
        Self { client: Client::with_transport(transport), catalogues: Cache::default() }
    }

    fn service(&self, account: Option<&AccountFields>) -> Result<Service> {
        self.client.api(account).map(Service::new)
    }

    async fn catalogue(&self, service: &Service) -> Result<Arc<Catalogue>> {
        let Account { endpoint, region, .. } = service.account();
        self.catalogues.of(format!("{endpoint:?} {region}")).get(service.catalogue()).await
    }
}

#[async_trait]
impl Provider for Ske {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: ID.into(),
            title: "STACKIT Kubernetes Engine".into(),
            summary: "A managed cluster in your STACKIT project. STACKIT runs the control plane.".into(),
            caveats: vec![
                "STACKIT bills it, but its API gives no prices.".into(),
                "Its name can have 11 characters at most.".into(),
            ],
            account_fields: account::fields(),
            for_trying_out: false,
            high_availability: true,
            upgrades: true,
            stops: true,
            is_cloud: true,
            is_managed: true,
            ..ProviderInfo::default()
        }
    }

    /// A throttled write is repeated by its step, which looks again first.
    fn limits(&self) -> Limits {
        Limits { attempts: 5, retry_delay: Duration::from_secs(2), ..Limits::default() }
    }

    async fn check_account(&self, account: &AccountFields) -> Result<()> {
        self.service(Some(account))?.clusters().await.map(drop)
    }

    fn cloud(&self) -> Option<&dyn Cloud> {
        Some(self)
    }

    async fn form(&self, draft: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        if account.is_none() {
            return Ok(form::pages(draft, &Catalogue::default()));
        }
        Ok(form::pages(draft, &*self.catalogue(&self.service(account)?).await?))
    }

    async fn validate(&self, spec: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<Error>> {
        if account.is_none() {
            let missing = Error::invalid("SKE needs an account.", "Add one, and name it here.").at("account");
            return Ok([vec![missing], validate::faults(spec, None, None)].concat());
        }
        let service = self.service(account)?;
        let catalogue = self.catalogue(&service).await?;
        let faults = validate::faults(spec, None, Some(&catalogue));
        if faults.is_empty() {
            return Ok(faults);
        }
        // A cluster may keep what is no longer offered. Which one is meant, only the plan knows, and it
        // checks again; a renamed one is among those that Keelyard made.
        let name = settings::cluster_name(spec).unwrap_or_default();
        let clusters = service.clusters().await?;
        let likely = clusters.iter().filter(|found| found.name == name || found.made_as().is_some());
        let mut verdicts = likely.map(|found| (found, validate::faults(spec, Some(found), Some(&catalogue))));
        let fitting = verdicts.find(|(found, faults)| found.name == name || faults.is_empty());
        Ok(fitting.map_or(faults, |(_, faults)| faults))
    }

    async fn observe(&self, subject: &Subject) -> Result<Observed> {
        let service = self.service(subject.account.as_ref())?;
        let estate = Estate::read(&service, subject).await?;
        // Only an apply needs it, so its failure must not hold up a destroy.
        let catalogue = self.catalogue(&service).await;
        estate.observed(service.account(), catalogue)
    }

    fn plan(&self, subject: &Subject, goal: &Goal, observed: &Observed) -> Result<Plan> {
        plan::towards(goal, subject, observed)
    }

    fn check_step(&self, step: &Step, _output: Option<&Value>) -> Result<()> {
        <steps::Task as serde::Deserialize>::deserialize(&step.input).map(drop).map_err(Error::internal)
    }

    async fn run_step(&self, step: &Step, context: &dyn StepContext) -> Result<Value> {
        let service = self.service(context.subject().account.as_ref())?;
        Work { service, context }.run(step).await.map(|()| Value::Null)
    }

    async fn undo_step(&self, step: &Step, context: &dyn StepContext) -> Result<()> {
        let service = self.service(context.subject().account.as_ref())?;
        Work { service, context }.undo(step).await
    }

    async fn renew_kubeconfig(&self, subject: &Subject) -> Result<Option<Secret>> {
        let service = self.service(subject.account.as_ref())?;
        let cluster = Estate::read(&service, subject).await?.into_ours()?;
        service.kubeconfig(&cluster).await.map(Some)
    }
}
