//! The pods of a workload or Service.

use std::time::Duration;

use keelyard_access::Connection;
use keelyard_model::{Error, ObjectRef, Result, text};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::pods::{Metadata, Owner, Pod, path_of};
use super::{get, lost};
use crate::path;

/// Short, because only a watch's overdue end reveals a connection that died in silence.
const WATCH: Duration = Duration::from_secs(45);
const WATCH_GRACE: Duration = Duration::from_secs(5);
const MAX_EVENT_BYTES: usize = 8 << 20;
const ALIKE: [&str; 4] = ["ReplicaSet", "ReplicationController", "DaemonSet", "Job"];

#[derive(Clone)]
pub struct Selector {
    namespace: String,
    labels: String,
    node: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PodList {
    pub metadata: Metadata,
    pub items: Vec<Pod>,
}

#[derive(Deserialize)]
struct Event {
    r#type: String,
    object: Pod,
}

impl Selector {
    /// `body` is the object as the server has it.
    pub fn of(object: &ObjectRef, body: &Value) -> Result<Self> {
        let found = object.namespace.clone().zip(labels(&body["spec"]["selector"]));
        found.map(|(namespace, labels)| Self { namespace, labels, node: None }).ok_or_else(|| {
            let kind = body["kind"].as_str().unwrap_or("object");
            let message = format!("The {kind} \"{}\" selects no pods.", object.name);
            Error::invalid(
                text::one_line(&message),
                "Choose a pod, or a workload or Service with a selector.",
            )
        })
    }

    /// The pods that may take this one's place under another name, even after a rollout. Only some kinds
    /// are known to have pods that are alike: a StatefulSet's or an operator's may each hold other data.
    pub async fn of_successors(connection: &Connection, pod: &Pod) -> Result<Option<Self>> {
        let namespace = &pod.metadata.namespace;
        let read = async |owner: &Owner| {
            let plural = owner.kind.to_lowercase() + "s";
            let path = path_of(&owner.api_version, namespace, &plural, &owner.name)?;
            match connection.get::<Value>(&path).await {
                Err(error) if error.is_transient() => Err(error),
                // The user may not be allowed to read it.
                body => Ok(body.unwrap_or_default()),
            }
        };
        let owner = controller(&pod.metadata.owner_references);
        let Some(owner) = owner.filter(|owner| ALIKE.contains(&owner.kind.as_str())) else { return Ok(None) };
        let body = read(&owner).await?;
        if body["spec"]["completionMode"] == "Indexed" {
            return Ok(None);
        }
        let mut found = labels(&body["spec"]["selector"]);
        let owners = Vec::<Owner>::deserialize(&body["metadata"]["ownerReferences"]).unwrap_or_default();
        if let Some(top) = controller(&owners).filter(|_| owner.kind == "ReplicaSet") {
            found = labels(&read(&top).await?["spec"]["selector"]).or(found);
        }
        let node = (owner.kind == "DaemonSet").then(|| pod.spec.node_name.clone());
        Ok(found.map(|labels| Self { namespace: namespace.clone(), labels, node }))
    }

    fn path(&self, name: Option<&str>) -> Result<String> {
        let fields = [("spec.nodeName", self.node.as_deref()), ("metadata.name", name)];
        let fields: Vec<_> =
            fields.iter().filter_map(|(key, value)| Some(format!("{key}={}", (*value)?))).collect();
        let (labels, fields) = (path::escape(&self.labels), path::escape(&fields.join(",")));
        let pods = path::collection("v1", Some(&self.namespace), "pods")?;
        Ok(format!("{pods}?labelSelector={labels}&fieldSelector={fields}"))
    }

    /// All of them, or the one with this name if it is among them.
    pub async fn list(&self, connection: &Connection, name: Option<&str>) -> Result<PodList> {
        connection.get(&self.path(name)?).await
    }

    /// Tells of each pod that is added or changed after `version`, for under a minute.
    pub async fn watch(
        &self,
        connection: &Connection,
        version: &str,
        mut tell: impl FnMut(Pod),
    ) -> Result<()> {
        let (pods, version) = (self.path(None)?, path::escape(version));
        let path = format!("{pods}&watch=1&timeoutSeconds={}&resourceVersion={version}", WATCH.as_secs());
        let mut response = get(connection, &path).await?;
        let deadline = Instant::now() + WATCH + WATCH_GRACE;
        let mut line = Vec::new();
        while let Some(chunk) = timeout_at(deadline, response.chunk()).await.map_err(|_| lost())?? {
            for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                line.extend_from_slice(piece);
                if line.len() > MAX_EVENT_BYTES {
                    return Err(lost());
                }
                if line.ends_with(b"\n") {
                    // An error's object is no pod, and cannot be read as one.
                    let event: Event =
                        serde_json::from_slice(&std::mem::take(&mut line)).map_err(|_| lost())?;
                    if matches!(event.r#type.as_str(), "ADDED" | "MODIFIED") {
                        tell(event.object);
                    }
                }
            }
        }
        Ok(())
    }
}

fn controller(owners: &[Owner]) -> Option<Owner> {
    owners.iter().find(|owner| owner.controller).cloned()
}

/// A workload's selector, or a Service's plain map, as a query. `None` if it would select all or is unknown.
fn labels(selector: &Value) -> Option<String> {
    let expressions = selector["matchExpressions"].as_array();
    let is_plain = expressions.is_none() && !selector["matchLabels"].is_object();
    let equal = if is_plain { selector } else { &selector["matchLabels"] }.as_object().into_iter().flatten();
    let equal = equal.map(|(key, value)| Some(format!("{key}={}", value.as_str()?)));
    let others = expressions.into_iter().flatten().map(|expression| {
        let key = expression["key"].as_str()?;
        let values = expression["values"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let values = values.collect::<Vec<_>>().join(",");
        match expression["operator"].as_str()? {
            "In" => Some(format!("{key} in ({values})")),
            "NotIn" => Some(format!("{key} notin ({values})")),
            "Exists" => Some(key.to_owned()),
            "DoesNotExist" => Some(format!("!{key}")),
            _ => None,
        }
    });
    Some(equal.chain(others).collect::<Option<Vec<_>>>()?.join(",")).filter(|query| !query.is_empty())
}
