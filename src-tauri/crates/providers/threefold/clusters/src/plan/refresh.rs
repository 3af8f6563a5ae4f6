//! Makes the spec and the ledger follow the Grid. It cancels no machine.

use keelyard_model::{ClusterSpec, Plan, Result, Role};

use super::difference::names_of;
use super::in_turn;
use crate::estate::{Estate, Machine, Standing};
use crate::ledger::Shape;
use crate::settings::{PoolSettings, Settings, pool_of};
use crate::task::{Adoptee, Task};

const NEW_POOL: &str = "adopted";

/// With the pools that it has by default written out.
pub fn with_pools(spec: &ClusterSpec) -> Result<ClusterSpec> {
    let mut spec = spec.clone();
    if spec.pools.is_empty() {
        let pools = Settings::read(&spec)?.pools;
        spec.pools = pools.iter().map(|it| pool_of(&it.name, it.role, it.count, it.shape, it.node)).collect();
    }
    Ok(spec)
}

pub fn spec_after(spec: &ClusterSpec, estate: &Estate) -> Result<ClusterSpec> {
    let mut spec = with_pools(spec)?;
    for machine in estate.outsiders().filter(|machine| machine.role == Role::Worker) {
        let Some(shape) = nearest_shape(&spec, machine) else { continue };
        if home(&Settings::read(&spec)?, machine, shape).is_none() {
            let mut names = (1..).map(|n| if n == 1 { NEW_POOL.into() } else { format!("{NEW_POOL}{n}") });
            let name = names.find(|name| spec.pools.iter().all(|pool| pool.name != *name));
            spec.pools.push(pool_of(&name.unwrap_or_default(), Role::Worker, 1, shape, None));
        }
    }
    let adoptees = adoptees(&spec, estate)?;
    for pool in spec.pools.iter_mut().filter(|pool| pool.role == Role::Worker) {
        let members =
            estate.members().filter(|it| it.pool.as_ref() == Some(&pool.name) && it.standing.is_billed());
        let count = (members.count() + adoptees.iter().filter(|it| it.pool == pool.name).count()) as u32;
        pool.count = Some(count);
        pool.min = pool.min.map(|min| min.min(count));
        pool.max = pool.max.map(|max| max.max(count));
    }
    Ok(spec)
}

pub fn plan(spec: &ClusterSpec, estate: &Estate) -> Result<Plan> {
    let adoptees = adoptees(spec, estate)?;
    let ended = estate.members().filter(|it| it.role == Role::Worker && !it.standing.is_billed());
    let ended: Vec<_> = ended.filter(|it| adoptees.iter().all(|new| new.name != it.name)).collect();
    let is_adopted = |it: &Machine| adoptees.iter().any(|new| Some(new.contract) == it.contract);
    let silent = estate.members().filter(|machine| machine.standing == Standing::Unreachable);
    let lists = [
        (names_of(ended.iter().copied()), "These have no contract, and leave the cluster and its spec"),
        (
            names_of(estate.outsiders().filter(|it| is_adopted(it))),
            "Later applies and a destroy can delete these",
        ),
        (names_of(estate.outsiders().filter(|it| !is_adopted(it))), "These cannot be adopted"),
        (names_of(silent), "These are unreachable, still billed, and stay"),
    ];
    let lists = lists.into_iter().filter(|(names, _)| !names.is_empty());
    let mut notes: Vec<_> = lists.map(|(names, lead)| format!("{lead}: {names}.")).collect();
    if estate.master().is_some_and(|master| master.standing == Standing::Cancelled) {
        notes
            .push("The master's contract has ended. Destroy the cluster to stop paying for the rest.".into());
    }
    let mut tasks = Vec::new();
    if !adoptees.is_empty() {
        tasks.push(Task::Adopt { machines: adoptees });
    }
    if !ended.is_empty() {
        tasks.push(Task::Cancel { machines: ended.iter().map(|machine| machine.name.clone()).collect() });
        tasks.push(Task::Prune { keep: Vec::new() });
    }
    Ok(Plan { notes, ..in_turn(tasks)? })
}

fn adoptees(spec: &ClusterSpec, estate: &Estate) -> Result<Vec<Adoptee>> {
    let settings = Settings::read(spec)?;
    let has_master = estate.master().is_some_and(|master| master.standing.is_billed());
    let adoptee = |machine: &Machine| {
        let shape = nearest_shape(spec, machine).filter(|_| machine.role == Role::Worker || !has_master)?;
        let planned =
            estate.member(&machine.name).filter(|it| it.shape == Some(shape) && it.node == machine.node);
        let planned = planned
            .and_then(|it| it.pool.clone())
            .filter(|name| settings.pools.iter().any(|it| it.name == *name));
        let pool = planned.or_else(|| Some(home(&settings, machine, shape)?.name.clone()))?;
        Some(Adoptee { name: machine.name.clone(), contract: machine.contract?, pool, shape })
    };
    Ok(estate.outsiders().filter_map(adoptee).collect())
}

/// What a pool that is written for the machine reads back as. `None` if it cannot be adopted.
fn nearest_shape(spec: &ClusterSpec, machine: &Machine) -> Option<Shape> {
    let shape = machine.shape.filter(|_| machine.is_adoptable)?;
    let mut spec = spec.clone();
    spec.pools.retain(|pool| pool.role != machine.role);
    spec.pools.push(pool_of(NEW_POOL, machine.role, 1, shape, None));
    Settings::read(&spec)
        .ok()?
        .pools
        .into_iter()
        .find(|pool| pool.role == machine.role)
        .map(|pool| pool.shape)
}

/// A pool in which the next apply would leave the machine as it is.
fn home<'a>(settings: &'a Settings, machine: &Machine, shape: Shape) -> Option<&'a PoolSettings> {
    let suits = |pool: &PoolSettings| {
        pool.shape == shape
            && pool.mycelium_seed.is_none()
            && pool.node.is_none_or(|node| node == machine.node)
    };
    settings.pools.iter().find(|pool| pool.role == machine.role && (pool.role != Role::Worker || suits(pool)))
}
