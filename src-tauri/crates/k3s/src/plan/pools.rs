//! The plans that replace or delete one machine, or delete a pool. They remove nothing else.

use keelyard_model::{ClusterSpec, Error, Plan, Resource, Result};

use super::{Stages, apply};
use crate::nodes::Node;
use crate::report::{DELETE, DELETE_POOL, REPLACE};
use crate::state::State;
use crate::task::Task;
use crate::{Holdings, Slot, Supplier};

pub fn spec_after(spec: &ClusterSpec, action: &str, state: &State) -> Result<Option<ClusterSpec>> {
    let mut spec = spec.clone();
    match action.split_once('/') {
        Some((DELETE_POOL, name)) => spec.pools.retain(|pool| pool.name != name),
        Some((DELETE, name)) if let Some(host) = state.held.machine(name) => {
            let present =
                state.held.machines.iter().filter(|other| other.slot.pool == host.slot.pool).count();
            let pool = spec.pools.iter_mut().find(|pool| pool.name == host.slot.pool);
            // A pool that is over its count, as after a change that stopped midway, keeps that count.
            let Some(pool) = pool.filter(|pool| present <= pool.count.unwrap_or(0) as usize) else {
                return Ok(None);
            };
            pool.count = pool.count.map(|count| count.saturating_sub(1));
            if let Some(min) = pool.min.filter(|min| pool.count < Some(*min)) {
                return Err(Error::conflict(
                    format!("Without {name}, the pool {} would be below its minimum of {min}.", pool.name),
                    "Replace the machine, or lower the minimum first.",
                ));
            }
        }
        _ => return Ok(None),
    }
    Ok(Some(spec))
}

/// `None` for any other action.
pub fn plan(
    supplier: &dyn Supplier,
    spec: &ClusterSpec,
    action: &str,
    state: &State,
) -> Option<Result<Plan>> {
    let without = |goes: &dyn Fn(&Slot) -> bool| {
        let mut slots: Vec<_> = state.held.machines.iter().map(|host| host.slot.clone()).collect();
        slots.retain(|slot| !goes(slot));
        slots.dedup();
        slots
    };
    let slots = match action.split_once('/')? {
        (DELETE_POOL, name) => Ok(without(&|slot| slot.pool == name)),
        (DELETE, name) if state.held.machine(name).is_some() => Ok(without(&|slot| slot.name == name)),
        (DELETE, name) => {
            return Some(Ok(discard(state.held.strays().find(|stray| stray.name == name)?, state)));
        }
        (REPLACE, name) => successor(supplier, spec, &state.held.machine(name)?.slot, state)
            .map(|new| without(&|slot| slot.name == name).into_iter().chain([new]).collect()),
        _ => return None,
    };
    Some(slots.and_then(|slots| apply::plan(supplier, spec, state, slots)))
}

fn successor(supplier: &dyn Supplier, spec: &ClusterSpec, old: &Slot, state: &State) -> Result<Slot> {
    let held = Holdings { doomed: vec![old.name.clone()], ..state.held.clone() };
    let is_successor =
        |slot: &Slot| slot.pool == old.pool && slot.role == old.role && held.machine(&slot.name).is_none();
    supplier.wanted(spec, &held)?.into_iter().find(is_successor).ok_or_else(|| {
        Error::conflict(
            format!("The spec has no place for a successor of {}.", old.name),
            "Apply the spec to remove it.",
        )
    })
}

fn discard(stray: &Resource, state: &State) -> Plan {
    let node = state.node_of(stray);
    let machine = || node.map_or(stray.name.as_str(), Node::name).to_owned();
    let tasks = [
        node.map(|_| Task::Drain { machine: machine(), for_good: true }),
        node.filter(|node| node.is_server()).map(|_| Task::Leave { machine: machine() }),
        Some(Task::Discard { resource: stray.clone() }),
        node.map(|_| Task::Forget { machine: machine() }),
    ];
    let mut stages = Stages::new();
    stages.in_turn(tasks.into_iter().flatten());
    stages.note("Keelyard does not know what is on this machine. Its disk is lost.");
    let volumes =
        state.volumes().iter().filter(|volume| volume.node == machine()).map(|volume| &volume.resource);
    Plan { removes: [stray].into_iter().chain(volumes).cloned().collect(), ..stages.plan }
}
