//! Reads a cluster that was made elsewhere, so that it can be treated like a created one.

use keelyard_model::{ClusterSpec, Labels, Pool, Result, validate_labels};
use keelyard_operations::Adoption;
use keelyard_provider_kit::vault;
use serde_json::json;

use crate::api::{Api, Call, Product};
use crate::estate::Estate;
use crate::objects::{Cluster, NodePool, OWNER_TAG};
use crate::record::{ENTRY, Record};
use crate::settings::CLUSTER_ID;

pub async fn of(api: &Api, cluster: Cluster) -> Result<Adoption> {
    let is_up = cluster.state == "running" || cluster.is_busy() && !cluster.is_being_created();
    let kubeconfig = if is_up { Some(api.kubeconfig(&cluster).await?) } else { None };
    let record = Record {
        owner: Some(api.owner().await?),
        region: api.region.clone(),
        zone: zone(api, &cluster).await,
        cluster_id: Some(cluster.cluster_id.clone()),
        is_adopted: true,
        ..Record::default()
    };
    let estate = Estate {
        pools: api.pools(&cluster.cluster_id).await?,
        record,
        clusters: vec![cluster.clone()],
        ..Estate::default()
    };
    let spec = ClusterSpec {
        location: estate.zone().map(Into::into),
        version: Some(cluster.current_version.clone()).filter(|version| !version.is_empty()),
        pools: estate.pools.iter().map(pool).collect(),
        settings: [(CLUSTER_ID.into(), json!(cluster.cluster_id))].into_iter().collect(),
        ..ClusterSpec::new("", crate::ID)
    };
    Ok(Adoption {
        spec,
        secrets: [(ENTRY.into(), vault::entry(&estate.record)?)].into(),
        kubeconfig,
        facts: estate.facts(),
        labels: labels(&cluster),
        console_url: Some(cluster.console_url()),
    })
}

/// Newer clusters name no zone, so it is that of their first vSwitch, if the key may read it.
async fn zone(api: &Api, cluster: &Cluster) -> Option<String> {
    if !cluster.zone_id.is_empty() {
        return Some(cluster.zone_id.clone());
    }
    let vswitch = cluster.vswitches().into_iter().next()?;
    let query = [("RegionId", api.region.as_str()), ("VSwitchId", &vswitch)];
    let reply = api.call(Call::rpc(Product::Vpc, "DescribeVSwitchAttributes", &query)).await.ok()?;
    reply["ZoneId"].as_str().map(Into::into)
}

fn pool(found: &NodePool) -> Pool {
    Pool {
        name: found.name().into(),
        count: Some(found.size()).filter(|_| !found.auto_scaling.enable),
        machine_type: found.scaling_group.instance_types.first().cloned(),
        labels: found.labels(),
        taints: found.taints(),
        ..Pool::default()
    }
}

/// The user's own tags, as far as they can be labels.
fn labels(cluster: &Cluster) -> Labels {
    let is_marker =
        |key: &str| key == OWNER_TAG || key.starts_with("acs:") || key.starts_with("ack.aliyun.com");
    let mut labels = Labels::new();
    for tag in cluster.tags.iter().filter(|tag| !is_marker(&tag.key)) {
        labels.insert(tag.key.clone(), tag.value.clone());
        if validate_labels(&labels).is_err() {
            labels.remove(&tag.key);
        }
    }
    labels
}
