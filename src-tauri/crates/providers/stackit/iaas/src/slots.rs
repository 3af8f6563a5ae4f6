//! The machines that a spec asks for, given what exists and what can be ordered.

use std::collections::{BTreeMap, BTreeSet};

use keelyard_k3s::{Holdings, Slot, counted_slots};
use keelyard_model::{ClusterSpec, Error, ErrorCode, Pool, Result};
use keelyard_provider_kit::settings::in_pool;
use keelyard_stackit_api::Api;
use serde::{Deserialize, Serialize};

use crate::catalogue::Catalogue;
use crate::holdings::Detail;
use crate::objects::Kind;
use crate::project::Project;
use crate::quota::Amounts;
use crate::recipe::Recipe;
use crate::{foundations, labels, settings, validate};

#[derive(Default, Serialize, Deserialize)]
pub struct Surroundings {
    pub free: Amounts,
    /// By machine type.
    pub types: BTreeMap<String, Amounts>,
    /// By pool: what each new machine takes besides.
    pub parts: BTreeMap<String, Amounts>,
    /// By pool: why no more of its machines can be ordered.
    hindrances: BTreeMap<String, Error>,
}

impl Surroundings {
    pub async fn read(project: &Project, spec: &ClusterSpec, catalogue: &Catalogue) -> Result<Self> {
        let types = catalogue.types.iter().map(|found| (found.name.to_lowercase(), Amounts::of_type(found)));
        let mut around =
            Self { free: Amounts::free(project, spec).await?, types: types.collect(), ..Self::default() };
        for (index, pool) in spec.pools.iter().enumerate() {
            match parts(project, spec, pool, catalogue).await {
                Ok(parts) => drop(around.parts.insert(pool.name.clone(), parts)),
                Err(fault) if fault.field.is_some() && fault.code == ErrorCode::Invalid => {
                    around.hindrances.insert(pool.name.clone(), in_pool(index, fault));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(around)
    }

    pub fn of(held: &Holdings) -> Result<Self> {
        let read = held.surroundings.as_ref().ok_or_else(|| Error::internal("the project was not read"))?;
        Api::read(read.as_ref().map_err(Clone::clone)?)
    }
}

async fn parts(project: &Project, spec: &ClusterSpec, pool: &Pool, catalogue: &Catalogue) -> Result<Amounts> {
    let recipe = Recipe::of(spec, pool)?;
    let (_, image) = validate::orderable(&recipe, pool.role, catalogue)?;
    validate::check_supplied(project, spec, pool.role, &recipe).await?;
    Ok(Amounts::of_parts(spec, pool.role, &recipe, image))
}

pub fn wanted(spec: &ClusterSpec, held: &Holdings) -> Result<Vec<Slot>> {
    check_unmoved(spec, held)?;
    let Surroundings { hindrances, .. } = Surroundings::of(held)?;
    let slots = counted_slots(spec, held, BTreeSet::new(), |pool| Ok(Recipe::of(spec, pool)?.request()))?;
    let mut coming = slots.iter().filter(|slot| held.machines.iter().all(|host| host.slot != **slot));
    match coming.find_map(|slot| hindrances.get(&slot.pool)) {
        Some(hindrance) => Err(hindrance.clone()),
        None => Ok(slots),
    }
}

fn check_unmoved(spec: &ClusterSpec, held: &Holdings) -> Result<()> {
    let Detail { fixed_access, fixed_network, .. } = Api::read(&held.detail)?;
    let (access, network) = (settings::api_access(spec)?.word(), settings::network(spec)?);
    let drops_network = !foundations::kinds(spec).contains(&Kind::Network)
        && held.others.iter().any(|other| other.kind == Kind::Network.noun());
    let (field, what) = if fixed_access.is_some_and(|fixed| fixed != access) {
        ("settings.apiAccess", "way to the API")
    } else if drops_network
        || fixed_network.is_some_and(|it| it != network.as_deref().unwrap_or(labels::OWN_NETWORK))
    {
        ("settings.network", "network")
    } else {
        return Ok(());
    };
    let action = "Keep it as it was. If the cluster is still being created, roll that back and start again.";
    Err(Error::invalid(format!("The cluster's {what} cannot change."), action).at(field))
}
