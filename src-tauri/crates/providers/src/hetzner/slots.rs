//! The machines that a spec asks for, given what exists and what can be ordered.

use std::collections::{BTreeMap, BTreeSet};

use keelyard_k3s::{Holdings, Slot, counted_slots};
use keelyard_model::{ClusterSpec, Error, Result};
use serde::{Deserialize, Serialize};

use super::api::{Api, read};
use super::estate::Detail;
use super::objects::Kind;
use super::{foundations, settings, validate};

#[derive(Serialize, Deserialize)]
pub struct Surroundings {
    /// Server names are unique in a project.
    taken_names: BTreeSet<String>,
    /// By pool: why no more of its machines can be ordered.
    hindrances: BTreeMap<String, Error>,
}

pub async fn surroundings(api: &Api, spec: &ClusterSpec) -> Result<Surroundings> {
    let (servers, catalogue) = tokio::try_join!(api.list(Kind::Server, &[]), api.catalogue())?;
    let location = settings::location(spec);
    let hindrances = spec.pools.iter().enumerate().filter_map(|(index, pool)| {
        let fault = validate::orderable(pool, &location, &catalogue).err()?;
        Some((pool.name.clone(), validate::in_pool(index, fault)))
    });
    Ok(Surroundings {
        taken_names: servers.iter().map(|server| server.name().to_lowercase()).collect(),
        hindrances: hindrances.collect(),
    })
}

pub fn wanted(spec: &ClusterSpec, held: &Holdings) -> Result<Vec<Slot>> {
    check_unmoved(spec, held)?;
    let surroundings =
        held.surroundings.clone().unwrap_or_else(|| Err(Error::internal("the project was not read")));
    let Surroundings { taken_names, hindrances } = read(&surroundings?)?;
    let slots = counted_slots(spec, held, taken_names, settings::request_of)?;
    let mut coming = slots.iter().filter(|slot| held.machines.iter().all(|host| host.slot != **slot));
    match coming.find_map(|slot| hindrances.get(&slot.pool)) {
        Some(hindrance) => Err(hindrance.clone()),
        None => Ok(slots),
    }
}

fn check_unmoved(spec: &ClusterSpec, held: &Holdings) -> Result<()> {
    let Detail { location, outsider, .. } = read(&held.detail)?;
    let wanted = foundations::kinds(spec);
    let is_dropped =
        |kind: Kind| !wanted.contains(&kind) && held.others.iter().any(|other| other.kind == kind.noun());
    let (field, what) = if location.is_some_and(|location| location != settings::location(spec)) {
        ("location", "location")
    } else if is_dropped(Kind::Balancer) || is_dropped(Kind::PrimaryIp) {
        ("settings.apiAccess", "way to the API")
    } else if is_dropped(Kind::Network) || outsider.is_some() {
        ("settings.network", "network")
    } else {
        return Ok(());
    };
    let action = "Keep it as it was. If the cluster is still being created, roll that back and start again.";
    Err(Error::invalid(format!("The cluster's {what} cannot change."), action).at(field))
}
