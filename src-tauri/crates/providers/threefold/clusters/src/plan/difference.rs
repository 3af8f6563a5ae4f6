//! Which machines come, stay and go.

use std::collections::BTreeSet;

use keelyard_model::{ClusterSpec, Error, Result, Role, text};

use crate::estate::{Estate, Machine, Standing};
use crate::machine::Image;
use crate::names;
use crate::placement::Need;
use crate::settings::{PoolSettings, Settings};
use crate::task::Order;

#[derive(Default)]
pub struct Difference<'a> {
    pub coming: Vec<Order>,
    /// Members that an earlier operation did not get to run.
    pub unfinished: Vec<Order>,
    pub going: Vec<&'a Machine>,
}

impl<'a> Difference<'a> {
    pub fn between(spec: &ClusterSpec, settings: &Settings, estate: &'a Estate) -> Result<Self> {
        check_network(settings, estate)?;
        let keeps_master = keeps_master(settings, estate)?;
        let mut taken = taken_names(estate);
        let mut difference = Self { going: estate.members().collect(), ..Self::default() };
        let mut pools: Vec<_> = settings.pools.iter().collect();
        pools.sort_by_key(|pool| pool.role != Role::ControlPlane);
        for pool in pools {
            // Workers know their master by its address, so they go with it.
            let mut staying: Vec<_> = estate.members().filter(|it| keeps_master && fits(it, pool)).collect();
            // A pool that shrinks loses first what does not run, then the highest numbers.
            staying.sort_by_key(|it| (it.standing != Standing::Running, it.name.len(), it.name.clone()));
            staying.truncate(pool.count as usize);
            difference.going.retain(|going| staying.iter().all(|it| it.name != going.name));
            for machine in staying.iter().filter(|machine| !machine.was_up) {
                let pinned = Some(machine.node);
                difference.unfinished.push(Order { pinned, ..order(machine.name.clone(), pool) });
            }
            for _ in staying.len()..pool.count as usize {
                difference.coming.push(order(names::machine(&spec.name, &pool.name, &mut taken), pool));
            }
        }
        Ok(difference)
    }

    pub fn needs(&self) -> Vec<Need> {
        self.coming.iter().map(|order| Need { shape: order.shape, node: order.pinned }).collect()
    }
}

pub fn order(name: String, pool: &PoolSettings) -> Order {
    Order {
        name,
        pool: pool.name.clone(),
        role: pool.role,
        shape: pool.shape,
        mycelium_seed: pool.mycelium_seed.clone(),
        pinned: pool.node,
        picked: None,
    }
}

pub fn taken_names(estate: &Estate) -> BTreeSet<String> {
    let names = estate.machines.iter().map(|machine| &machine.name).chain(&estate.retired_names);
    names.map(|name| name.to_ascii_lowercase()).collect()
}

fn is_as_asked(machine: &Machine, pool: &PoolSettings) -> bool {
    machine.role == pool.role
        && machine.shape == Some(pool.shape)
        && pool.node.is_none_or(|node| node == machine.node)
        && (pool.mycelium_seed.is_none()
            || !pool.shape.mycelium
            || pool.mycelium_seed == machine.mycelium_seed)
}

/// An unreachable machine may be running well, so it is not replaced unasked.
fn fits(machine: &Machine, pool: &PoolSettings) -> bool {
    if machine.role == Role::ControlPlane {
        return is_as_asked(machine, pool);
    }
    let has_ended =
        matches!(machine.standing, Standing::Cancelled | Standing::Failed(_) | Standing::NotDeployed);
    machine.pool.as_ref() == Some(&pool.name)
        && is_as_asked(machine, pool)
        && !machine.is_leaving
        && !(machine.was_up && has_ended)
}

/// Until it has run, a master holds nothing, and another can take its place.
fn keeps_master(settings: &Settings, estate: &Estate) -> Result<bool> {
    let Some(master) = estate.master() else { return Ok(false) };
    let anew = "Destroy the cluster, and create it again.";
    if master.is_leaving || master.was_up && master.standing == Standing::Cancelled {
        if estate.may_hold_data() {
            return Err(Error::conflict(
                "The master's contract has ended, and the cluster's data with it.",
                anew,
            ));
        }
        return Ok(false);
    }
    let Some(index) = settings.pools.iter().position(|pool| pool.role == Role::ControlPlane) else {
        return Err(Error::invalid("The spec has no master.", "Add a control-plane pool.").at("pools"));
    };
    match is_as_asked(master, &settings.pools[index]) {
        false if estate.may_hold_data() => Err(Error::conflict(
            "The master cannot change: the Grid would replace it, and the cluster's data with it.",
            format!("Put its settings back. Or: {anew}"),
        )
        .at(format!("pools.{index}"))),
        is_same => Ok(is_same),
    }
}

fn check_network(settings: &Settings, estate: &Estate) -> Result<()> {
    if estate.resources().is_empty() || estate.ip_range.is_none() {
        return Ok(());
    }
    let existing = estate.network_name.as_ref().filter(|_| !estate.is_own_network);
    let key = if settings.network.as_ref() != existing {
        "network"
    } else if settings.ip_range.is_some_and(|range| Some(range.to_string()) != estate.ip_range) {
        "ipRange"
    } else if estate.is_own_network && settings.wireguard != estate.has_wireguard {
        "wireguard"
    } else {
        return Ok(());
    };
    let action = "Put it back, or destroy the cluster and create it again.";
    Err(Error::conflict(format!("The setting {key} cannot change once the network exists."), action)
        .at(format!("settings.{key}")))
}

/// What an apply leaves as it is, although it differs from the spec.
pub fn left_alone(settings: &Settings, estate: &Estate) -> Vec<String> {
    let image = Image { flist: settings.flist.clone(), ssh_key: settings.ssh_key.clone() };
    let older = estate.members().filter(|machine| machine.image.as_ref().is_some_and(|its| *its != image));
    let lists = [
        (names_of(older), "These keep the flist and SSH key that they were made with"),
        (
            names_of(estate.outsiders()),
            "These are in no pool, and stay as they are until a refresh adopts them",
        ),
    ];
    let lists = lists.into_iter().filter(|(names, _)| !names.is_empty());
    lists.map(|(names, lead)| format!("{lead}: {names}.")).collect()
}

pub fn names_of<'a>(machines: impl IntoIterator<Item = &'a Machine>) -> String {
    machines.into_iter().map(|machine| machine.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// How the estate differs from the spec, a sentence each.
pub fn drift(spec: &ClusterSpec, estate: &Estate) -> Vec<String> {
    let sentences = || {
        let settings = Settings::read(spec)?;
        let Difference { coming, going, .. } = Difference::between(spec, &settings, estate)?;
        let mut drift = Vec::new();
        for pool in &settings.pools {
            let missing = coming.iter().filter(|order| order.pool == pool.name).count();
            if missing > 0 {
                drift.push(format!("The pool {} lacks {}.", pool.name, text::count(missing, "machine")));
            }
        }
        drift.extend(going.iter().map(|machine| match machine.standing.problem() {
            Some(problem) => format!("An apply would remove {}. {problem}", machine.name),
            None => format!("The spec has no place for {}.", machine.name),
        }));
        drift.extend(left_alone(&settings, estate));
        Ok(drift)
    };
    sentences().unwrap_or_else(|error: Error| vec![error.message])
}
