//! Deleting machines of another tool's cluster. A contract can only be cancelled whole.

use std::collections::{BTreeMap, BTreeSet};

use keelyard_model::{Error, Result};
use keelyard_provider_kit::settings::quoted;
use keelyard_tfchain::Call;
use keelyard_zos::{Data, Deployment, State};

use crate::found::{Contents, Found, Inspected};
use crate::grid::Grid;

/// As `Instance::id`. A contract whose machines are not known has its own id there.
pub fn instance_id(contract: u64, machine: &str) -> String {
    format!("{contract}/{machine}")
}

pub async fn cancel_machines(grid: &Grid, cluster: &str, ids: &[String]) -> Result<()> {
    let mut chosen = BTreeMap::<u64, BTreeSet<&str>>::new();
    for id in ids {
        let (contract, machine) = id.split_once('/').unwrap_or((id, ""));
        let contract = contract.parse().map_err(|_| stranger(&quoted(id)))?;
        chosen.entry(contract).or_default().extend(Some(machine).filter(|name| !name.is_empty()));
    }
    let found = Found::read(grid).await?;
    let own = found.clusters().remove(cluster).unwrap_or_default();
    let mut calls = Vec::new();
    for (id, machines) in chosen {
        match own.iter().find(|it| it.held.contract.id == id && it.held.network().is_none()) {
            Some(contract) => check_holds_only(contract, &machines)?,
            None if grid.block.contract(id).await?.is_none() => continue,
            None => return Err(stranger(&format!("Contract {id}"))),
        }
        calls.push(Call::CancelContract { id });
    }
    // A cancellation that goes unheard leaves nothing to find again, so no ticket is kept.
    let outcomes = grid.chain.write(&grid.account.identity, &calls, |_| async { Ok(()) }).await?;
    let mut refusals = outcomes.into_iter().filter_map(Result::err);
    refusals.find(|refusal| refusal.name != "ContractNotExists").map_or(Ok(()), |refusal| Err(refusal.into()))
}

fn stranger(what: &str) -> Error {
    let message = format!("{what} is no machine of this cluster, so nothing was deleted.");
    Error::conflict(message, "Look at the cluster's machines again.")
}

fn check_holds_only(contract: &Inspected, machines: &BTreeSet<&str>) -> Result<()> {
    let id = contract.held.contract.id;
    let deployment = match &contract.contents {
        Contents::Deployed(deployment) => deployment,
        Contents::Empty => return Ok(()),
        Contents::Unreachable | Contents::NotAsked => {
            let message =
                format!("The node could not be asked what contract {id} holds, so nothing was deleted.");
            return Err(Error::conflict(message, "Try again later, or cancel it on ThreeFold's dashboard."));
        }
    };
    let Some(other) = first_other(deployment, machines) else { return Ok(()) };
    Err(Error::conflict(
        format!("Contract {id} also holds {}, so nothing was deleted.", quoted(other)),
        "Choose all of its machines, or use the tool that made the cluster.",
    ))
}

/// A workload that is neither one of the machines, nor a disk or address of theirs.
pub fn first_other<'a>(deployment: &'a Deployment, machines: &BTreeSet<&str>) -> Option<&'a str> {
    let mut theirs = BTreeSet::new();
    for workload in deployment.workloads.iter().filter(|it| machines.contains(it.name.as_str())) {
        if let Data::Machine(machine) | Data::LightMachine(machine) = &workload.data {
            theirs.extend([&workload.name, &machine.network.public_ip]);
            theirs.extend(machine.mounts.iter().map(|mount| &mount.name));
        }
    }
    let mut live = deployment.workloads.iter().filter(|it| it.result.state != State::Deleted);
    live.find(|it| !theirs.contains(&it.name)).map(|it| it.name.as_str())
}
