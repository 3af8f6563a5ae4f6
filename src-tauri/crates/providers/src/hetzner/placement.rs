//! Spread placement groups, which keep machines on different hosts. They come and go with their servers.

use keelyard_k3s::Slot;
use keelyard_model::{Result, Role};
use keelyard_operations::Subject;
use keelyard_provider_kit::wait::look_until;
use serde_json::json;

use super::api::Api;
use super::foundations::{at_most_one, not_listed_yet};
use super::labels;
use super::objects::Kind;

const GROUP_SIZE: u32 = 10;
const LISTING_PAUSES: [u64; 10] = [3; 10];

/// The control plane has one group. A pool of workers has one for each ten numbers.
fn key(slot: &Slot) -> String {
    let number = slot.name.rsplit('-').next().and_then(|number| number.parse::<u32>().ok()).unwrap_or(1);
    match slot.role {
        Role::ControlPlane => labels::role(slot.role).into(),
        Role::Worker => format!("{}-{}", slot.pool, number.div_ceil(GROUP_SIZE)),
    }
}

pub async fn group_for(api: &Api, subject: &Subject, slot: &Slot) -> Result<i64> {
    let (_alone, key) = (api.project.placing.lock().await, key(slot));
    let marks = [(labels::CLUSTER, subject.id.as_str()), (labels::GROUP, &key)];
    if let Some(group) = at_most_one(api.labelled(Kind::PlacementGroup, &marks).await?)? {
        return Ok(group.id);
    }
    let name = format!("{}-{key}", labels::stem(subject));
    let body = json!({"name": name, "type": "spread", "labels": labels::of(subject, &marks)});
    let group = api.create(Kind::PlacementGroup, &body).await.map_err(not_listed_yet)?;
    // The next server, and a roll back, find it only in the list.
    look_until(&LISTING_PAUSES, || api.labelled(Kind::PlacementGroup, &marks), |listed| !listed.is_empty())
        .await?;
    Ok(group.id)
}

/// No plan orders servers while it deletes others, so an empty group is not about to be used.
pub async fn delete_empty_groups(api: &Api, subject: &Subject) -> Result<()> {
    let _alone = api.project.placing.lock().await;
    for group in api.labelled(Kind::PlacementGroup, &[(labels::CLUSTER, subject.id.as_str())]).await? {
        if group.servers.is_empty() {
            api.delete(&group).await?;
        }
    }
    Ok(())
}
