//! A cluster's estate as the user sees it: machines with their problems, facts, and what can be done.

use std::collections::BTreeMap;

use keelyard_k3s::ApiAddress;
use keelyard_model::{ActionTarget, ClusterAction, ClusterSpec, Error, Result, Role};
use keelyard_operations::{Observed, Subject};
use serde::{Deserialize, Serialize};

use crate::estate::{Estate, Machine, Standing};
use crate::grid::Grid;
use crate::placement;
use crate::plan::Difference;
use crate::settings::Settings;

pub const REFRESH: &str = "refresh";
pub const UPDATE_TWIN: &str = "update-twin";
pub const REPLACE: &str = "replace";
pub const DELETE: &str = "delete";
pub const DELETE_POOL: &str = "delete-pool";

/// `Observed::detail`.
#[derive(Serialize, Deserialize)]
pub struct Detail {
    pub estate: Estate,
    /// A node for each machine that an apply would add. Its failure must not hold up a destroy.
    pub placed: Result<Vec<u32>>,
}

impl Detail {
    pub async fn read(grid: &Grid, subject: &Subject) -> Result<Self> {
        let estate = Estate::read(grid, subject).await?;
        let placed = async {
            // As after a destroy or a roll back. If an apply follows, its check picks the nodes.
            if estate.network_name.is_some() && estate.machines.is_empty() {
                return Ok(Vec::new());
            }
            let settings = Settings::read(&subject.spec)?;
            let needs = Difference::between(&subject.spec, &settings, &estate)?.needs();
            let held: Vec<_> = estate.members().map(|machine| machine.node).collect();
            placement::place(grid, &settings, &needs, &held).await
        };
        Ok(Self { placed: placed.await, estate })
    }

    pub fn of(observed: &Observed) -> Result<Self> {
        Self::deserialize(&observed.detail).map_err(Error::internal)
    }

    pub fn observed(&self, spec: &ClusterSpec) -> Result<Observed> {
        let estate = &self.estate;
        Ok(Observed {
            resources: estate.resources(),
            actions: actions(spec, estate),
            machines: estate.machines.iter().map(|found| machine(estate, found)).collect(),
            facts: facts(estate),
            detail: serde_json::to_value(self).map_err(Error::internal)?,
            ..Observed::default()
        })
    }
}

fn machine(estate: &Estate, machine: &Machine) -> keelyard_model::Machine {
    let outside = machine.pool.is_none().then(|| match machine.is_adoptable {
        true => "It is in no pool. Refresh the cluster to adopt it.".into(),
        false => "It is in no pool, and cannot be adopted.".into(),
    });
    let part = estate.networks.iter().find(|part| part.node == machine.node);
    let cut_off = part.filter(|part| part.standing == Standing::Cancelled).map(|part| {
        format!("The network's contract on node {} has been cancelled. Apply the spec.", part.node)
    });
    keelyard_model::Machine {
        name: machine.name.clone(),
        pool: machine.pool.clone().unwrap_or_default(),
        role: machine.role,
        address: machine.addresses.ways_in().into_iter().next().unwrap_or_default(),
        architecture: None,
        version: None,
        problem: machine.standing.problem().or(outside).or(cut_off),
        certificates_expire_at: None,
    }
}

fn facts(estate: &Estate) -> BTreeMap<String, String> {
    let grace_ends = estate.machines.iter().filter_map(|machine| match machine.standing {
        Standing::Grace { ends } => Some(ends),
        _ => None,
    });
    let network = estate.network_name.as_ref().zip(estate.ip_range.as_ref());
    let deaf = "It names another relay or key, so the nodes cannot be asked.";
    let facts = [
        ("API address", estate.api_host.as_ref().map(|host| ApiAddress::of_server(host).to_string())),
        ("API access", estate.api_note.clone()),
        ("Network", network.map(|(name, range)| format!("{name}, {range}"))),
        ("Grace period ends", grace_ends.min().map(|ends| ends.strftime("%Y-%m-%d %H:%M UTC").to_string())),
        ("Twin", (!estate.hears_nodes).then(|| deaf.into())),
    ];
    facts.into_iter().filter_map(|(title, fact)| Some((title.into(), fact?))).collect()
}

fn actions(spec: &ClusterSpec, estate: &Estate) -> Vec<ClusterAction> {
    let mut actions = Vec::new();
    let mut offer = |verb: &str, title: &str, description: &str, target: Option<ActionTarget>| {
        let id = target.as_ref().map_or_else(|| verb.into(), |target| format!("{verb}/{}", target.name()));
        let (title, description) = (title.into(), description.into());
        actions.push(ClusterAction { id, title, description, target, needs_review: true });
    };
    if !estate.hears_nodes && !estate.machines.is_empty() {
        offer(UPDATE_TWIN, "Update twin", "Gives the twin the relay and key that Keelyard uses.", None);
    }
    if estate.is_founded || estate.outsiders().next().is_some() {
        let description = "Drops workers whose contracts have ended, and adopts those added elsewhere.";
        offer(REFRESH, "Refresh", description, None);
    }
    if estate.is_founded {
        for worker in estate.members().filter(|machine| machine.role == Role::Worker) {
            let target = || Some(ActionTarget::Machine(worker.name.clone()));
            offer(REPLACE, "Replace", "Adds a new machine, then drains and deletes this one.", target());
            offer(
                DELETE,
                "Delete",
                "Drains and deletes this machine, and lowers its pool's count.",
                target(),
            );
        }
        for pool in spec.pools.iter().filter(|pool| pool.role == Role::Worker) {
            let description = "Drains and deletes the pool's machines, and takes it out of the spec.";
            offer(DELETE_POOL, "Delete pool", description, Some(ActionTarget::Pool(pool.name.clone())));
        }
    }
    actions
}
