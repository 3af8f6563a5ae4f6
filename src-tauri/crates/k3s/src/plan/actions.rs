//! The plans for snapshots, restores, reboots and new certificates.

use keelyard_model::{ClusterSpec, Error, Plan, Result, Role, Timestamp, text};

use super::{Stages, after_add_ons, marks_of, snapshot};
use crate::probe::Probe;
use crate::report::{self, REBOOT, RENEW, RESTORE, SNAPSHOT};
use crate::snapshots::no_such_snapshot;
use crate::state::State;
use crate::task::Task;
use crate::{Host, Supplier};

pub fn plan(supplier: &dyn Supplier, spec: &ClusterSpec, action: &str, state: &State) -> Result<Plan> {
    let mut stages = Stages::new();
    match action.split_once('/').unwrap_or((action, "")) {
        (SNAPSHOT, "") => stages.in_turn([snapshot("on-demand", Vec::new())]),
        (RENEW, "") => renew(&mut stages, state)?,
        (REBOOT, "") => {
            for host in state.servers_first() {
                if let Some(fault) = report::fault(state, &host.slot.name) {
                    return Err(unfit(host, &fault));
                }
                reboot(&mut stages, state, host)?;
            }
            stages.in_turn([Task::Refresh]);
        }
        (REBOOT, name) if let Some(host) = state.held.machine(name) => reboot(&mut stages, state, host)?,
        (RESTORE, name) => {
            restore(&mut stages, spec, state, name)?;
            if supplier.cloud().is_some() {
                // The snapshot's may hold a revoked token, or another cluster's network and labels.
                stages.in_turn([Task::AddOns { lasting: true }]);
                stages.note("Volumes in a snapshot of another cluster stay marked as that cluster's. Destroy it without deleting its volumes.");
            }
        }
        _ if let Some(own) = supplier.actions(&state.held).into_iter().find(|own| own.offer.id == action) => {
            stages.in_turn(own.before.into_iter().map(|chore| Task::Chore { chore, awaits_add_ons: false }));
            stages.in_turn([Task::AddOns { lasting: true }]);
            stages.in_turn(after_add_ons(&own.after));
        }
        _ => {
            let message = format!("This cluster has no action \"{}\".", text::one_line(action));
            return Err(Error::invalid(message, "Choose one from its list."));
        }
    }
    Ok(stages.plan)
}

fn unfit(host: &Host, fault: &str) -> Error {
    Error::conflict(
        format!("{} is not healthy. {fault}", host.slot.name),
        "Mend or remove that machine first.",
    )
}

fn joined<'a>(state: &'a State, host: &Host) -> Result<&'a Probe> {
    let probe = state.probe(&host.slot.name).filter(|probe| probe.has_joined());
    probe.ok_or_else(|| unfit(host, &report::fault(state, &host.slot.name).unwrap_or_default()))
}

fn reboot(stages: &mut Stages, state: &State, host: &Host) -> Result<()> {
    let (machine, boot) = (host.slot.name.clone(), joined(state, host)?.boot.clone());
    let gentle = state.is_ready(&machine);
    // With one node, its pods have nowhere to go.
    if gentle && state.nodes().len() > 1 {
        stages.in_turn([Task::Drain { machine: machine.clone(), for_good: false }]);
    } else {
        stages.note(format!("{machine} is not drained first."));
    }
    stages.in_turn([Task::Reboot { machine, boot, gentle }]);
    Ok(())
}

fn renew(stages: &mut Stages, state: &State) -> Result<()> {
    // Once certificates have expired, no server becomes ready before most have new ones.
    let gentle = state.api.is_ok();
    if let Err(error) = &state.api {
        let mut expiries = state.probes.values().flatten().filter_map(|probe| probe.certificates_expire_at);
        if !expiries.any(|expiry| expiry < Timestamp::now()) {
            let message = format!(
                "{} No certificate has expired, and restarting blindly could stop a healthy cluster.",
                error.message
            );
            return Err(Error::conflict(message, "Make the cluster's API reachable from here first."));
        }
        stages.note("Certificates have expired and the API does not answer, so k3s is restarted everywhere without waiting.");
    }
    for host in state.servers_first() {
        joined(state, host)?;
        stages.in_turn([Task::Renew { machine: host.slot.name.clone(), gentle }]);
    }
    stages.in_turn([Task::Refresh]);
    stages.note("Pods keep running. Kubeconfigs exported with secrets keep their old expiry date.");
    Ok(())
}

fn restore(stages: &mut Stages, spec: &ClusterSpec, state: &State, name: &str) -> Result<()> {
    let snapshots = state.snapshots();
    let found = snapshots.iter().find(|snapshot| snapshot.name == name);
    let source =
        found.and_then(|found| state.held.machine(&found.machine)).ok_or_else(|| no_such_snapshot(name))?;
    let is_usable = |host: &&Host| state.probe(&host.slot.name).is_some_and(|probe| probe.version.is_some());
    let (rejoining, absent): (Vec<&Host>, Vec<_>) =
        state.servers_first().into_iter().filter(|host| *host != source).partition(is_usable);
    // An absent server is no etcd member any more, and its Node would pass for one that is down.
    let keeps_node = |host: &&Host| host.slot.role == Role::Worker || !absent.contains(host);
    let generations = state.probes.values().flatten().map(|probe| probe.generation);

    stages.at_once(rejoining.iter().map(|host| Task::Suspend { machine: host.slot.name.clone() }));
    stages.in_turn([
        Task::Restore {
            machine: source.slot.name.clone(),
            snapshot: name.into(),
            generation: generations.fold(state.record.generation, u32::max).saturating_add(1),
            marks: marks_of(spec, &source.slot),
            others: snapshots.iter().map(|snapshot| snapshot.name.clone()).collect(),
        },
        Task::Prune {
            keep: state.held.machines.iter().filter(keeps_node).map(|host| host.slot.name.clone()).collect(),
        },
    ]);
    let joins = |role| {
        rejoining.iter().filter(move |host| host.slot.role == role).map(|Host { slot, .. }| Task::Join {
            machine: slot.name.clone(),
            marks: marks_of(spec, slot),
            leaves_on_undo: false,
        })
    };
    stages.in_turn(joins(Role::ControlPlane));
    stages.at_once(joins(Role::Worker));

    stages.note("Every Kubernetes object returns to what the snapshot holds. The data in volumes does not.");
    stages
        .note("A snapshot of another cluster brings its certificates, so exported kubeconfigs stop working.");
    for host in absent {
        let name = &host.slot.name;
        stages.note(format!(
            "{name} does not answer or has no k3s. Once it is back, apply the spec at once to rejoin it."
        ));
    }
    Ok(())
}
