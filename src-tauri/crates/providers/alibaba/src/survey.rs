//! The clusters in an account, whoever made them.

use futures::{StreamExt, stream};
use keelyard_model::{Error, ErrorCode, FoundCluster, Result, Survey, text};

use crate::api::Api;
use crate::objects::{Cluster, made_as};
use crate::view::PRICE_NOTE;

/// Asks for no region in particular, so it has all that the account's regional API shows.
pub async fn of(api: &Api) -> Result<Survey> {
    let described = stream::iter(api.clusters(&[]).await?).map(|cluster| describe(api, cluster));
    let mut clusters: Vec<_> = described.buffered(4).collect().await;
    clusters.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
    Ok(Survey { clusters, price_note: PRICE_NOTE.into(), ..Survey::default() })
}

async fn describe(api: &Api, cluster: Cluster) -> FoundCluster {
    let given = |text: &str| Some(text::one_line(text)).filter(|text| !text.is_empty());
    let creation = match cluster.is_being_created() {
        true => {
            let task = api.in_region(&cluster.region_id).creation(&cluster.cluster_id).await;
            task.and_then(|task| given(&task.current_stage)).or_else(|| Some("Starting".into()))
        }
        false => None,
    };
    let made_as = made_as(&cluster.tags);
    FoundCluster {
        name: given(&cluster.name).unwrap_or_else(|| text::one_line(&cluster.cluster_id)),
        tool: if made_as.is_some() { "Keelyard" } else { "ACK" }.into(),
        made_as,
        machines: cluster.size,
        state: given(&cluster.state),
        creation,
        location: given(&cluster.zone_id).or_else(|| given(&cluster.region_id)),
        version: given(&cluster.current_version),
        api_address: cluster.public_address().and_then(|address| given(&address)),
        id: cluster.cluster_id,
        ..FoundCluster::default()
    }
}

/// One of the survey's clusters, and the API of its region.
pub async fn find(api: &Api, found: &str) -> Result<(Api, Cluster)> {
    let missing = || {
        let message = format!("The account has no cluster with the id \"{}\".", text::one_line(found));
        Error::new(ErrorCode::NotFound, message, "List the account's clusters again.")
    };
    let listed = api.clusters(&[("cluster_id", found)]).await?;
    let api = api
        .in_region(&listed.iter().find(|cluster| cluster.cluster_id == found).ok_or_else(missing)?.region_id);
    let cluster = api.cluster(found).await?.ok_or_else(missing)?;
    Ok((api, cluster))
}
