//! What ACK says about a cluster, cut down to what Keelyard uses.

use keelyard_model::{ClusterId, Labels, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The tag whose value, the cluster's id in Keelyard, alone says whose a thing is.
pub const OWNER_TAG: &str = "keelyard/cluster";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tag {
    #[serde(alias = "Key", alias = "TagKey")]
    pub key: String,
    #[serde(alias = "Value", alias = "TagValue")]
    pub value: String,
}

pub fn made_as(tags: &[Tag]) -> Option<ClusterId> {
    tags.iter().find(|tag| tag.key == OWNER_TAG)?.value.clone().try_into().ok()
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cluster {
    pub cluster_id: String,
    pub name: String,
    pub region_id: String,
    pub zone_id: String,
    pub vpc_id: String,
    pub vswitch_ids: Vec<String>,
    /// The older form of `vswitch_ids`, with commas.
    pub vswitch_id: String,
    pub cluster_spec: String,
    pub current_version: String,
    pub next_version: String,
    pub state: String,
    pub size: u32,
    pub deletion_protection: bool,
    pub master_url: String,
    pub created: String,
    pub tags: Vec<Tag>,
}

impl Cluster {
    pub fn is_being_created(&self) -> bool {
        self.state == "initial"
    }

    pub fn is_busy(&self) -> bool {
        ["initial", "updating", "upgrading", "scaling", "removing", "draining", "migrating"]
            .contains(&&*self.state)
    }

    pub fn public_address(&self) -> Option<String> {
        self.address("api_server_endpoint")
    }

    /// An address in the VPC, and no other.
    pub fn is_private(&self) -> bool {
        self.public_address().is_none() && self.address("intranet_api_server_endpoint").is_some()
    }

    fn address(&self, key: &str) -> Option<String> {
        let addresses: Value = serde_json::from_str(&self.master_url).ok()?;
        addresses[key].as_str().filter(|address| !address.is_empty()).map(Into::into)
    }

    pub fn vswitches(&self) -> Vec<String> {
        let older = self.vswitch_id.split(',').filter(|id| !id.is_empty()).map(Into::into);
        if self.vswitch_ids.is_empty() { older.collect() } else { self.vswitch_ids.clone() }
    }

    pub fn created_at(&self) -> Option<Timestamp> {
        self.created.parse().ok()
    }

    pub fn console_url(&self) -> String {
        let id = crate::signing::encode(&self.cluster_id);
        format!("https://cs.console.aliyun.com/#/k8s/cluster/{id}/v2/info/overview")
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NodePool {
    pub nodepool_info: PoolInfo,
    pub scaling_group: ScalingGroup,
    pub auto_scaling: AutoScaling,
    pub kubernetes_config: NodeConfig,
    pub status: PoolStatus,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PoolInfo {
    pub nodepool_id: String,
    pub name: String,
    pub is_default: bool,
    pub created: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ScalingGroup {
    pub desired_size: Option<u32>,
    pub instance_types: Vec<String>,
    pub instance_charge_type: String,
    pub system_disk_size: u32,
    pub vswitch_ids: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AutoScaling {
    pub enable: bool,
    pub min_instances: u32,
    pub max_instances: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeConfig {
    pub labels: Vec<Tag>,
    pub taints: Vec<NodeTaint>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeTaint {
    pub key: String,
    pub value: String,
    pub effect: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PoolStatus {
    pub state: String,
    pub total_nodes: u32,
    pub healthy_nodes: u32,
}

impl NodePool {
    pub fn id(&self) -> &str {
        &self.nodepool_info.nodepool_id
    }

    pub fn name(&self) -> &str {
        &self.nodepool_info.name
    }

    /// The size that it is meant to have.
    pub fn size(&self) -> u32 {
        self.scaling_group
            .desired_size
            .filter(|_| !self.auto_scaling.enable)
            .unwrap_or(self.status.total_nodes)
    }

    pub fn is_busy(&self) -> bool {
        ["initial", "scaling", "removing", "updating", "upgrading", "deleting"].contains(&&*self.status.state)
    }

    pub fn is_prepaid(&self) -> bool {
        self.scaling_group.instance_charge_type == "PrePaid"
    }

    pub fn labels(&self) -> Labels {
        self.kubernetes_config.labels.iter().map(|label| (label.key.clone(), label.value.clone())).collect()
    }

    /// As a spec has them, sorted.
    pub fn taints(&self) -> Vec<String> {
        let written = |NodeTaint { key, value, effect }: &NodeTaint| {
            let (equals, effect) = (
                if value.is_empty() { "" } else { "=" },
                if effect.is_empty() { "NoSchedule" } else { effect },
            );
            format!("{key}{equals}{value}:{effect}")
        };
        let mut taints = Vec::from_iter(self.kubernetes_config.taints.iter().map(written));
        taints.sort();
        taints
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub instance_id: String,
    pub node_name: String,
    pub nodepool_id: String,
    pub instance_type: String,
    pub state: String,
    pub ip_address: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Task {
    pub task_id: String,
    pub task_type: String,
    pub state: String,
    pub current_stage: String,
    pub stages: Vec<Stage>,
    pub error: TaskError,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Stage {
    pub state: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TaskError {
    pub code: String,
    pub message: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    pub version: String,
    pub creatable: Option<bool>,
    pub runtimes: Vec<Runtime>,
    pub images: Vec<Image>,
    pub upgradable_versions: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Runtime {
    pub name: String,
    pub version: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Image {
    pub image_type: String,
}
