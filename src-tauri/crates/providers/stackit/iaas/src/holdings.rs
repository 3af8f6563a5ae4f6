//! A cluster's estate as the k3s crate plans with it.

use std::collections::BTreeMap;

use keelyard_k3s::{Holdings, Slot};
use keelyard_model::{ClusterSpec, Resource, text};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::estate::{Estate, host};
use crate::objects::{Kind, Object};
use crate::quota::Amounts;
use crate::recipe::Recipe;
use crate::{balancer, firewall, foundations, labels, nics};

/// Told apart from the foundations and the data volumes of the same kinds.
const SERVICE_BALANCER: &str = "Service load balancer";
const MACHINE_ADDRESS: &str = "machine's address";
const BOOT_DISK: &str = "boot disk";

/// `Holdings::detail`
#[derive(Default, Serialize, Deserialize)]
pub struct Detail {
    pub network: Option<String>,
    /// The labels of the API's address.
    pub fixed_access: Option<String>,
    pub fixed_network: Option<String>,
    /// By machine, whether or not its server exists: the quota that its NIC, address and boot disk take.
    pub parts: BTreeMap<String, Amounts>,
}

impl Estate {
    pub fn holdings(&self, spec: &ClusterSpec) -> Holdings {
        let is_in_pool = |name: &str| self.machines.iter().any(|(slot, _)| slot.name == name);
        let apart = self
            .objects
            .iter()
            .filter(|object| object.kind != Kind::Server && !self.machine_of(object).is_some_and(is_in_pool));
        let api_address = self.foundation(Kind::PublicIp);
        let fixed = |key| api_address?.label(key).map(str::to_owned);
        let mut detail = Detail {
            network: self.network.as_ref().map(|network| network.id().into()),
            fixed_access: fixed(labels::ACCESS),
            fixed_network: fixed(labels::NETWORK),
            ..Detail::default()
        };
        for (machine, part) in self.objects.iter().filter_map(|part| Some((self.machine_of(part)?, part))) {
            detail.parts.entry(machine.into()).or_default().add(&Amounts::taken_by(part), 1);
        }
        let faults = [
            (Kind::Network, self.foundation(Kind::Network).is_some_and(foundations::is_half_made)),
            (Kind::SecurityGroup, !firewall::complaints(self, spec).is_empty()),
            (Kind::Balancer, !balancer::complaints(self, spec).is_empty()),
        ];
        let idle =
            self.machines.iter().filter(|(slot, server)| !server.is_up() || !is_wired(spec, slot, server));
        Holdings {
            machines: self.machines.iter().map(|(slot, server)| host(slot, server)).collect(),
            others: apart.chain(self.strays()).map(|object| self.resource(object)).collect(),
            api_address: api_address.and_then(|address| address.word("/ip")).map(Into::into),
            outdated: faults
                .iter()
                .filter(|(_, is_due)| *is_due)
                .map(|(kind, _)| kind.noun().into())
                .collect(),
            idle: idle.map(|(slot, _)| slot.name.clone()).collect(),
            leftovers: self.leftovers().map(|part| self.resource(part)).collect(),
            spared: self.spared.clone(),
            detail: json!(detail),
            ..Holdings::default()
        }
    }

    /// Made for a machine whose server never came, or was deleted elsewhere.
    pub fn leftovers(&self) -> impl Iterator<Item = &Object> {
        let has_server =
            |name| self.all(Kind::Server).any(|server| server.label(labels::MACHINE) == Some(name));
        self.objects.iter().filter(move |part| self.machine_of(part).is_some_and(|name| !has_server(name)))
    }

    fn resource(&self, object: &Object) -> Resource {
        let (machine, is_kept) = (self.machine_of(object), self.kept_disks.contains(object.id()));
        let kind = match object.kind {
            Kind::Server => Holdings::STRAY,
            Kind::Balancer if !object.is_api() => SERVICE_BALANCER,
            Kind::PublicIp if !object.is_api() => MACHINE_ADDRESS,
            Kind::Volume if machine.is_some() || is_kept => BOOT_DISK,
            kind => kind.noun(),
        };
        let booted = object.label(labels::MACHINE).filter(|_| is_kept);
        let name = machine.or(booted).map_or_else(|| object.name(), text::one_line);
        Resource {
            holds_data: object.kind == Kind::Volume && machine.is_none(),
            ..object.resource(kind, name)
        }
    }
}

pub fn kind_of(resource: &Resource) -> Option<Kind> {
    let plain = foundations::KINDS.into_iter().chain([Kind::Nic, Kind::Volume, Kind::Balancer]);
    match resource.kind.as_str() {
        Holdings::STRAY => Some(Kind::Server),
        SERVICE_BALANCER => Some(Kind::Balancer),
        MACHINE_ADDRESS => Some(Kind::PublicIp),
        BOOT_DISK => Some(Kind::Volume),
        noun => plain.into_iter().find(|kind| kind.noun() == noun),
    }
}

/// Whether it has the public address and the allowed addresses that its pool asks for.
pub fn is_wired(spec: &ClusterSpec, slot: &Slot, server: &Object) -> bool {
    Recipe::for_slot(spec, slot).is_none_or(|(_, recipe)| {
        (server.public_address().is_some() || !recipe.is_public)
            && nics::matching(server, &recipe).all(|nic| nics::missing_addresses(nic, &recipe).is_empty())
    })
}
