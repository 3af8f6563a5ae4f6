//! An object's owners and events.

use std::collections::VecDeque;

use keelyard_access::Connection;
use keelyard_model::{ErrorCode, ObjectEvent, ObjectRef, Owner, Result};
use serde_json::Value;

use super::api::{Served, fetch_same, items, text};
use super::parts::{count, time};
use crate::path;

const MAX_OWNERS: usize = 10;
const MAX_EVENTS_READ: usize = 1000;
const MAX_EVENTS_SHOWN: usize = 100;

/// The chain ends at an owner that is gone or may not be read.
pub(super) async fn owners(connection: &Connection, object: &ObjectRef, found: &Value) -> Vec<Owner> {
    let references = |owned: &Value| items(&owned["metadata"]["ownerReferences"]).to_vec();
    let (mut waiting, mut seen) = (VecDeque::from(references(found)), vec![found["metadata"]["uid"].clone()]);
    let mut owners = Vec::new();
    while let Some(reference) = waiting.pop_front().filter(|_| owners.len() < MAX_OWNERS) {
        if seen.contains(&reference["uid"]) {
            continue;
        }
        seen.push(reference["uid"].clone());
        let [api_version, kind, name] = ["apiVersion", "kind", "name"].map(|key| text(&reference[key]));
        let served = Served::ask(connection, api_version).await.unwrap_or_default();
        let owner = served.locate(kind).map(|(plural, is_namespaced)| ObjectRef {
            cluster: object.cluster.clone(),
            api_version: api_version.into(),
            plural: plural.into(),
            namespace: object.namespace.clone().filter(|_| is_namespaced),
            name: name.into(),
            uid: reference["uid"].as_str().map(Into::into),
        });
        if let Some(owner) = &owner
            && let Ok(found) = fetch_same(connection, owner).await
        {
            waiting.extend(references(&found));
        }
        owners.push(Owner { kind: kind.into(), name: name.into(), object: owner });
    }
    owners
}

/// Newest first.
pub(super) async fn events(
    connection: &Connection,
    object: &ObjectRef,
    found: &Value,
) -> Result<Vec<ObjectEvent>> {
    let name = object.name.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
    let selector = format!("involvedObject.kind={},involvedObject.name={name}", text(&found["kind"]));
    let query = format!("?limit={MAX_EVENTS_READ}&fieldSelector={}", path::escape(&selector));
    let within = |namespace| path::collection("v1", namespace, "events").map(|path| path + &query);
    let list: Value = match connection.get(&within(object.namespace.as_deref())?).await {
        // Most events of what has no namespace are kept in this one.
        Err(error) if error.code == ErrorCode::Forbidden && object.namespace.is_none() => {
            connection.get(&within(Some("default"))?).await?
        }
        answer => answer?,
    };
    // A kubelet gives its node's name as the uid, and a static pod's hash as that of its mirror.
    let metadata = &found["metadata"];
    let mirrored = text(&metadata["annotations"]["kubernetes.io/config.mirror"]);
    let uids = ["", text(&metadata["uid"]), &object.name, mirrored];
    let own = items(&list["items"]).iter().filter(|it| uids.contains(&text(&it["involvedObject"]["uid"])));
    let mut events: Vec<_> = own.map(event).collect();
    events.sort_by_key(|event| std::cmp::Reverse(event.at));
    events.truncate(MAX_EVENTS_SHOWN);
    Ok(events)
}

fn event(event: &Value) -> ObjectEvent {
    let (series, created) = (&event["series"], &event["metadata"]["creationTimestamp"]);
    let times = [&series["lastObservedTime"], &event["lastTimestamp"], &event["eventTime"], created];
    ObjectEvent {
        warning: event["type"] == "Warning",
        reason: text(&event["reason"]).into(),
        message: text(&event["message"]).trim().into(),
        count: count(&series["count"]).or(count(&event["count"])).unwrap_or(1).max(1),
        at: times.into_iter().find_map(time),
    }
}
