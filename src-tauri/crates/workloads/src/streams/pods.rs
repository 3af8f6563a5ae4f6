//! What streams need to know of a pod.

use std::collections::BTreeMap;

use keelyard_access::Connection;
use keelyard_model::{Error, ErrorCode, ObjectRef, Result, text};
use serde::Deserialize;

use crate::path;

const DEFAULT_CONTAINER: &str = "kubectl.kubernetes.io/default-container";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Pod {
    pub metadata: Metadata,
    pub spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
    pub uid: String,
    pub resource_version: String,
    annotations: BTreeMap<String, String>,
    deletion_timestamp: Option<String>,
    pub owner_references: Vec<Owner>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Owner {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub controller: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub node_name: String,
    restart_policy: String,
    init_containers: Vec<Container>,
    containers: Vec<Container>,
    ephemeral_containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container {
    name: String,
    restart_policy: String,
    ports: Vec<Port>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Port {
    name: String,
    container_port: u16,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: String,
    conditions: Vec<Condition>,
    init_container_statuses: Vec<Run>,
    container_statuses: Vec<Run>,
    ephemeral_container_statuses: Vec<Run>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Condition {
    r#type: String,
    status: String,
}

/// A container's status.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Run {
    name: String,
    pub restart_count: u32,
    state: State,
    last_state: State,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct State {
    waiting: Option<Phase>,
    running: Option<Phase>,
    terminated: Option<Phase>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Phase {
    reason: String,
    exit_code: i64,
}

pub fn is_pod(object: &ObjectRef) -> bool {
    object.api_version == "v1" && object.plural == "pods"
}

/// The path of an object in a namespace.
pub fn path_of(api_version: &str, namespace: &str, plural: &str, name: &str) -> Result<String> {
    Ok(format!("{}/{}", path::collection(api_version, Some(namespace), plural)?, path::segment(name)?))
}

impl Pod {
    pub async fn read(connection: &Connection, namespace: &str, name: &str) -> Result<Self> {
        connection.get(&path_of("v1", namespace, "pods", name)?).await
    }

    pub fn path(&self) -> Result<String> {
        path_of("v1", &self.metadata.namespace, "pods", &self.metadata.name)
    }

    /// In the order in which they start.
    pub fn containers(&self) -> impl Iterator<Item = &str> {
        let Spec { init_containers, containers, ephemeral_containers, .. } = &self.spec;
        init_containers.iter().chain(containers).chain(ephemeral_containers).map(|it| it.name.as_str())
    }

    /// The wanted one, else the one that the annotation names, else the first.
    pub fn container(&self, wanted: Option<&str>) -> Result<&str> {
        let find = |name: &str| self.containers().find(|found| *found == name);
        let annotated = || find(self.metadata.annotations.get(DEFAULT_CONTAINER)?);
        let found = match wanted {
            Some(name) => find(name),
            None => annotated().or(self.spec.containers.first().map(|first| first.name.as_str())),
        };
        found.ok_or_else(|| {
            let message =
                format!("{} has no container \"{}\".", self.metadata.name, wanted.unwrap_or_default());
            let action = format!("It has: {}.", self.containers().collect::<Vec<_>>().join(", "));
            Error::new(ErrorCode::NotFound, text::one_line(&message), text::one_line(&action))
        })
    }

    pub fn run(&self, container: &str) -> Run {
        let Status { init_container_statuses: init, ephemeral_container_statuses: ephemeral, .. } =
            &self.status;
        let mut runs = init.iter().chain(&self.status.container_statuses).chain(ephemeral);
        runs.find(|run| run.name == container).cloned().unwrap_or_default()
    }

    /// Whether the container will never run again.
    pub fn is_over(&self, container: &str) -> bool {
        let is_it = |found: &Container| found.name == container;
        let init = self.spec.init_containers.iter().find(|found| is_it(found));
        let stays_down = |end: Phase| match init {
            _ if self.spec.ephemeral_containers.iter().any(is_it) => true,
            Some(init) => init.restart_policy != "Always" && end.exit_code == 0,
            None => self.spec.restart_policy == "Never",
        };
        matches!(self.status.phase.as_str(), "Succeeded" | "Failed")
            || self.run(container).state.terminated.is_some_and(stays_down)
    }

    pub fn is_running(&self) -> bool {
        self.status.phase == "Running" && self.metadata.deletion_timestamp.is_none()
    }

    pub fn is_ready(&self) -> bool {
        self.is_running()
            && self.status.conditions.iter().any(|it| it.r#type == "Ready" && it.status == "True")
    }

    pub fn port_named(&self, name: &str) -> Option<u16> {
        let mut ports =
            self.spec.containers.iter().chain(&self.spec.init_containers).flat_map(|it| &it.ports);
        ports.find(|port| port.name == name).map(|port| port.container_port)
    }
}

impl Run {
    pub fn is_running(&self) -> bool {
        self.state.running.is_some()
    }

    pub fn has_started(&self) -> bool {
        self.is_running() || self.state.terminated.is_some() || self.has_previous()
    }

    pub fn has_previous(&self) -> bool {
        self.last_state.terminated.is_some()
    }

    /// Such as "has not started (ContainerCreating)".
    pub fn why_not_running(&self) -> String {
        let what = if self.has_started() { "is not running" } else { "has not started" };
        match self.state.waiting.as_ref().or(self.state.terminated.as_ref()) {
            Some(phase) if !phase.reason.is_empty() => format!("{what} ({})", text::one_line(&phase.reason)),
            _ => what.into(),
        }
    }
}
