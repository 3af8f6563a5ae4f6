//! All that one cluster has in its namespace, with what its controllers have ordered.

use std::net::Ipv4Addr;

use keelyard_harvester_api::{Kind, Object, kinds};
use keelyard_k3s::{Holdings, Slot, Traces};
use keelyard_model::{Error, Resource, Result, Secret};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::credential::{self, Credential};
use crate::site::{Fixed, Site};
use crate::vm::Vm;
use crate::{add_ons, balancer, labels};

/// In the order of their making.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Balancer,
    ServiceBalancer,
    Volume,
    CloudInit,
    Disk,
    Stray,
}

impl Part {
    /// Stored with plans, as a `Resource::kind`.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Balancer => balancer::KIND,
            Self::ServiceBalancer => "Service balancer",
            Self::Volume => "volume",
            Self::CloudInit => "cloud-init Secret",
            Self::Disk => "disk",
            Self::Stray => Holdings::STRAY,
        }
    }

    pub fn named(noun: &str) -> Option<Self> {
        let all =
            [Self::Balancer, Self::ServiceBalancer, Self::Volume, Self::CloudInit, Self::Disk, Self::Stray];
        all.into_iter().find(|part| part.noun() == noun)
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Balancer | Self::ServiceBalancer => kinds::LOAD_BALANCER,
            Self::Volume | Self::Disk => kinds::PVC,
            Self::CloudInit => kinds::SECRET,
            Self::Stray => kinds::VM,
        }
    }

    fn resource(self, object: &Value) -> Resource {
        let (id, name) = (object.uid().into(), object.name().into());
        Resource { kind: self.noun().into(), id, name, billed: false, holds_data: self == Self::Volume }
    }
}

/// `Holdings::detail`.
#[derive(Serialize, Deserialize)]
pub struct Detail {
    pub fixed: Fixed,
    /// That of the token in the vault.
    pub serial: Option<u32>,
    pub next_serial: u32,
    /// The names of the namespace's VMs that are not this cluster's.
    pub taken: Vec<String>,
}

impl Detail {
    pub fn of(held: &Holdings) -> Result<Self> {
        Self::deserialize(&held.detail).map_err(Error::internal)
    }
}

pub struct Estate {
    pub machines: Vec<(Slot, Vm)>,
    pub strays: Vec<Vm>,
    pub foreign: Vec<Vm>,
    /// Sorted by kind. Strays are not among them.
    pub parts: Vec<(Part, Value)>,
    pub credential: Credential,
    /// What looks like the cluster's and stays, a sentence each.
    pub spared: Vec<String>,
}

impl Estate {
    pub async fn read(site: &Site<'_>) -> Result<Self> {
        let (api, namespace, id) = (&site.api, site.namespace(), &site.subject.id);
        let ours = labels::selector(id);
        let (vms, claims, secrets, balancers, credential, traces) = tokio::try_join!(
            Vm::list(api, namespace),
            api.list(kinds::PVC, namespace, ""),
            api.list(kinds::SECRET, namespace, &ours),
            api.list(kinds::LOAD_BALANCER, namespace, ""),
            Credential::read(site),
            Traces::load(site.subject),
        )?;
        let (own, foreign): (Vec<_>, _) = vms.into_iter().partition(|vm| vm.is_of(id));
        // Names that were noted from the guest prove nothing on another Harvester.
        if own.is_empty() && !credential.is_at_harvester() {
            site.check_same_harvester().await?;
        }
        let (machines, strays, parts, spared) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut estate = Self { machines, strays, foreign, parts, credential, spared };
        for vm in own {
            match vm.slot(site.subject).await? {
                Some(slot) => estate.machines.push((slot, vm)),
                None => estate.strays.push(vm),
            }
        }
        let guest = site.guest_name();
        for found in balancers {
            if found.is_of(id) && found.name() == balancer::name(site) {
                estate.parts.push((Part::Balancer, found));
            } else if found.is_of(id) || found.label(labels::GUEST_OF_BALANCER) == Some(&guest) {
                estate.parts.push((Part::ServiceBalancer, found));
            }
        }
        for secret in secrets {
            estate.admit(Part::CloudInit, secret);
        }
        for claim in claims {
            let is_traced = traces.volumes.contains(&(add_ons::CSI_DRIVER.into(), claim.name().into()));
            if claim.is_of(id) || estate.vms().any(|vm| vm.owns(&claim)) {
                estate.admit(Part::Disk, claim);
            } else if is_traced && claim.label(labels::CLUSTER).is_none() {
                estate.admit(Part::Volume, claim);
            } else if let Some(holder) = estate.holder(&claim).map(|vm| vm.name().to_owned()) {
                estate.spared.push(format!(
                    "The volume {} is attached to {holder}, but is not known to be this cluster's, so it stays.",
                    claim.name()
                ));
            }
        }
        estate.parts.sort_by_key(|(part, _)| *part);
        Ok(estate)
    }

