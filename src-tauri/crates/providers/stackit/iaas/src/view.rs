//! A created cluster as STACKIT has it: its things, its pools, and how it differs from its spec.

use keelyard_k3s::{Slot, pool_drift, pool_groups};
use keelyard_model::{CloudView, ClusterSpec};

use crate::estate::Estate;
use crate::objects::{Kind, Object};
use crate::project::failure;
use crate::recipe::Recipe;
use crate::{balancer, bill, firewall, foundations, holdings};

pub fn of(spec: &ClusterSpec, estate: &Estate) -> CloudView {
    let follows_spec = |object: &Object| {
        let is_its_own = |(slot, server): &(Slot, Object)| {
            server.id() == object.id() || estate.machine_of(object) == Some(&slot.name)
        };
        object.is_api() || !object.kind.is_billed() || estate.machines.iter().any(is_its_own)
    };
    let machines =
        estate.machines.iter().map(|(slot, server)| (slot.clone(), bill::instance(server))).collect();
    let strays = estate.strays().map(bill::instance).collect();
    let groups = pool_groups(spec, machines, strays, |pool| Ok(Recipe::of(spec, pool)?.request()));
    let missing = foundations::kinds(spec).into_iter().filter(|kind| estate.foundation(*kind).is_none());
    let drift = [
        missing.map(|kind| format!("The {} is missing.", kind.noun())).collect(),
        firewall::complaints(estate, spec),
        balancer::complaints(estate, spec),
        pool_drift(&groups),
        estate.machines.iter().flat_map(|(slot, server)| machine_drift(spec, slot, server)).collect(),
        estate.all(Kind::Volume).filter_map(|volume| kept_disk(estate, volume)).collect(),
        estate
            .leftovers()
            .map(|part| format!("The {part} is left from a machine that does not exist."))
            .collect(),
        estate.spared.clone(),
    ];
    CloudView { drift: drift.concat(), groups, ..bill::view(&estate.objects, follows_spec) }
}

fn kept_disk(estate: &Estate, volume: &Object) -> Option<String> {
    let is_left = estate.kept_disks.contains(volume.id()) && volume.holder().is_none();
    is_left.then(|| format!("The {volume} is a boot disk that was kept, and is still billed."))
}

fn machine_drift(spec: &ClusterSpec, slot: &Slot, server: &Object) -> Vec<String> {
    let (name, is_outside) = (&slot.name, server.private_address().is_none());
    let drift = [
        (server.status() == "INACTIVE").then(|| format!("{name} is switched off, and still billed.")),
        (server.status() == "DEALLOCATED")
            .then(|| format!("{name} is deallocated. Its disk and address are still billed.")),
        (server.status() == "ERROR").then(|| failure(server, server.text("/errorMessage"), "").message),
        (server.text("/name") != name).then(|| format!("{name} has been renamed to {}.", server.name())),
        (server.is_up() && is_outside).then(|| format!("{name} is not in the cluster's network.")),
        (server.is_up() && !is_outside && !holdings::is_wired(spec, slot, server))
            .then(|| format!("{name} lacks its public IP, or some of its pool's allowed addresses.")),
    ];
    drift.into_iter().flatten().collect()
}
