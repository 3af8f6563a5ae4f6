//! Draining a node by eviction, which honours disruption budgets. The rules are kubectl's.

use std::collections::HashMap;

use futures::{StreamExt, stream};
use http::Method;
use keelyard_access::Connection;
use keelyard_model::text::one_line;
use keelyard_model::{DrainPlan, DrainProgress, Error, ErrorCode, ObjectRef, Result};
use serde_json::{Value, json};

use super::api::{fetch_same, items, send, text, uid};
use super::change::{cordon, require_node};
use crate::path;

const EVICTIONS_AT_ONCE: usize = 8;
const ENDING: &str = "It is shutting down.";

struct Pod {
    object: ObjectRef,
    /// `namespace/name`.
    label: String,
    stays: bool,
    is_lone: bool,
    has_local_data: bool,
    is_ending: bool,
    tolerates_cordon: bool,
}

pub async fn drain_plan(connection: &Connection, node: &ObjectRef) -> Result<DrainPlan> {
    require_node(node)?;
    fetch_same(connection, node).await?;
    let pods = pods_on(connection, node).await?;
    let those =
        |is: fn(&Pod) -> bool| pods.iter().filter(|pod| is(pod)).map(|pod| pod.label.clone()).collect();
    Ok(DrainPlan {
        evicts: those(|pod| !pod.stays),
        lone: those(|pod| pod.is_lone),
        with_local_data: those(|pod| pod.has_local_data),
        stays: those(|pod| pod.stays),
        uids: pods.iter().filter(|pod| !pod.stays).filter_map(|pod| pod.object.uid.clone()).collect(),
    })
}

/// Cordons, and asks once for each eviction. Refused if it would lose what `plan` did not show.
pub async fn drain_node(
    connection: &Connection,
    node: &ObjectRef,
    plan: &DrainPlan,
) -> Result<DrainProgress> {
    require_node(node)?;
    let found = fetch_same(connection, node).await?;
    let mut pods = to_evict(connection, node, plan).await?;
    if found["spec"]["unschedulable"] != true {
        cordon(connection, &ObjectRef { uid: uid(&found), ..node.clone() }, true).await?;
        // More may have arrived until then.
        pods = to_evict(connection, node, plan).await?;
    }
    let evictions: Vec<_> = pods.iter().map(|pod| evict(connection, pod)).collect();
    let outcomes: Vec<_> = stream::iter(evictions).buffered(EVICTIONS_AT_ONCE).collect().await;
    Ok(DrainProgress { left: outcomes.into_iter().filter_map(Result::transpose).collect::<Result<_>>()? })
}

async fn to_evict(connection: &Connection, node: &ObjectRef, plan: &DrainPlan) -> Result<Vec<Pod>> {
    let mut pods = pods_on(connection, node).await?;
    let is_planned = |pod: &Pod| pod.object.uid.as_ref().is_some_and(|uid| plan.uids.contains(uid));
    // A replacement that tolerates the cordon may land here again, and would be evicted without end.
    pods.retain(|pod| !pod.stays && (!pod.tolerates_cordon || is_planned(pod)));
    for pod in &pods {
        let is_among = |shown: &[String]| is_planned(pod) && shown.contains(&pod.label);
        let loss = if pod.is_lone && !is_among(&plan.lone) {
            "no controller would bring it back"
        } else if pod.has_local_data && !is_among(&plan.with_local_data) {
            "its emptyDir data would be lost"
        } else {
            continue;
        };
        let message = format!("The drain stopped before evicting {}: {loss}.", one_line(&pod.label));
        return Err(Error::conflict(message, "Start the drain again, and look at what it would do now."));
    }
    Ok(pods)
}

/// The pod and why it is still there, unless it is gone.
async fn evict(connection: &Connection, pod: &Pod) -> Result<Option<(String, String)>> {
    let left = |why: &str| Ok(Some((pod.label.clone(), why.to_owned())));
    if pod.is_ending {
        return left(ENDING);
    }
    let eviction = json!({
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"name": pod.object.name, "namespace": pod.object.namespace},
        "deleteOptions": {"preconditions": {"uid": pod.object.uid}},
    });
    match send(connection, Method::POST, &(path::object(&pod.object)? + "/eviction"), &eviction).await {
        Ok(_) => left(ENDING),
        Err(error) => match error.code {
            ErrorCode::NotFound => Ok(None),
            ErrorCode::Forbidden if error.message.contains("is being terminated") => {
                left("Its namespace is being deleted.")
            }
            ErrorCode::Unavailable | ErrorCode::TimedOut | ErrorCode::Conflict => {
                let budget = error.message.lines().find(|line| line.starts_with("The disruption budget"));
                left(budget.unwrap_or(&one_line(&error.message)))
            }
            _ => Err(error),
        },
    }
}

async fn pods_on(connection: &Connection, node: &ObjectRef) -> Result<Vec<Pod>> {
    let selector = path::escape(&format!("spec.nodeName={}", node.name));
    let list: Value = connection.get(&format!("/api/v1/pods?fieldSelector={selector}")).await?;
    let (mut pods, mut daemon_sets) = (Vec::new(), HashMap::new());
    // Checked again, since a proxy that dropped the selector would have the whole cluster drained.
    for pod in items(&list["items"]).iter().filter(|pod| pod["spec"]["nodeName"] == node.name) {
        let (metadata, spec) = (&pod["metadata"], &pod["spec"]);
        let (namespace, name) = (text(&metadata["namespace"]), text(&metadata["name"]));
        let is_ending = !metadata["deletionTimestamp"].is_null();
        let has_finished = matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed");
        let controller = items(&metadata["ownerReferences"]).iter().find(|owner| owner["controller"] == true);
        let mut stays = !metadata["annotations"]["kubernetes.io/config.mirror"].is_null();
        let mut is_lone = controller.is_none();
        if let Some(owner) = controller.filter(|owner| owner["kind"] == "DaemonSet" && !has_finished) {
            let owners = path::collection(text(&owner["apiVersion"]), Some(namespace), "daemonsets")?;
            let path = format!("{owners}/{}", path::escape(text(&owner["name"])));
            let is_orphan = match daemon_sets.get(&path) {
                Some(known) => *known,
                None => is_gone(connection, &path).await?,
            };
            daemon_sets.insert(path, is_orphan);
            (stays, is_lone) = (stays || !is_orphan, is_orphan);
        }
        let can_be_lost = !stays && !has_finished && !is_ending;
        pods.push(Pod {
            object: ObjectRef {
                plural: "pods".into(),
                namespace: Some(namespace.into()),
                name: name.into(),
                uid: uid(pod),
                ..node.clone()
            },
            label: format!("{namespace}/{name}"),
            stays,
            is_lone: can_be_lost && is_lone,
            has_local_data: can_be_lost
                && items(&spec["volumes"]).iter().any(|it| it["emptyDir"].is_object()),
            is_ending,
            tolerates_cordon: items(&spec["tolerations"]).iter().any(|toleration| {
                matches!(text(&toleration["key"]), "" | "node.kubernetes.io/unschedulable")
                    && matches!(text(&toleration["effect"]), "" | "NoSchedule")
            }),
        });
    }
    Ok(pods)
}

async fn is_gone(connection: &Connection, path: &str) -> Result<bool> {
    match connection.get::<serde::de::IgnoredAny>(path).await {
        Err(error) if error.code == ErrorCode::NotFound => Ok(true),
        Err(error) if error.code != ErrorCode::Forbidden => Err(error),
        _ => Ok(false),
    }
}
