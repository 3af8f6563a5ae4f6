//! The plan that adds and removes machines, and keeps the network in step with them.

use keelyard_model::{Error, Plan, Result, Role};

use super::difference::{Difference, left_alone, names_of};
use super::in_turn;
use crate::audit::unrecorded;
use crate::estate::{Estate, Machine, NetworkPart, Standing};
use crate::settings::Settings;
use crate::task::{Order, Task};

pub const TWIN_NOTE: &str = "The twin names another relay or key than Keelyard uses. Keelyard will change that, \
                             which costs a small fee and affects your other ThreeFold tools.";

pub fn plan(settings: &Settings, estate: &Estate, difference: Difference) -> Result<Plan> {
    let Difference { coming, unfinished, going } = difference;
    let orders = [coming, unfinished].concat();
    check_complete(estate, &orders)?;
    check_whole_contracts(estate, &going)?;
    let machines: Vec<_> = orders.iter().map(|order| order.name.clone()).collect();
    let leaving: Vec<_> = going.iter().map(|machine| machine.name.clone()).collect();
    let builds =
        !orders.is_empty() || estate.networks.iter().any(|part| needs_mending(part, estate, &leaving));
    let mut notes = if orders.is_empty() { Vec::new() } else { order_notes(settings, estate, &orders) };
    // Old machines of a cluster that never came up hold nothing, and an old master is in the new one's way.
    let clears_first = !estate.may_hold_data() && !leaving.is_empty();

    let mut tasks = Vec::new();
    if builds {
        notes.extend((!estate.hears_nodes).then(|| TWIN_NOTE.into()));
        tasks.push(Task::Check { orders, foresees_twin_update: !estate.hears_nodes });
    }
    tasks.extend(clears_first.then(|| Task::Cancel { machines: leaving.clone() }));
    if builds {
        tasks.push(Task::NetworkContracts { leaving: leaving.clone() });
        tasks.push(Task::Network { leaving: leaving.clone() });
    }
    if !machines.is_empty() {
        tasks.push(Task::MachineContracts { machines: machines.clone() });
        tasks.push(Task::Machines { machines: machines.clone() });
    }
    let mut joining = machines;
    if !estate.is_founded {
        tasks.push(Task::Connect);
        joining.extend(
            estate.members().filter(|it| it.was_up && !leaving.contains(&it.name)).map(|it| it.name.clone()),
        );
    }
    if !joining.is_empty() {
        tasks.push(Task::Join { machines: joining, needs_api: !estate.is_founded || !going.is_empty() });
    }
    if !clears_first && !going.is_empty() {
        let running = going.iter().filter(|machine| machine.standing.is_billed() && machine.was_up);
        tasks.extend(running.map(|machine| Task::Drain { machine: machine.name.clone() }));
        tasks.push(Task::Cancel { machines: leaving });
        notes.push(
            "Workers are drained first; if the cluster's API is silent, Keelyard asks. Their disks are lost."
                .into(),
        );
    }
    if !going.is_empty() || estate.networks.iter().any(|part| part.is_spare) {
        tasks.push(Task::Prune { keep: Vec::new() });
    }
    notes.extend(left_alone(settings, estate));
    let removes = going.iter().filter_map(|machine| machine.resource()).collect();
    Ok(Plan { removes, notes, ..in_turn(tasks)? })
}

fn needs_mending(part: &NetworkPart, estate: &Estate, leaving: &[String]) -> bool {
    let mut here = estate.members().filter(|machine| machine.node == part.node).peekable();
    let is_being_left = here.peek().is_some() && here.all(|machine| leaving.contains(&machine.name));
    let is_broken = match part.standing {
        Standing::Unreachable | Standing::Grace { .. } => false,
        Standing::Cancelled => true,
        Standing::Unmade | Standing::NotDeployed => part.is_ours,
        _ => part.is_behind,
    };
    is_broken && !part.is_spare && !is_being_left
}

/// A ledger from an older backup must not lead to a second set of machines.
fn check_complete(estate: &Estate, orders: &[Order]) -> Result<()> {
    if orders.is_empty() {
        return Ok(());
    }
    let is_stray =
        |it: &&Machine| it.is_ours && estate.members().all(|member| member.contract != it.contract);
    let strays =
        names_of(estate.outsiders().filter(is_stray).filter(|it| it.standing != Standing::NotDeployed));
    if !strays.is_empty() {
        return Err(unrecorded(&strays));
    }
    estate.proxy_fault.clone().map_or(Ok(()), Err)
}

/// Other tools put several machines under one contract, which can only be cancelled whole.
fn check_whole_contracts(estate: &Estate, going: &[&Machine]) -> Result<()> {
    let stays = |other: &&Machine| other.pool.is_none() || going.iter().all(|it| it.name != other.name);
    for machine in going.iter().filter(|machine| machine.contract.is_some() && machine.standing.is_billed()) {
        let mates = estate.machines.iter().filter(|other| other.contract == machine.contract);
        let mates = names_of(mates.filter(stays).filter(|other| other.standing.is_billed()));
        if !mates.is_empty() {
            return Err(Error::conflict(
                format!("{} shares its contract with {mates}, which would go too.", machine.name),
                "Remove them together, or remove it with the tool that made it.",
            ));
        }
    }
    Ok(())
}

fn order_notes(settings: &Settings, estate: &Estate, orders: &[Order]) -> Vec<String> {
    let place = |order: &Order| match order.pinned.or(order.picked) {
        Some(node) => format!("{} on node {node}", order.name),
        None => format!("{} on a node that Keelyard picks", order.name),
    };
    let places: Vec<_> = orders.iter().map(place).collect();
    let mut notes = vec![format!("Each machine has a contract of its own: {}.", places.join(", "))];
    if orders.iter().any(|order| order.pinned.is_none() && order.picked.is_some()) {
        notes.push("If a node that Keelyard picked is silent or full by then, it picks again.".into());
    }
    if let Some(name) = settings.network.as_ref().filter(|_| !estate.is_founded) {
        notes.push(format!(
            "The network {name} is extended to these nodes. Its own contracts are never cancelled."
        ));
    }
    if let Some(master) = orders.iter().find(|order| order.role == Role::ControlPlane) {
        notes.push(
            "The Grid does not tell the master's SSH host key, so the first one seen is trusted.".into(),
        );
        let ways = [
            (master.shape.public_ipv6, "IPv6"),
            (settings.wireguard || settings.network.is_some(), "the network's WireGuard tunnel"),
            (master.shape.mycelium, "mycelium"),
            (master.shape.planetary, "the planetary network"),
        ];
        let ways: Vec<_> = ways.into_iter().filter_map(|(has, way)| has.then_some(way)).collect();
        if !master.shape.public_ipv4 {
            notes.push(format!(
                "The master has no public IPv4 address. To fetch the kubeconfig and use the cluster, this \
                 computer needs {}.",
                ways.join(" or ")
            ));
        }
    }
    notes
}
