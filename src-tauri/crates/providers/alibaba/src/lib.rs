//! Alibaba Cloud's managed Kubernetes, ACK. Start at [`Alibaba`].

mod account;
mod adoption;
mod api;
mod belongings;
mod cloud;
mod estate;
mod form;
mod foundations;
mod objects;
mod offer;
mod plan;
mod profiles;
mod readiness;
mod reading;
mod record;
mod settings;
pub mod signing;
mod steps;
mod survey;
mod validate;
mod view;

use std::sync::Arc;

use api::{Api, Client};
use async_trait::async_trait;
use estate::{Estate, gone, own_and_others};
use keelyard_model::{
    ClusterSpec, Error, ErrorCode, Field, FormPage, Plan, ProviderInfo, Result, Secret, Step,
};
use keelyard_operations::{AccountFields, Cloud, Goal, Limits, Observed, Provider, StepContext, Subject};
use keelyard_provider_kit::cache::Cache;
use keelyard_provider_kit::{Https, Transport};
use objects::Cluster;
use offer::{Offer, fits};
use plan::Situation;
pub use profiles::{account_in_environment, accounts_in_cli_config};
use record::Record;
use serde::Deserialize;
use serde_json::Value;
use steps::Work;

const ID: &str = "alibaba";

pub struct Alibaba {
    client: Client,
    offers: Cache<Offer>,
}

impl Default for Alibaba {
    fn default() -> Self {
        Self::with_transport(Arc::new(Https::new("Alibaba Cloud")))
    }
}

impl Alibaba {
    pub fn with_transport(transport: Arc<dyn Transport>) -> Self {
        Self { client: Client::new(transport), offers: Cache::default() }
    }

    /// The cluster stays in its region, even if its account is given another.
    async fn open(&self, subject: &Subject) -> Result<(Api, Record)> {
        let record = Record::load(subject).await?;
        Ok((self.client.api(subject.account.as_ref())?.in_region(&record.region), record))
    }

    async fn offer(&self, api: &Api, zone: Option<&str>) -> Result<Arc<Offer>> {
        let key = format!("{}/{}/{}", api.identity, api.region, zone.unwrap_or_default());
        self.offers.of(key).get(Offer::read(api, zone)).await
    }
}

#[async_trait]
impl Provider for Alibaba {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: ID.into(),
            title: "Alibaba Cloud ACK".into(),
            summary: "Managed Kubernetes in your Alibaba Cloud account, in a VPC of its own.".into(),
            caveats: vec![
                "Alibaba Cloud bills the workers, a NAT gateway and a load balancer. Prices are not available here.".into(),
                "ACK must be activated, and have its service roles.".into(),
            ],
            account_fields: account::fields(),
            high_availability: true,
            upgrades: true,
            is_cloud: true,
            is_managed: true,
            ..ProviderInfo::default()
        }
    }

    /// `Record::edit` counts on this.
    fn limits(&self) -> Limits {
        Limits { parallel_steps: 1, ..Limits::default() }
    }

    async fn check_account(&self, account: &AccountFields) -> Result<()> {
        self.client.api(Some(account))?.owner().await.map(drop)
    }

    fn cloud(&self) -> Option<&dyn Cloud> {
        Some(self)
    }

    async fn form(&self, draft: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        if account.is_none() {
            return Ok(form::pages(&Offer::default()));
        }
        Ok(form::pages(&*self.offer(&self.client.api(account)?, draft.location.as_deref()).await?))
    }

    async fn spec_fields(&self) -> Result<Vec<Field>> {
        let fields = form::pages(&Offer::default()).into_iter().flat_map(|page| page.fields);
        Ok(fields.chain([form::cluster_id()]).collect())
    }

    async fn validate(&self, spec: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<Error>> {
        let mut faults = settings::faults(spec);
        if account.is_none() {
            faults.push(
                Error::invalid("The spec names no account.", "Add an Alibaba Cloud account, and name it.")
                    .at("account"),
            );
            return Ok(faults);
        }
        let api = self.client.api(account)?;
        let (exists, lack) = tokio::join!(validate::seems_to_exist(&api, spec), readiness::lack(&api));
        if exists == Ok(true) {
            return Ok(faults);
        }
        // An account that lacks something may refuse the other calls too.
        if let Some(lack) = lack? {
            faults.push(lack);
            return Ok(faults);
        }
        exists?;
        let offer = self.offer(&api, spec.location.as_deref()).await?;
        let mut more = validate::of_new_cluster(spec, &offer);
        more.retain(|fault| !faults.contains(fault));
        Ok([faults, more].concat())
    }

    async fn observe(&self, subject: &Subject) -> Result<Observed> {
        let ((api, record), spec) = (self.open(subject).await?, &subject.spec);
        let (estate, offer) = tokio::join!(
            Estate::read(&api, &subject.id, &spec.name, record),
            self.offer(&api, spec.location.as_deref()),
        );
        let estate = estate?;
        let upgrades = match estate.cluster().zip(spec.version.as_ref()) {
            Some((cluster, wanted)) if !fits(&cluster.current_version, wanted) => {
                upgrades(&api, cluster).await
            }
            _ => Ok(Vec::new()),
        };
        Ok(Observed {
            resources: estate.resources(),
            stopped: estate.cluster().is_some_and(|cluster| cluster.state == "stopped"),
            actions: plan::actions(&estate),
            facts: estate.facts(),
            detail: serde_json::to_value(Situation {
                estate,
                offer: offer.map(Arc::unwrap_or_clone),
                upgrades,
            })
            .map_err(Error::internal)?,
            ..Observed::default()
        })
    }

    fn plan(&self, subject: &Subject, goal: &Goal, observed: &Observed) -> Result<Plan> {
        plan::towards(
            goal,
            &subject.spec,
            &Situation::deserialize(&observed.detail).map_err(Error::internal)?,
        )
    }

    fn check_step(&self, step: &Step, _output: Option<&Value>) -> Result<()> {
        plan::orders::Job::deserialize(&step.input).map(drop).map_err(Error::internal)
    }

    async fn run_step(&self, step: &Step, context: &dyn StepContext) -> Result<Value> {
        let work = Work { api: self.open(context.subject()).await?.0, context };
        work.run(Deserialize::deserialize(&step.input).map_err(Error::internal)?).await.map(|()| Value::Null)
    }

    async fn undo_step(&self, step: &Step, context: &dyn StepContext) -> Result<()> {
        let work = Work { api: self.open(context.subject()).await?.0, context };
        work.undo(Deserialize::deserialize(&step.input).map_err(Error::internal)?).await
    }

    async fn renew_kubeconfig(&self, subject: &Subject) -> Result<Option<Secret>> {
        let (api, record) = self.open(subject).await?;
        let cluster =
            own_and_others(&api, &subject.id, &record).await?.0.into_iter().next().ok_or_else(gone)?;
        // Until then a retry may delete the cluster as one that was never used.
        if !record.is_adopted && !record.is_ready {
            return Err(Error::new(
                ErrorCode::Unavailable,
                "The creation of this cluster has not finished.",
                "Wait for it, or retry it if it has stopped.",
            ));
        }
        if cluster.is_being_created() {
            return Err(Error::conflict("ACK is still creating this cluster.", "Wait for it to run."));
        }
        api.kubeconfig(&cluster).await.map(Some)
    }
}

async fn upgrades(api: &Api, cluster: &Cluster) -> Result<Vec<String>> {
    let mut versions = api.version(&cluster.current_version).await?.upgradable_versions;
    let next = &cluster.next_version;
    if !next.is_empty() && !versions.contains(next) {
        versions.push(next.clone());
    }
    Ok(versions)
}
