//! Scale, restart, delete and cordon. Each carries the object's uid, which the server checks.

use http::Method;
use keelyard_access::Connection;
use keelyard_model::text::{one_line, without_quote};
use keelyard_model::{Error, ErrorCode, ObjectChange, ObjectRef, Result, Timestamp};
use serde_json::{Value, json};

use super::api::{ATTEMPTS, Served, fetch, fetch_same, pin_object, replaced, resource, send, uid};
use super::secrets::{Values, is_secret};
use crate::path;

/// With the same `now` and a uid, doing it twice is the same as once.
pub async fn change_object(
    connection: &Connection,
    object: &ObjectRef,
    change: &ObjectChange,
    now: Timestamp,
) -> Result<()> {
    let object = &pin_object(connection, object).await?;
    match change {
        ObjectChange::Scale { replicas } => scale(connection, object, *replicas).await,
        ObjectChange::Restart => restart(connection, object, now).await,
        ObjectChange::Delete => delete(connection, object).await,
        ObjectChange::Cordon => cordon(connection, object, true).await,
        ObjectChange::Uncordon => cordon(connection, object, false).await,
    }
}

async fn scale(connection: &Connection, object: &ObjectRef, replicas: u32) -> Result<()> {
    if i32::try_from(replicas).is_err() {
        let message = format!("Kubernetes cannot count {replicas} replicas.");
        return Err(Error::invalid(message, "Give a smaller number."));
    }
    if !Served::ask(connection, &object.api_version).await?.can_scale(object) {
        return Err(unfit(
            object,
            "scaled",
            "Choose a Deployment, a StatefulSet or another kind with replicas.",
        ));
    }
    // The scale of a custom resource ignores the uid, so the version that had this uid is named too.
    let mut outcome = Ok(());
    for _ in 0..ATTEMPTS {
        let version = &fetch_same(connection, object).await?["metadata"]["resourceVersion"];
        let body = json!({"metadata": {"uid": object.uid, "resourceVersion": version}, "spec": {"replicas": replicas}});
        outcome = apply(connection, object, Method::PATCH, "/scale?fieldManager=keelyard", &body).await;
        if !outcome.as_ref().is_err_and(|error| error.code == ErrorCode::Conflict) {
            break;
        }
    }
    outcome
}

pub(super) fn can_restart(object: &ObjectRef) -> bool {
    matches!(resource(object), ("apps", "deployments" | "statefulsets" | "daemonsets"))
}

/// Why a restart would replace no pod.
pub(super) fn restart_obstacle(workload: &Value) -> Option<Error> {
    if workload["spec"]["paused"] == true {
        let message = "Its rollout is paused, so a restart would replace no pod.";
        return Some(Error::conflict(message, "Resume it first: remove spec.paused from its YAML."));
    }
    (workload["spec"]["updateStrategy"]["type"] == "OnDelete").then(|| {
        let message = "Its update strategy is OnDelete, so a restart would replace no pod.";
        Error::conflict(message, "Delete its pods one by one.")
    })
}

async fn restart(connection: &Connection, object: &ObjectRef, now: Timestamp) -> Result<()> {
    if !can_restart(object) {
        return Err(unfit(object, "restarted", "Choose a Deployment, a StatefulSet or a DaemonSet."));
    }
    restart_obstacle(&fetch_same(connection, object).await?).map_or(Ok(()), Err)?;
    let annotations = json!({"kubectl.kubernetes.io/restartedAt": format!("{now:.3}")});
    patch(connection, object, json!({"template": {"metadata": {"annotations": annotations}}})).await
}

pub(super) fn require_node(object: &ObjectRef) -> Result<()> {
    match resource(object) {
        ("", "nodes") => Ok(()),
        _ => Err(unfit(object, "cordoned or drained", "Choose a node.")),
    }
}

pub(super) async fn cordon(connection: &Connection, node: &ObjectRef, cordoned: bool) -> Result<()> {
    require_node(node)?;
    patch(connection, node, json!({"unschedulable": cordoned})).await
}

async fn delete(connection: &Connection, object: &ObjectRef) -> Result<()> {
    let options = json!({
        "apiVersion": "v1",
        "kind": "DeleteOptions",
        "propagationPolicy": "Background",
        "preconditions": {"uid": object.uid},
    });
    apply(connection, object, Method::DELETE, "", &options).await
}

async fn patch(connection: &Connection, object: &ObjectRef, spec: Value) -> Result<()> {
    let body = json!({"metadata": {"uid": object.uid}, "spec": spec});
    apply(connection, object, Method::PATCH, "?fieldManager=keelyard", &body).await
}

async fn apply(
    connection: &Connection,
    object: &ObjectRef,
    method: Method,
    tail: &str,
    body: &Value,
) -> Result<()> {
    let Err(error) = send(connection, method, &(path::object(object)? + tail), body).await else {
        return Ok(());
    };
    if !is_secret(object) && !matches!(error.code, ErrorCode::Conflict | ErrorCode::Invalid) {
        return Err(error);
    }
    Err(match fetch(connection, object).await {
        Ok(found) if uid(&found) != object.uid => replaced(object),
        Ok(found) => Values::of(object, &[&found]).mask_error(error),
        // Its values are unknown, so they cannot be masked.
        Err(_) if is_secret(object) => Error { message: without_quote(&error.message).into(), ..error },
        Err(_) => error,
    })
}

fn unfit(object: &ObjectRef, done: &str, action: &str) -> Error {
    Error::invalid(format!("The resource \"{}\" cannot be {done}.", one_line(&object.plural)), action)
}