    fn admit(&mut self, part: Part, object: Value) {
        match self.foreign.iter().find(|vm| vm.uses(&object)) {
            Some(vm) => self.spared.push(format!(
                "The {} {} is used by the VM {}, which is not this cluster's, so it stays.",
                part.noun(),
                object.name(),
                vm.name()
            )),
            None => self.parts.push((part, object)),
        }
    }

    pub fn vms(&self) -> impl Iterator<Item = &Vm> {
        self.machines.iter().map(|(_, vm)| vm).chain(&self.strays)
    }

    fn holder(&self, object: &Value) -> Option<&Vm> {
        self.vms().find(|vm| vm.uses(object))
    }

    pub fn balancer(&self) -> Option<&Value> {
        self.parts.iter().find(|(part, _)| *part == Part::Balancer).map(|(_, object)| object)
    }

    pub fn api_address(&self, site: &Site<'_>) -> Option<Ipv4Addr> {
        site.fixed.virtual_ip.or_else(|| balancer::address(self.balancer()?))
    }

    /// What was made for a machine that no longer has it.
    pub fn leftovers(&self) -> impl Iterator<Item = &(Part, Value)> {
        let is_left = |(part, object): &&(Part, Value)| {
            matches!(part, Part::CloudInit | Part::Disk) && self.holder(object).is_none()
        };
        self.parts.iter().filter(is_left)
    }

    /// A disk that has outlived its VM may have been kept on purpose, so it counts as data.
    fn resource(&self, part: Part, object: &Value) -> Resource {
        let (resource, is_kept) =
            (part.resource(object), self.holder(object).is_none() && !object.is_going());
        Resource { holds_data: resource.holds_data || (part == Part::Disk && is_kept), ..resource }
    }

    pub fn holdings(&self, site: &Site<'_>) -> Holdings {
        let Self { credential, .. } = self;
        let token = credential.exists().then(|| Resource {
            kind: credential::KIND.into(),
            id: site.subject.id.to_string(),
            name: credential::name(site),
            billed: false,
            holds_data: false,
        });
        let parts = self.parts.iter().map(|(part, object)| self.resource(*part, object));
        let strays = self.strays.iter().map(|vm| Part::Stray.resource(vm.json()));
        // A machine that is made again takes its Secret up again, but never an old disk.
        let leftovers = self.leftovers().map(|(part, object)| match object.label(labels::MACHINE) {
            Some(machine) if *part == Part::CloudInit => {
                Resource { name: machine.into(), ..part.resource(object) }
            }
            _ => self.resource(*part, object),
        });
        let outdated = [
            credential.is_outdated().then_some(credential::KIND),
            self.balancer().and_then(|found| balancer::flaw(site, found)).map(|_| balancer::KIND),
        ];
        let detail = Detail {
            fixed: site.fixed.clone(),
            serial: credential.stored.as_ref().map(|stored| stored.serial),
            next_serial: credential.next_serial(),
            taken: self.foreign.iter().map(|vm| vm.name().into()).collect(),
        };
        Holdings {
            machines: self.machines.iter().map(|(slot, vm)| vm.host(slot.clone())).collect(),
            others: token.into_iter().chain(parts).chain(strays).collect(),
            api_address: self.api_address(site).map(|address| address.to_string()),
            outdated: outdated.into_iter().flatten().map(Into::into).collect(),
            idle: self
                .machines
                .iter()
                .filter(|(_, vm)| !vm.is_up())
                .map(|(slot, _)| slot.name.clone())
                .collect(),
            leftovers: leftovers.collect(),
            spared: self.spared.clone(),
            chores: credential.chores(),
            secret: credential.stored.as_ref().map(|stored| Secret::new(&*stored.kubeconfig)),
            detail: json!(detail),
            ..Holdings::default()
        }
    }
}
