//! All that the panel of one object shows.

use std::collections::BTreeMap;

use keelyard_access::Connection;
use keelyard_model::{ObjectDetails, ObjectRef, Result};
use serde_json::Value;

use super::api::{Served, fetch, pairs, resource, text, uid};
use super::facts::facts;
use super::parts::{conditions, containers, count, pod_selector, ports, time};
use super::related::{events, owners};
use super::secrets::{Values, hide, is_secret, sizes};
use crate::path;

pub async fn object_details(connection: &Connection, object: &ObjectRef) -> Result<ObjectDetails> {
    let found = fetch(connection, object).await?;
    let (owners, events, scale) = tokio::join!(
        owners(connection, object, &found),
        events(connection, object, &found),
        scale(connection, object, &found),
    );
    let (events_error, mut events) = (events.as_ref().err().cloned(), events.unwrap_or_default());
    let values = Values::of(object, &[&found]);
    events.iter_mut().for_each(|event| event.message = values.mask(&event.message));
    let shown = hide(object, &found, &found);
    let metadata = &shown["metadata"];
    let scaled_pods = scale.as_ref().map(|scale| text(&scale["status"]["selector"]).to_owned());
    Ok(ObjectDetails {
        object: ObjectRef { uid: uid(&shown), ..object.clone() },
        kind: text(&shown["kind"]).into(),
        created_at: time(&metadata["creationTimestamp"]),
        deleting_since: deleting_since(metadata),
        facts: facts(object, &shown),
        labels: strings(&metadata["labels"]),
        annotations: strings(&metadata["annotations"]),
        conditions: conditions(&shown),
        owners,
        events,
        events_error,
        containers: containers(object, &shown),
        ports: ports(object, &shown),
        secret_keys: if is_secret(object) { sizes(&found) } else { Vec::new() },
        // The scale subresource leaves out a zero.
        replicas: scale.map(|scale| count(&scale["spec"]["replicas"]).unwrap_or(0)),
        pod_selector: pod_selector(object, &shown).or(scaled_pods.filter(|selector| !selector.is_empty())),
    })
}

/// The timestamp is that of the end of the grace period.
fn deleting_since(metadata: &Value) -> Option<jiff::Timestamp> {
    let grace = jiff::SignedDuration::from_secs(metadata["deletionGracePeriodSeconds"].as_i64().unwrap_or(0));
    time(&metadata["deletionTimestamp"])?.checked_sub(grace).ok()
}

/// What has the wanted number in `spec.replicas`, if the kind can be scaled.
async fn scale(connection: &Connection, object: &ObjectRef, found: &Value) -> Option<Value> {
    match resource(object) {
        ("apps", "deployments" | "statefulsets" | "replicasets") | ("", "replicationcontrollers") => {
            Some(found.clone())
        }
        ("" | "apps" | "batch", _) => None,
        _ if Served::ask(connection, &object.api_version).await.ok()?.can_scale(object) => {
            connection.get(&(path::object(object).ok()? + "/scale")).await.ok()
        }
        _ => None,
    }
}

fn strings(map: &Value) -> BTreeMap<String, String> {
    pairs(map).map(|(key, value)| (key.clone(), text(value).into())).collect()
}
