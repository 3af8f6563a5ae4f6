//! The faults of a spec that only Alibaba Cloud's answers show.

use keelyard_model::{ClusterSpec, Error, Result};
use keelyard_provider_kit::settings::in_pool;

use crate::api::Api;
use crate::objects::made_as;
use crate::offer::Offer;
use crate::plan::orders::PoolOrder;
use crate::settings;

/// A cluster that exists may keep a version or type that is no longer sold, so its changes are judged by
/// the plan, which knows which cluster is meant. The name decides no more than that.
pub async fn seems_to_exist(api: &Api, spec: &ClusterSpec) -> Result<bool> {
    if matches!(settings::cluster_id(spec), Ok(Some(_))) {
        return Ok(true);
    }
    let namesakes = api.clusters(&[("name", &spec.name)]).await?;
    Ok(namesakes.iter().any(|found| found.name == spec.name && made_as(&found.tags).is_some()))
}

pub fn of_new_cluster(spec: &ClusterSpec, offer: &Offer) -> Vec<Error> {
    let mut faults = Vec::from_iter(offer.version(spec.version.as_deref()).err());
    if spec.pools.iter().all(|pool| pool.count == Some(0)) {
        faults.push(
            Error::invalid("A new cluster needs a worker.", "Add a pool with a count of 1 or more.")
                .at("pools"),
        );
    }
    match offer.check_zone(spec.location.as_deref()) {
        Err(fault) => faults.push(fault),
        Ok(()) => faults.extend(spec.pools.iter().enumerate().filter_map(|(index, pool)| {
            PoolOrder::new(pool, offer).err().map(|fault| in_pool(index, fault))
        })),
    }
    faults
}
