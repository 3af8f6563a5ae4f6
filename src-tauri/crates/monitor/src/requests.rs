//! The parts of a pod that are read, and what the scheduler reserves for it, after
//! `PodRequests` in Kubernetes' component-helpers.

use std::collections::BTreeSet;

use keelyard_model::Timestamp;
use keelyard_model::quantity::Quantity;
use serde::Deserialize;

use crate::gpus;
use crate::object::{Condition, ResourceList, nullable};

#[derive(Deserialize)]
pub struct Pod {
    pub metadata: Metadata,
    #[serde(default)]
    pub spec: Spec,
    #[serde(default)]
    pub status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
    #[serde(deserialize_with = "nullable")]
    pub labels: Labels,
    #[serde(deserialize_with = "nullable")]
    pub owner_references: Vec<Owner>,
    pub creation_timestamp: Option<Timestamp>,
    pub deletion_timestamp: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
pub struct Labels {
    /// Ends the name of a Deployment's ReplicaSet.
    #[serde(rename = "pod-template-hash")]
    pub template_hash: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub kind: String,
    pub name: String,
    pub controller: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    restart_policy: String,
    pub node_name: String,
    #[serde(deserialize_with = "nullable")]
    containers: Vec<Container>,
    init_containers: Vec<Container>,
    overhead: ResourceList,
    resources: Requirements,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub phase: String,
    conditions: Vec<Condition>,
    pub container_statuses: Vec<ContainerStatus>,
    pub init_container_statuses: Vec<ContainerStatus>,
    /// Kubernetes 1.33 replaced this with the `PodResizePending` condition.
    resize: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container {
    name: String,
    resources: Requirements,
    restart_policy: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: String,
    pub restart_count: i64,
    pub state: ContainerState,
    pub last_state: ContainerState,
    resources: Option<Requirements>,
    allocated_resources: ResourceList,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ContainerState {
    pub waiting: Option<Waiting>,
    pub running: Option<Run>,
    pub terminated: Option<Run>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Waiting {
    pub reason: String,
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Run {
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    pub exit_code: i64,
    pub reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Requirements {
    requests: ResourceList,
}

fn amount(list: &ResourceList, resource: &str) -> Quantity {
    list.get(resource).copied().unwrap_or_default()
}

impl Status {
    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.kind == kind)
    }
}

impl Pod {
    pub fn restarts_after_success(&self, container: &str) -> bool {
        let init = self.spec.init_containers.iter().find(|init| init.name == container);
        init.map_or(&self.spec.restart_policy, |init| &init.restart_policy) == "Always"
    }

    pub fn request(&self, resource: &str) -> Quantity {
        let pod_level = self.spec.resources.requests.get(resource).copied();
        pod_level.unwrap_or_else(|| self.containers_request(resource)) + amount(&self.spec.overhead, resource)
    }

    pub fn gpu_request(&self) -> i64 {
        let containers = self.spec.containers.iter().chain(&self.spec.init_containers);
        let lists = containers.map(|container| &container.resources.requests).chain([&self.spec.overhead]);
        let kinds: BTreeSet<_> =
            lists.flat_map(ResourceList::keys).filter(|name| gpus::is_gpu(name)).collect();
        kinds.into_iter().map(|kind| self.request(kind).whole()).fold(0, i64::saturating_add)
    }

    /// The most that is needed at one time: init containers run in turn, beside the sidecars before them.
    fn containers_request(&self, resource: &str) -> Quantity {
        let (mut sidecars, mut peak) = (Quantity::default(), Quantity::default());
        for container in &self.spec.init_containers {
            if container.restart_policy == "Always" {
                sidecars = sidecars + self.held_by(container, resource);
            } else {
                peak = peak.max(sidecars + amount(&container.resources.requests, resource));
            }
        }
        let running = self.spec.containers.iter().map(|container| self.held_by(container, resource));
        peak.max(running.fold(sidecars, |sum, held| sum + held))
    }

    /// While it is resized, a container holds the larger of its old and new size.
    fn held_by(&self, container: &Container, resource: &str) -> Quantity {
        let wanted = amount(&container.resources.requests, resource);
        let mut statuses = self.status.container_statuses.iter().chain(&self.status.init_container_statuses);
        let Some(ContainerStatus { resources: Some(actual), allocated_resources, .. }) =
            statuses.find(|status| status.name == container.name)
        else {
            return wanted;
        };
        let granted = amount(&actual.requests, resource).max(amount(allocated_resources, resource));
        if self.resize_is_infeasible() { granted } else { granted.max(wanted) }
    }

    fn resize_is_infeasible(&self) -> bool {
        let pending = self.status.condition("PodResizePending");
        pending.map_or(Some(self.status.resize.as_str()), |pending| pending.reason.as_deref())
            == Some("Infeasible")
    }
}
