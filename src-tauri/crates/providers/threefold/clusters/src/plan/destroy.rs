//! The plan that cancels a cluster's contracts. It needs no node.

use keelyard_model::{Plan, Result};

use super::difference::names_of;
use super::in_turn;
use crate::estate::{Estate, Machine, Standing};
use crate::task::Task;

pub fn plan(estate: &Estate) -> Result<Plan> {
    let (ours, theirs): (Vec<_>, Vec<_>) = estate.machines.iter().partition(|machine| machine.is_ours);
    let (kept, going): (Vec<_>, Vec<_>) =
        estate.networks.iter().filter(|part| part.is_ours).partition(|part| part.outlives_cluster);
    let keep = kept.iter().map(|part| part.node).collect();
    let mut plan = in_turn([Task::CancelAll, Task::Prune { keep }])?;
    plan.removes.extend(ours.iter().copied().filter_map(Machine::resource));
    plan.removes.extend(going.iter().filter_map(|part| estate.resource_of(part)));
    plan.keeps.extend(theirs.iter().copied().filter_map(Machine::resource));
    plan.keeps.extend(kept.iter().filter_map(|part| estate.resource_of(part)));

    let network = estate.network_name.as_deref().unwrap_or_default();
    let silent = names_of(ours.iter().copied().filter(|machine| machine.standing == Standing::Unreachable));
    if !silent.is_empty() {
        plan.notes.push(format!(
            "The nodes of {silent} do not answer. Their contracts are cancelled all the same."
        ));
    }
    if !theirs.is_empty() {
        plan.notes.push(format!(
            "These workers were added elsewhere, and stay billed: {}. To destroy them too, refresh first.",
            names_of(theirs.iter().copied())
        ));
    }
    if kept.iter().any(|part| part.standing.is_billed()) {
        let users = theirs.iter().map(|machine| &machine.name).chain(&estate.other_users);
        let users = users.map(String::as_str).collect::<Vec<_>>().join(", ");
        let users = if users.is_empty() { "its other nodes" } else { &users };
        plan.notes.push(format!("Contracts of the network {network} stay, since it is needed by {users}."));
    }
    let foreign = estate
        .networks
        .iter()
        .filter(|part| !part.is_ours && part.standing.is_billed())
        .map(|part| part.node.to_string());
    let foreign = foreign.collect::<Vec<_>>().join(", ");
    if !foreign.is_empty() {
        plan.notes.push(format!(
            "The network {network} stays on the nodes where it was made elsewhere: {foreign}."
        ));
    }
    if !plan.keeps.is_empty() {
        let note = "Because something stays, the cluster is listed among the forgotten ones. Restore and destroy \
                    it again to cancel the rest.";
        plan.notes.push(note.into());
    }
    Ok(plan)
}
