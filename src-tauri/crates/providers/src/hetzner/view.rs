//! A created cluster as Hetzner has it: its cost, its pools, and how it differs from its spec.

use keelyard_k3s::{Slot, pool_drift, pool_groups};
use keelyard_model::{CloudView, ClusterSpec, InstanceGroup};
use keelyard_operations::Subject;

use super::estate::{Estate, is_api};
use super::objects::{Kind, Object};
use super::prices::PriceList;
use super::{balancer, bill, firewall, foundations, settings};

pub fn of(subject: &Subject, estate: &Estate, prices: Option<&PriceList>) -> CloudView {
    let follows_spec = |object: &Object| match object.kind {
        Kind::Server => estate.servers().any(|server| server.id == object.id),
        _ => is_api(object) || !object.is_billed(),
    };
    let way_in = estate.foundation(Kind::Balancer).or(estate.foundation(Kind::PrimaryIp));
    let (api_address, api_note) = bill::api_address(way_in);
    let groups = groups(&subject.spec, estate);
    CloudView {
        api_address,
        api_note,
        drift: [
            ground_drift(subject, estate),
            pool_drift(&groups),
            machine_drift(estate),
            estate.shared.clone(),
        ]
        .concat(),
        groups,
        ..bill::of(&Vec::from_iter(&estate.objects), prices, follows_spec)
    }
}

fn groups(spec: &ClusterSpec, estate: &Estate) -> Vec<InstanceGroup> {
    let network = estate.network_id();
    let machines =
        estate.machines.iter().map(|(slot, server)| (slot.clone(), bill::instance(server, network)));
    let strays = estate.strays().map(|server| bill::instance(server, network));
    pool_groups(spec, machines.collect(), strays.collect(), settings::request_of)
}

fn ground_drift(subject: &Subject, estate: &Estate) -> Vec<String> {
    let missing =
        foundations::kinds(&subject.spec).into_iter().filter(|kind| estate.foundation(*kind).is_none());
    let mut drift: Vec<_> = missing.map(|kind| format!("The {} is missing.", kind.noun())).collect();
    if let Some(found) = estate.foundation(Kind::Firewall) {
        if !firewall::has_rules(found, &subject.spec) {
            drift.push(format!("The rules of the {found} differ from the spec."));
        }
        let unguarded = firewall::unguarded(found, estate.servers());
        drift.extend(unguarded.iter().map(|server| format!("The {server} is not behind the firewall.")));
    }
    if let Some(found) = estate.foundation(Kind::Balancer) {
        let lacks = balancer::lacks(found, &subject.id, estate.network_id());
        drift.extend(lacks.iter().map(|lack| format!("The {found} {}.", lack.complaint)));
    }
    drift
}

fn machine_drift(estate: &Estate) -> Vec<String> {
    let of_machine = |(Slot { name, .. }, server): &(Slot, Object)| {
        let is_outside = estate.network_id().is_none_or(|network| server.address_in(network).is_none());
        [
            (server.status == "off").then(|| format!("{name} is switched off, and still billed.")),
            (server.name() != *name).then(|| format!("{name} has been renamed to {}.", server.name())),
            (is_outside && server.status == "running")
                .then(|| format!("{name} is not in the cluster's network.")),
        ]
    };
    estate.machines.iter().flat_map(of_machine).flatten().collect()
}
