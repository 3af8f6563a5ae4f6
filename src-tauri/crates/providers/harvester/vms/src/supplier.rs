//! What the k3s crate asks of Harvester.

use std::time::Duration;

use async_trait::async_trait;
use keelyard_harvester_api::{account_fields, guest_terms};
use keelyard_k3s::{AddOn, Chore, Holdings, Host, Keyring, Slot, Supplier, SupplierAction, Terms};
use keelyard_model::{ClusterSpec, Error, ErrorCode, FormPage, ProviderInfo, Resource, Result};
use keelyard_operations::{AccountFields, Cloud, Limits, StepContext, Subject};
use keelyard_ssh::Route;
use serde_json::Value;

use crate::catalogue::Catalogue;
use crate::estate::{Detail, Estate};
use crate::site::{self, Site};
use crate::vm::Vm;
use crate::{Harvester, add_ons, balancer, credential, form, machines, settings, slots, teardown, validate};

#[async_trait]
impl Supplier for Harvester {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "harvester".into(),
            title: "Harvester".into(),
            summary: "k3s on new virtual machines in your Harvester.".into(),
            caveats: vec![
                "This computer must reach the machines' network, which needs a DHCP server.".into(),
            ],
            account_fields: account_fields(),
            is_unbilled: true,
            account_in_cluster: Some(
                "Choose a Harvester, or a Rancher that has a cloud credential for one.".into(),
            ),
            guests: Some(guest_terms()),
            ..ProviderInfo::default()
        }
    }

    fn terms(&self) -> Terms {
        Terms {
            settings: &settings::KEYS,
            counts_machines: true,
            has_no_machine_types: true,
            withholds_account: true,
            boots_from_user_data: true,
            if_unreachable: "This computer needs a route to the machines' network and to the API address.",
            supplies_api_address: true,
            settling_time: Duration::from_secs(30),
            boot_time: Duration::from_secs(420),
            limits: Limits { parallel_steps: 8, ..Limits::default() },
            ..Terms::default()
        }
    }

    async fn check_account(&self, fields: &AccountFields) -> Result<()> {
        self.client.check_account(fields).await
    }

    fn cloud(&self) -> Option<&dyn Cloud> {
        Some(self)
    }

    async fn form(&self, draft: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        let catalogue = match account {
            Some(fields) => {
                Catalogue::read(&self.client.api(fields)?, settings::namespace(draft).ok()).await?
            }
            None => Catalogue::default(),
        };
        Ok(form::pages(draft, &catalogue))
    }

    fn fullest_draft(&self) -> ClusterSpec {
        let mut draft = ClusterSpec::new("", self.info().id);
        draft.settings.insert("sshKeys".into(), Value::Array(Vec::new()));
        draft.settings.insert("virtualIp".into(), "192.0.2.10".into());
        draft
    }

    async fn validate(&self, spec: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<Error>> {
        validate::faults(&self.client, site::account(account)?, spec).await
    }

    fn wanted(&self, spec: &ClusterSpec, held: &Holdings) -> Result<Vec<Slot>> {
        slots::wanted(spec, held)
    }

    async fn list(&self, subject: &Subject) -> Result<Holdings> {
        let site = Site::open(&self.client, subject).await?;
        Ok(Estate::read(&site).await?.holdings(&site))
    }

    async fn find(&self, subject: &Subject, name: &str) -> Result<Vec<Host>> {
        let site = Site::open(&self.client, subject).await?;
        let Some(vm) = Vm::get(&site.api, site.namespace(), name).await? else { return Ok(Vec::new()) };
        Ok(Vec::from_iter(vm.slot(subject).await?.map(|slot| vm.host(slot))))
    }

    async fn surroundings(&self, subject: &Subject) -> Result<Value> {
        slots::check_surroundings(&Site::open(&self.client, subject).await?).await.map(|()| Value::Null)
    }

    async fn acquire(&self, slot: &Slot, context: &dyn StepContext) -> Result<()> {
        machines::acquire(&Site::settle(&self.client, context.subject()).await?, slot).await
    }

    async fn release(&self, name: &str, context: &dyn StepContext) -> Result<()> {
        teardown::release(&Site::open(&self.client, context.subject()).await?, name).await
    }

    async fn route(&self, subject: &Subject, host: &Host, _: &Holdings) -> Result<Route> {
        if host.address.is_empty() {
            let message = format!("Harvester reports no IP address for {}.", host.slot.name);
            let action = "Apply the spec to start it. If it runs, check its qemu-guest-agent.";
            return Err(Error::new(ErrorCode::Unavailable, message, action));
        }
        Keyring(subject).direct_route(host).await
    }

    fn machine_id(&self, provider_id: &str) -> Option<String> {
        provider_id.strip_prefix("harvester://").map(Into::into)
    }

    fn has_cloud_controller(&self, _: &ClusterSpec) -> bool {
        true
    }

    fn add_ons(&self, subject: &Subject, held: &Holdings) -> Result<Vec<AddOn>> {
        add_ons::all(subject, held)
    }

    fn notes(&self, spec: &ClusterSpec) -> Vec<String> {
        add_ons::notes(spec)
    }

    fn foundations(&self, spec: &ClusterSpec) -> Vec<String> {
        let balancer = (settings::virtual_ip(spec) == Ok(None)).then_some(balancer::KIND);
        [credential::KIND].into_iter().chain(balancer).map(Into::into).collect()
    }

    async fn acquire_foundation(&self, kind: &str, context: &dyn StepContext) -> Result<()> {
        let site = Site::settle(&self.client, context.subject()).await?;
        // The first call makes the key, and must not run beside another, as the machines' steps do.
        Keyring(site.subject).public_key().await?;
        match kind {
            credential::KIND => credential::acquire(&site).await,
            balancer::KIND => balancer::acquire(&site).await,
            _ => Err(Error::internal(format!("Harvester has no {kind}"))),
        }
    }

    async fn release_other(&self, resource: &Resource, context: &dyn StepContext) -> Result<()> {
        teardown::delete_other(&Site::open(&self.client, context.subject()).await?, resource).await
    }

    fn actions(&self, held: &Holdings) -> Vec<SupplierAction> {
        Vec::from_iter(Detail::of(held).ok().map(|detail| credential::rotation(detail.next_serial)))
    }

    async fn run_chore(&self, chore: &Chore, context: &dyn StepContext) -> Result<()> {
        credential::run(&Site::settle(&self.client, context.subject()).await?, chore).await
    }
}
