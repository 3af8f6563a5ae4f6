//! Finds what would make an installation fail, before anything is installed.

use std::collections::HashMap;

use keelyard_model::{Error, Result, Role};
use keelyard_operations::wait::until;
use serde_json::{Value, json};

use super::Work;
use crate::probe::Probe;
use crate::releases::Release;
use crate::{Host, Terms};

impl Work<'_> {
    pub(super) async fn check(&self, name: &str, release: &Release) -> Result<Value> {
        let Terms { boot_time, boots_from_user_data, .. } = self.supplier().terms();
        if boots_from_user_data {
            self.enter(name).await?;
        }
        let remote = self.cluster.remote(name).await?;
        let probe = if boot_time.is_zero() {
            remote.probe().await?
        } else {
            until(boot_time, || remote.probe()).await?
        };
        self.check_claim(remote.host, &probe)?;
        check_fitness(remote.host, &probe)?;
        checksum_for(name, &probe, release)?;
        Ok(json!({"machine": name, "identity": probe.identity}))
    }

    pub(super) fn compare(&self, checks: &[String]) -> Result<()> {
        let mut seen = HashMap::new();
        for output in checks.iter().filter_map(|check| self.context.output(check)) {
            let Some((identity, machine)) = output["identity"].as_str().zip(output["machine"].as_str())
            else {
                continue;
            };
            if let Some(other) = seen.insert(identity.to_owned(), machine.to_owned()) {
                return Err(listed_twice(&other, machine));
            }
        }
        Ok(())
    }

    fn check_claim(&self, host: &Host, probe: &Probe) -> Result<()> {
        let name = &host.slot.name;
        if let Some(path) = &probe.foreign {
            return Err(Error::conflict(
                format!("{name} ({}) already has k3s or another Kubernetes: it has {path}.", host.address),
                "Uninstall that yourself, or use another machine.",
            ));
        }
        if let Some(other) =
            probe.node.as_ref().filter(|node| *node != name && self.cluster.held.machine(node).is_some())
        {
            return Err(listed_twice(other, name));
        }
        if probe.generation > self.cluster.record.generation {
            return Err(Error::conflict(
                format!("{name} holds a later state of this cluster than the vault knows."),
                "If a restore was cut off, restore the snapshot again. Otherwise restore a newer backup of the vault.",
            ));
        }
        Ok(())
    }
}

fn listed_twice(one: &str, other: &str) -> Error {
    Error::invalid(format!("{one} and {other} are the same machine."), "List it under one address only.")
        .at("pools")
}

fn check_fitness(host: &Host, probe: &Probe) -> Result<()> {
    let name = &host.slot.name;
    if !probe.lacks.is_empty() {
        let message = format!("{name} ({}) lacks {}.", host.address, probe.lacks.join(" and "));
        return Err(Error::conflict(message, "Install that, or use another machine."));
    }
    // The kernel keeps a part of the nominal size for itself.
    let (least_mib, needs) = match host.slot.role {
        Role::ControlPlane => (1600, "a server needs 2 GB"),
        Role::Worker => (400, "a worker needs 512 MB"),
    };
    if probe.memory_mib < least_mib {
        let message =
            format!("{name} ({}) has {} MiB of memory, and {needs}.", host.address, probe.memory_mib);
        return Err(Error::conflict(message, "Give it more, or use another machine."));
    }
    Ok(())
}

pub(super) fn checksum_for<'a>(name: &str, probe: &Probe, release: &'a Release) -> Result<&'a String> {
    release.sha256.get(&probe.architecture).ok_or_else(|| {
        let built: Vec<_> = release.sha256.keys().map(String::as_str).collect();
        Error::conflict(
            format!(
                "{name} has the architecture {}, for which there is no k3s {}.",
                probe.architecture, release.version
            ),
            format!("Use a machine that is {}.", built.join(" or ")),
        )
    })
}
