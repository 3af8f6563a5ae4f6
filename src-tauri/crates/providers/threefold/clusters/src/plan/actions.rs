//! The plans of a cluster's actions. One that is about a machine or a pool removes nothing else.

use keelyard_model::{ClusterSpec, Error, Plan, Result};

use super::difference::{Difference, order, taken_names};
use super::{apply, in_turn, refresh};
use crate::estate::Estate;
use crate::names;
use crate::report::{DELETE, DELETE_POOL, REFRESH, REPLACE, UPDATE_TWIN};
use crate::settings::Settings;
use crate::task::Task;

pub fn spec_after(spec: &ClusterSpec, action: &str, estate: &Estate) -> Result<Option<ClusterSpec>> {
    match action.split_once('/').unwrap_or((action, "")) {
        (REFRESH, _) => refresh::spec_after(spec, estate).map(Some),
        (DELETE_POOL, name) => {
            let mut spec = spec.clone();
            spec.pools.retain(|pool| pool.name != name);
            Ok(Some(spec))
        }
        (DELETE, name) => without(spec, name, estate),
        _ => Ok(None),
    }
}

fn without(spec: &ClusterSpec, name: &str, estate: &Estate) -> Result<Option<ClusterSpec>> {
    let Some(machine) = estate.member(name) else { return Ok(None) };
    let mut spec = refresh::with_pools(spec)?;
    let present = estate.members().filter(|other| other.pool == machine.pool).count();
    let pool = spec.pools.iter_mut().find(|pool| Some(&pool.name) == machine.pool.as_ref());
    // A pool that is over its count, as after a change that stopped midway, keeps that count.
    let Some(pool) = pool.filter(|pool| present <= pool.count.unwrap_or(1) as usize) else { return Ok(None) };
    pool.count = Some(pool.count.unwrap_or(1).saturating_sub(1));
    if let Some(min) = pool.min.filter(|min| pool.count < Some(*min)) {
        return Err(Error::conflict(
            format!("Without {name}, the pool {} would be below its minimum of {min}.", pool.name),
            "Replace the machine, or lower the minimum first.",
        ));
    }
    Ok(Some(spec))
}

pub fn plan(action: &str, spec: &ClusterSpec, estate: &Estate) -> Result<Plan> {
    let settings = Settings::read(spec)?;
    let mut difference = Difference::default();
    match action.split_once('/').unwrap_or((action, "")) {
        (REFRESH, _) => return refresh::plan(spec, estate),
        (UPDATE_TWIN, _) => {
            let plan = in_turn([Task::Check { orders: Vec::new(), foresees_twin_update: true }])?;
            return Ok(Plan { notes: vec![apply::TWIN_NOTE.into()], ..plan });
        }
        (DELETE_POOL, name) => {
            difference.going.extend(estate.members().filter(|machine| machine.pool.as_deref() == Some(name)));
        }
        (DELETE, name) => difference.going.extend(estate.member(name)),
        (REPLACE, name) => {
            let old = estate.member(name);
            let pool =
                settings.pools.iter().find(|pool| old.is_some_and(|it| it.pool.as_ref() == Some(&pool.name)));
            let pool = pool.ok_or_else(|| {
                let message = format!("The spec has no place for a successor of {name}.");
                Error::conflict(message, "Apply the spec to remove it.")
            })?;
            difference.going.extend(old);
            difference
                .coming
                .push(order(names::machine(&spec.name, &pool.name, &mut taken_names(estate)), pool));
        }
        _ => return Err(Error::internal(format!("the action {action} has no plan"))),
    }
    apply::plan(&settings, estate, difference)
}
