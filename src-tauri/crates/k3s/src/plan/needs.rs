//! What each wanted machine needs, and the changes that a cluster cannot make.

use keelyard_model::{ClusterSpec, Error, ErrorCode, Result, Role};

use crate::address::ApiAddress;
use crate::record::Pin;
use crate::state::State;
use crate::version::Version;
use crate::{Host, Slot, Supplier, Terms, settings};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// It is a running node.
    Nothing,
    /// It is a node, but does not answer over SSH.
    Unknown,
    /// It has k3s, which must be started or must join again.
    Rejoin,
    /// It has no Node, and has not been set up.
    SetUp,
    /// Its Node is left from a machine that is gone or was wiped.
    Replace,
}

impl Need {
    pub fn of(slot: &Slot, state: &State) -> Self {
        let has_node = state.node(&slot.name).is_some();
        match state.probes.get(&slot.name) {
            Some(Ok(probe)) if probe.has_joined() && probe.version.is_some() => {
                let is_current = probe.generation == state.record.generation;
                if is_current && has_node && probe.is_running() { Self::Nothing } else { Self::Rejoin }
            }
            Some(Err(_)) if has_node => Self::Unknown,
            _ if has_node => Self::Replace,
            _ => Self::SetUp,
        }
    }

    pub fn installs(self) -> bool {
        matches!(self, Self::SetUp | Self::Replace)
    }
}

/// The versions that a machine has on disk and is running.
pub fn versions(state: &State, name: &str) -> impl Iterator<Item = Version> + use<> {
    let on_disk = state.probe(name).filter(|probe| probe.has_joined()).and_then(|probe| probe.version);
    on_disk.into_iter().chain(state.node(name).and_then(|node| node.version()))
}

pub fn check(
    supplier: &dyn Supplier,
    spec: &ClusterSpec,
    wanted: &[Slot],
    target: &Pin,
    state: &State,
) -> Result<()> {
    check_roles(spec, wanted, state)?;
    check_host_keys(wanted, state)?;
    if !state.record.founded {
        return Ok(());
    }
    let terms = &supplier.terms();
    check_api_address(spec, terms, wanted, state)?;
    if supplier.has_cloud_controller(spec) != state.record.cloud_controller {
        return Err(Error::invalid(
            "The cloud controller cannot be switched on or off once the cluster exists.",
            "Keep the setting as it was, or create a new cluster.",
        )
        .at("settings.cloudController"));
    }
    // A node that lags, such as a dead one, must not hold up a change that is no upgrade.
    if state.record.pin.as_ref().is_none_or(|pin| pin.release.version != target.release.version) {
        let running: Vec<_> =
            state.held.machines.iter().flat_map(|host| versions(state, &host.slot.name)).collect();
        target.release.version.check_upgrade_from(&running)?;
    }
    let has_servers = state.held.machines.iter().any(|host| host.slot.role == Role::ControlPlane);
    let cause = match &state.api {
        Ok(_) if has_servers => return Ok(()),
        Ok(_) => "The cluster has no server left.",
        Err(error) => &error.message,
    };
    let last_resort = "Bring back more than half of its servers, or restore a snapshot. If all of them are lost, \
                       create a new cluster and restore a downloaded snapshot there.";
    Err(Error::conflict(
        format!(
            "{cause} Keelyard does not change a cluster that it cannot ask, and never starts one anew over it."
        ),
        format!("{last_resort} {}", terms.if_unreachable).trim_end(),
    ))
}

/// A machine with another host key may be another machine, so the spec is not known to be met.
fn check_host_keys(wanted: &[Slot], state: &State) -> Result<()> {
    let staying = state.held.machines.iter().filter(|host| wanted.contains(&host.slot));
    let mut errors = staying.filter_map(|host| state.probes.get(&host.slot.name)?.as_ref().err());
    errors.find(|error| error.code == ErrorCode::Untrusted).cloned().map_or(Ok(()), Err)
}

fn check_roles(spec: &ClusterSpec, wanted: &[Slot], state: &State) -> Result<()> {
    let changes = |slot: &&Slot| {
        let is_bare = state.probe(&slot.name).is_some_and(|probe| !probe.has_joined())
            && state.node(&slot.name).is_none();
        !is_bare && state.held.machine(&slot.name).is_some_and(|host| host.slot.role != slot.role)
    };
    let Some(slot) = wanted.iter().find(changes) else { return Ok(()) };
    let index = spec.pools.iter().position(|pool| pool.name == slot.pool).unwrap_or_default();
    let message =
        format!("The machine {} is in the cluster with another role, which cannot change.", slot.name);
    Err(Error::invalid(message, "Remove it and apply, then add it again.").at(format!("pools.{index}.role")))
}

fn check_api_address(spec: &ClusterSpec, terms: &Terms, wanted: &[Slot], state: &State) -> Result<()> {
    let Some(fixed) = &state.record.api_address else { return Ok(()) };
    let is_same = match settings::api_address(spec)? {
        Some(address) => address == *fixed,
        None if terms.supplies_api_address && state.held.api_address.is_none() => {
            return Err(Error::conflict(
                format!(
                    "The provider no longer has the cluster's API address, {fixed}, and a new one would differ."
                ),
                "Download a snapshot, create a new cluster, and restore it there.",
            ));
        }
        None if terms.supplies_api_address => {
            state.held.api_address.as_deref().and_then(ApiAddress::parse).as_ref() == Some(fixed)
        }
        None => wanted
            .iter()
            .filter(|slot| slot.role == Role::ControlPlane)
            .filter_map(|slot| state.held.machine(&slot.name))
            .any(|host| ApiAddress::of_server(&host.address) == *fixed),
    };
    if !is_same {
        return Err(Error::invalid(
            format!("The cluster's API address is {fixed}, and cannot change."),
            "Keep that address. To move, create a new cluster and restore a snapshot there.",
        )
        .at(settings::API_ADDRESS));
    }
    let is_leaving = |host: &&Host| wanted.iter().all(|slot| slot.name != host.slot.name);
    if let Some(host) = state.held.machines.iter().filter(is_leaving).find(|host| host.address == fixed.host)
    {
        return Err(Error::invalid(
            format!(
                "{} cannot be removed: the cluster's API address, {fixed}, is its own and cannot change.",
                host.slot.name
            ),
            "Keep a server at that address. To move, create a new cluster and restore a snapshot there.",
        )
        .at("pools"));
    }
    Ok(())
}
