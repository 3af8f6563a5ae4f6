//! A cluster's state as the user sees it: machines with their problems, facts, and what can be done.

use std::collections::BTreeMap;

use keelyard_model::{
    ActionTarget, ClusterAction, ClusterSpec, Error, ErrorCode, Machine, Result, Role, Timestamp, text,
};
use keelyard_operations::Observed;

use crate::state::State;
use crate::{Host, Terms};

pub const REBOOT: &str = "reboot";
pub const RENEW: &str = "renew-certificates";
pub const SNAPSHOT: &str = "snapshot";
pub const RESTORE: &str = "restore";
pub const REPLACE: &str = "replace";
pub const DELETE: &str = "delete";
pub const DELETE_POOL: &str = "delete-pool";
const WARN_DAYS: i64 = 90;

pub fn observed(spec: &ClusterSpec, terms: &Terms, state: &State) -> Result<Observed> {
    let machines: Vec<_> =
        state.servers_first().into_iter().map(|host| machine(terms, state, host)).collect();
    let lists_snapshots = machines
        .iter()
        .any(|machine| machine.role == Role::ControlPlane && state.probe(&machine.name).is_some());
    let mut offered = if state.record.founded { actions(state, &machines) } else { Vec::new() };
    if state.record.founded && terms.counts_machines {
        offered.extend(pool_actions(spec, state, &machines));
    }
    Ok(Observed {
        resources: state.held.machines.iter().map(Host::resource).chain(state.held.others.clone()).collect(),
        stopped: false,
        actions: offered,
        snapshots: lists_snapshots.then(|| state.snapshots()),
        facts: facts(state, &machines),
        machines,
        detail: serde_json::to_value(state).map_err(Error::internal)?,
    })
}

fn machine(terms: &Terms, state: &State, host: &Host) -> Machine {
    let name = &host.slot.name;
    let probe = state.probe(name);
    let running = state.node(name).and_then(|node| node.version());
    let boot_warning = probe
        .filter(|probe| probe.has_boot_errors && terms.boots_from_user_data)
        .map(|_| "cloud-init reported errors. Read its log.".into());
    let certificates_expire_at = probe.and_then(|probe| probe.certificates_expire_at);
    Machine {
        name: name.clone(),
        pool: host.slot.pool.clone(),
        role: host.slot.role,
        address: host.address.clone(),
        architecture: probe.map(|probe| probe.architecture.clone()),
        version: running.or(probe.and_then(|probe| probe.version)).map(String::from),
        problem: fault(state, name).or_else(|| expiry_warning(certificates_expire_at?)).or(boot_warning),
        certificates_expire_at,
    }
}

/// Why the machine is not a working node, if it is not.
pub fn fault(state: &State, name: &str) -> Option<String> {
    let probe = match state.probes.get(name)? {
        Ok(probe) => probe,
        Err(error) if error.code == ErrorCode::Untrusted => return Some(error.to_string()),
        Err(error) => return Some(error.message.clone()),
    };
    let fault = if let Some(path) = &probe.foreign {
        format!("It has an installation that is not this cluster's: {path}.")
    } else if !probe.has_joined() {
        "k3s is not set up on it. Apply the spec to make it a node.".into()
    } else if probe.generation < state.record.generation {
        "It has not rejoined since a snapshot was restored. Apply the spec.".into()
    } else if !probe.is_running() {
        format!("Its k3s service is {}.", probe.service)
    } else if let Err(error) = &state.api {
        error.message.clone()
    } else if state.node(name).is_none() {
        "It is not a node of the cluster. Apply the spec.".into()
    } else if !state.is_ready(name) {
        "Its node is not Ready.".into()
    } else {
        return None;
    };
    Some(fault)
}

fn expiry_warning(expiry: Timestamp) -> Option<String> {
    let seconds = expiry.as_second() - Timestamp::now().as_second();
    let warning = match seconds / 86_400 {
        _ if seconds <= 0 => "have expired".into(),
        days @ ..WARN_DAYS => format!("expire in {}", text::count(days as usize, "day")),
        _ => return None,
    };
    Some(format!("Its certificates {warning}. Renew them."))
}

fn facts(state: &State, machines: &[Machine]) -> BTreeMap<String, String> {
    let expiry = machines.iter().filter_map(|machine| machine.certificates_expire_at).min();
    let facts = [
        ("k3s", state.record.pin.as_ref().map(|pin| pin.release.version.to_string())),
        ("API address", state.record.api_address.as_ref().map(ToString::to_string)),
        ("Certificates expire", expiry.map(|expiry| expiry.strftime("%Y-%m-%d").to_string())),
    ];
    facts.into_iter().filter_map(|(title, fact)| Some((title.into(), fact?))).collect()
}

fn action(verb: &str, title: &str, description: &str, target: Option<ActionTarget>) -> ClusterAction {
    ClusterAction {
        id: match &target {
            Some(target) => format!("{verb}/{}", target.name()),
            None => verb.into(),
        },
        title: title.into(),
        description: description.into(),
        needs_review: verb != SNAPSHOT,
        target,
    }
}

/// etcd needs an odd number of servers, so one can be replaced but not deleted.
fn pool_actions(spec: &ClusterSpec, state: &State, machines: &[Machine]) -> Vec<ClusterAction> {
    let machine = |name: &String| Some(ActionTarget::Machine(name.clone()));
    let mut actions = Vec::new();
    for Machine { name, role, .. } in machines {
        actions.push(action(
            REPLACE,
            "Replace",
            "Adds a new machine, then drains and deletes this one.",
            machine(name),
        ));
        if *role == Role::Worker {
            let description = "Drains and deletes this machine, and lowers its pool's count.";
            actions.push(action(DELETE, "Delete", description, machine(name)));
        }
    }
    for stray in state.held.strays().filter(|stray| state.held.machine(&stray.name).is_none()) {
        actions.push(action(
            DELETE,
            "Delete",
            "Deletes this machine, which is in no pool.",
            machine(&stray.name),
        ));
    }
    for pool in spec.pools.iter().filter(|pool| pool.role == Role::Worker) {
        let description = "Drains and deletes the pool's machines, and takes it out of the spec.";
        actions.push(action(
            DELETE_POOL,
            "Delete pool",
            description,
            Some(ActionTarget::Pool(pool.name.clone())),
        ));
    }
    actions
}

fn actions(state: &State, machines: &[Machine]) -> Vec<ClusterAction> {
    let mut actions = vec![
        action(SNAPSHOT, "Snapshot", "Saves etcd's data on a server.", None),
        action(REBOOT, "Reboot", "Drains and reboots each machine in turn.", None),
        action(
            RENEW,
            "Renew certificates",
            "Restarts k3s with new certificates on each machine in turn.",
            None,
        ),
    ];
    for machine in
        machines.iter().filter(|machine| state.probe(&machine.name).is_some_and(|probe| probe.has_joined()))
    {
        let target = ActionTarget::Machine(machine.name.clone());
        actions.push(action(REBOOT, "Reboot", "Drains and reboots this machine.", Some(target)));
    }
    for snapshot in state.snapshots() {
        let description = "Returns every Kubernetes object to what this snapshot holds.";
        actions.push(action(RESTORE, "Restore", description, Some(ActionTarget::Snapshot(snapshot.name))));
    }
    actions
}
