//! A created cluster as Hetzner has it: its cost, its pools, and how it differs from its spec.

use keelyard_k3s::Slot;
use keelyard_model::{CloudView, ClusterSpec, Instance, InstanceGroup, Pool, text};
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
    let mut groups: Vec<_> = spec.pools.iter().map(group).collect();
    let mut machines: Vec<_> = estate.machines.iter().collect();
    machines.sort_by_key(|(slot, _)| (slot.name.len(), &slot.name));
    for (slot, server) in machines {
        let is_current = |pool: &Pool| {
            pool.name == slot.pool
                && pool.role == slot.role
                && settings::request_of(pool).as_ref() == Ok(&slot.request)
        };
        let Slot { name, pool, role, .. } = slot.clone();
        let needs_update = Some(!spec.pools.iter().any(is_current));
        let instance = Instance { name, role: Some(role), needs_update, ..bill::instance(server, network) };
        match groups.iter_mut().find(|group| group.name == pool) {
            Some(group) => group.instances.push(instance),
            // A pool that has left the spec, and whose machines have yet to follow.
            None => groups.push(InstanceGroup {
                name: pool,
                role: Some(role),
                target: Some(0),
                instances: vec![instance],
                ..InstanceGroup::default()
            }),
        }
    }
    let strays: Vec<_> = estate.strays().map(|server| bill::instance(server, network)).collect();
    if !strays.is_empty() {
        groups.push(InstanceGroup {
            name: "No known pool".into(),
            is_stray: true,
            instances: strays,
            ..InstanceGroup::default()
        });
    }
    groups
}

fn group(pool: &Pool) -> InstanceGroup {
    InstanceGroup {
        name: pool.name.clone(),
        role: Some(pool.role),
        machine_type: Some(settings::machine_type(pool)),
        min: pool.min,
        target: pool.count,
        max: pool.max,
        ..InstanceGroup::default()
    }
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

fn pool_drift(groups: &[InstanceGroup]) -> Vec<String> {
    let mut drift = Vec::new();
    for InstanceGroup { name, target, instances, machine_type, .. } in groups {
        let Some(target) = target.map(|target| target as usize) else {
            drift.extend(
                instances.iter().map(|stray| format!("The server {} is in no known pool.", stray.name)),
            );
            continue;
        };
        if instances.len() != target {
            drift.push(format!(
                "The pool {name} has {}, and should have {target}.",
                text::count(instances.len(), "machine")
            ));
        }
        let Some(wanted) = machine_type else { continue };
        for old in instances.iter().filter(|instance| instance.needs_update == Some(true)) {
            drift.push(match &old.machine_type {
                found if found != wanted => {
                    format!("{} is of the type {found}, and should be {wanted}.", old.name)
                }
                _ => format!("{} was made from an earlier spec of its pool.", old.name),
            });
        }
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
