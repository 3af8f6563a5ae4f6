//! A VirtualMachine as Harvester has it, with its running instance.

use std::net::Ipv4Addr;

use keelyard_harvester_api::{Api, Object, kinds};
use keelyard_k3s::{Host, Keyring, Slot};
use keelyard_model::{Instance, Result, text};
use keelyard_operations::Subject;
use serde_json::Value;

use crate::{labels, recipe};

pub const NIC: &str = "nic-0";
pub const CLAIM_TEMPLATES: &str = "harvesterhci.io/volumeClaimTemplates";

#[derive(Clone)]
pub struct Vm {
    json: Value,
    /// Null while it is stopped.
    instance: Value,
}

impl Object for Vm {
    fn json(&self) -> &Value {
        &self.json
    }
}

impl Vm {
    pub async fn get(api: &Api, namespace: &str, name: &str) -> Result<Option<Self>> {
        let Some(json) = api.get(kinds::VM, namespace, name).await? else { return Ok(None) };
        Ok(Some(Self { json, instance: api.get(kinds::VMI, namespace, name).await?.unwrap_or_default() }))
    }

    /// Whoever made them.
    pub async fn list(api: &Api, namespace: &str) -> Result<Vec<Self>> {
        let (all, instances) =
            tokio::try_join!(api.list(kinds::VM, namespace, ""), api.list(kinds::VMI, namespace, ""))?;
        let with_instance = |json: Value| {
            let is_its = |it: &&Value| it.name() == json.name() && it.namespace() == json.namespace();
            Self { instance: instances.iter().find(is_its).cloned().unwrap_or_default(), json }
        };
        Ok(all.into_iter().map(with_instance).collect())
    }

    pub fn status(&self) -> &str {
        if self.is_going() {
            "Terminating"
        } else {
            self.word("/status/printableStatus").unwrap_or("Pending")
        }
    }

    pub fn runs(&self) -> bool {
        matches!(self.status(), "Running" | "Migrating")
    }

    pub fn is_up(&self) -> bool {
        self.runs() && self.address().is_some()
    }

    /// kube-vip adds its address to the same interface.
    pub fn address(&self) -> Option<Ipv4Addr> {
        let interfaces = self.instance.items("/status/interfaces");
        let ours = interfaces.iter().find(|interface| interface["name"] == NIC);
        let is_foreign = self.label(labels::CLUSTER).is_none();
        let named = || interfaces.iter().find(|interface| is_foreign && interface.word("/name").is_some());
        addresses(ours.or_else(named)?).find(|address| Some(*address) != self.virtual_ip())
    }

    pub fn virtual_ip(&self) -> Option<Ipv4Addr> {
        self.annotation(labels::VIRTUAL_IP)?.parse().ok()
    }

    pub fn holds(&self, address: Ipv4Addr) -> bool {
        let mut reported = self.instance.items("/status/interfaces").iter().flat_map(addresses);
        self.virtual_ip() == Some(address) || reported.any(|found| found == address)
    }

    /// The names of its volumes' claims, each with whether it is hotplugged.
    pub fn claims(&self) -> impl Iterator<Item = (&str, bool)> {
        self.items("/spec/template/spec/volumes").iter().filter_map(|volume| {
            let claim = volume.get("persistentVolumeClaim").or(volume.get("dataVolume"))?;
            Some((claim.word("/claimName").or(claim.word("/name"))?, claim["hotpluggable"] == true))
        })
    }

    /// Whether it has this claim or cloud-init Secret.
    pub fn uses(&self, part: &Value) -> bool {
        let mut volumes = self.items("/spec/template/spec/volumes").iter();
        part.namespace() == self.namespace()
            && (self.claims().any(|(name, _)| name == part.name())
                || volumes.any(|volume| volume.text("/cloudInitNoCloud/secretRef/name") == part.name()))
    }

    /// The claims that Keelyard ordered with it, as their templates. A hotplugged one never is.
    pub fn ordered_claims(&self) -> Vec<Value> {
        let mut templates: Vec<Value> =
            serde_json::from_str(self.annotation(CLAIM_TEMPLATES).unwrap_or_default()).unwrap_or_default();
        templates.retain(|template| self.has_marked(template) && self.has_fixed(template));
        templates
    }

    /// Whether the claim is one of the disks that were made for it. A claim that is filled from a CDI
    /// image lacks its template's labels.
    pub fn owns(&self, claim: &Value) -> bool {
        let is_ordered = || self.ordered_claims().iter().any(|template| template.name() == claim.name());
        self.has_fixed(claim)
            && (self.has_marked(claim) || (claim.label(labels::CLUSTER).is_none() && is_ordered()))
    }

    fn has_marked(&self, claim: &Value) -> bool {
        claim.label(labels::CLUSTER).is_some_and(|id| self.label(labels::CLUSTER) == Some(id))
            && claim.label(labels::MACHINE) == Some(self.name())
    }

    fn has_fixed(&self, claim: &Value) -> bool {
        self.claims().any(|(name, is_hotplugged)| name == claim.name() && !is_hotplugged)
    }

    /// As it is now, so that a resize in Harvester counts.
    pub fn size(&self) -> String {
        let domain = &self.json["spec"]["template"]["spec"]["domain"];
        let factors = ["/cpu/cores", "/cpu/sockets", "/cpu/threads"].map(|key| domain.amount(key).max(1));
        recipe::size(factors.into_iter().fold(1, u64::saturating_mul), domain.gib("/resources/limits/memory"))
    }

    /// `None` for another's, and for a stray: one with the cluster's id that was not ordered for that pool.
    pub async fn slot(&self, subject: &Subject) -> Result<Option<Slot>> {
        let slot = || {
            Some(Slot {
                name: self.label(labels::MACHINE).filter(|name| *name == self.name())?.into(),
                pool: self.label(labels::POOL)?.into(),
                role: labels::read_role(self.label(labels::ROLE)?)?,
                request: recipe::request(&self.size(), self.annotation(labels::INPUTS).unwrap_or_default()),
            })
        };
        Keyring(subject).if_ordered(slot().filter(|_| self.is_of(&subject.id))).await
    }

    pub fn host(&self, slot: Slot) -> Host {
        let private_address = self.address().map(|address| address.to_string());
        let address = private_address.clone().unwrap_or_default();
        Host { slot, id: self.uid().into(), address, private_address, billed: false }
    }

    pub fn as_instance(&self) -> Instance {
        Instance {
            id: self.uid().into(),
            name: self.name().into(),
            state: text::one_line(self.status()).to_lowercase(),
            role: self.label(labels::ROLE).and_then(labels::read_role),
            machine_type: self.size(),
            private_address: self.address().map(|address| address.to_string()),
            ..Instance::default()
        }
    }
}

fn addresses(interface: &Value) -> impl Iterator<Item = Ipv4Addr> {
    let written = std::iter::once(&interface["ipAddress"]).chain(interface.items("/ipAddresses"));
    written.filter_map(|it| it.as_str()?.split('/').next()?.parse().ok()).filter(is_usable)
}

pub fn is_usable(address: &Ipv4Addr) -> bool {
    !(address.is_link_local() || address.is_unspecified() || address.is_multicast() || address.is_broadcast())
}
