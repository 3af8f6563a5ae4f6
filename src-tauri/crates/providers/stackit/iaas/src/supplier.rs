//! What the k3s crate asks of STACKIT.

use std::time::Duration;

use async_trait::async_trait;
use keelyard_k3s::{AddOn, Holdings, Host, Keyring, Slot, Supplier, Terms, Turn};
use keelyard_model::{ClusterSpec, Error, ErrorCode, FormPage, ProviderInfo, Resource, Result};
use keelyard_operations::{AccountFields, Cloud, Limits, StepContext, Subject};
use keelyard_ssh::Route;
use keelyard_stackit_api::{Service, account};
use serde_json::{Value, json};

use crate::estate::{self, Estate};
use crate::foundations::{self, Foundations};
use crate::objects::Kind;
use crate::recipe::Recipe;
use crate::servers::Acquisition;
use crate::settings::{self, ApiAccess};
use crate::slots::{self, Surroundings};
use crate::{Stackit, add_ons, balancer, form, provider_id, quota, teardown, validate};

#[async_trait]
impl Supplier for Stackit {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "stackit".into(),
            title: "STACKIT servers".into(),
            summary: "k3s on new servers in your STACKIT project.".into(),
            caveats: vec!["STACKIT bills you until you destroy the cluster. Its API gives no prices.".into()],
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
                             apply: that needs only STACKIT's API.",
            supplies_api_address: true,
            settling_time: Duration::from_secs(30),
            boot_time: Duration::from_secs(420),
            limits: Limits { parallel_steps: 8, ..Limits::default() },
            ..Terms::default()
        }
    }

    async fn check_account(&self, fields: &AccountFields) -> Result<()> {
        let api = self.project(Some(fields))?.0;
        let quotas = api.get::<Value>(Service::Iaas, "read the project in that region", "~/quotas").await;
        quotas.map(drop).map_err(|error| match error.code {
            _ if error.field.is_some() => error,
            ErrorCode::Unauthorized => error.at(account::KEY),
            ErrorCode::Forbidden => error.at(account::PROJECT),
            ErrorCode::NotFound | ErrorCode::Invalid => {
                Error { action: "Check the project's id and the region.".into(), ..error }
            }
            _ => error,
        })
    }

    fn cloud(&self) -> Option<&dyn Cloud> {
        Some(self)
    }

    async fn form(&self, _: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        let catalogue = match account {
            Some(_) => Some(self.catalogue(&self.project(account)?).await?),
            None => None,
        };
        Ok(form::pages(catalogue.as_deref()))
    }

    async fn validate(&self, spec: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<Error>> {
        let project = self.project(account)?;
        validate::faults(&project, spec, &*self.catalogue(&project).await?).await
    }

    fn wanted(&self, spec: &ClusterSpec, held: &Holdings) -> Result<Vec<Slot>> {
        slots::wanted(spec, held)
    }

    fn check_room(&self, spec: &ClusterSpec, held: &Holdings, turns: &[Turn]) -> Result<()> {
        quota::check(spec, held, turns)
    }

    async fn list(&self, subject: &Subject) -> Result<Holdings> {
        Ok(Estate::read(&self.project_of(subject)?, subject).await?.holdings(&subject.spec))
    }

    async fn find(&self, subject: &Subject, name: &str) -> Result<Vec<Host>> {
        let machines = estate::machines_named(&self.project_of(subject)?, subject, name).await?;
        Ok(machines.iter().map(|(slot, server)| estate::host(slot, server)).collect())
    }

    async fn surroundings(&self, subject: &Subject) -> Result<Value> {
        let project = self.project_of(subject)?;
        let catalogue = self.catalogue(&project).await?;
        Ok(json!(Surroundings::read(&project, &subject.spec, &catalogue).await?))
    }

    async fn acquire(&self, slot: &Slot, context: &dyn StepContext) -> Result<()> {
        Acquisition { stackit: self, project: &self.project_of(context.subject())?, slot, context }
            .run()
            .await
    }

    async fn release(&self, name: &str, context: &dyn StepContext) -> Result<()> {
        teardown::release(&self.project_of(context.subject())?, name, context).await
    }

    async fn route(&self, subject: &Subject, host: &Host, held: &Holdings) -> Result<Route> {
        Keyring(subject).route(host, held).await
    }

    fn is_private(&self, spec: &ClusterSpec, slot: &Slot) -> bool {
        Recipe::for_slot(spec, slot).is_some_and(|(_, recipe)| !recipe.is_public)
    }

    fn provider_id(&self, host: &Host) -> Option<String> {
        Some(provider_id::provider_id(&host.id))
    }

    fn machine_id(&self, provider_id: &str) -> Option<String> {
        provider_id::server_id(provider_id)
    }

    fn has_cloud_controller(&self, spec: &ClusterSpec) -> bool {
        settings::cloud_controller(spec) == Ok(true)
    }

    fn add_ons(&self, subject: &Subject, held: &Holdings) -> Result<Vec<AddOn>> {
        add_ons::all(subject, held)
    }

    fn notes(&self, spec: &ClusterSpec) -> Vec<String> {
        let keeps_disks =
            spec.pools.iter().any(|pool| Recipe::of(spec, pool).is_ok_and(|recipe| recipe.keeps_disk));
        let notes = [
            (
                settings::allowed_ranges(spec) == Ok(None),
                "Anyone can reach SSH and the Kubernetes API, which ask for a key.",
            ),
            (
                settings::api_access(spec) == Ok(ApiAccess::Balancer),
                "The API's load balancer is made with the first control-plane machine, and can take several minutes.",
            ),
            (keeps_disks, "Boot volumes that are kept stay billed after their machines have gone."),
            (
                self.has_cloud_controller(spec) || settings::csi(spec) == Ok(true),
                "The cluster holds your service account's key in the Secret kube-system/stackit-cloud. Whoever can \
                 read that can do all that the service account can.",
            ),
        ];
        notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
    }

    fn foundations(&self, spec: &ClusterSpec) -> Vec<String> {
        foundations::kinds(spec).iter().map(|kind| kind.noun().into()).collect()
    }

    async fn acquire_foundation(&self, kind: &str, context: &dyn StepContext) -> Result<()> {
        let (project, subject) = (&self.project_of(context.subject())?, context.subject());
        match foundations::KINDS.into_iter().find(|known| known.noun() == kind) {
            Some(kind) => Foundations { project, subject }.acquire(kind).await,
            None if kind == Kind::Balancer.noun() => balancer::acquire(project, context).await,
            None => Err(Error::internal(format!("STACKIT has no {kind}"))),
        }
    }

    async fn release_other(&self, resource: &Resource, context: &dyn StepContext) -> Result<()> {
        teardown::delete_other(&self.project_of(context.subject())?, context.subject(), resource).await
    }
}
