//! The machines of a created cluster: those that are wanted, and those that exist.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::{ClusterAction, Labels};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    ControlPlane,
    #[default]
    Worker,
}

/// Machines that are alike. A provider takes either `hosts`, or `count` and `machineType`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Pool {
    pub name: String,
    pub role: Role,
    /// Machines that the user already has, as `host`, `user@host` or `user@host:port`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub hosts: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    /// Bounds on `count`, which no spec or action may cross.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine_type: Option<String>,
    /// Put on the pool's nodes.
    #[serde(default, skip_serializing_if = "Labels::is_empty")]
    #[ts(as = "Option<Labels>", optional)]
    pub labels: Labels,
    /// As kubectl takes them: `key=value:NoSchedule`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub taints: Vec<String>,
    /// What only this provider understands.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    #[ts(type = "Record<string, unknown>", optional)]
    pub settings: Map<String, Value>,
}

/// What a created cluster consists of now, and what can be done to it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Inventory {
    pub machines: Vec<Machine>,
    /// Newest first. Missing where the cluster takes none, or they could not be listed.
    pub snapshots: Option<Vec<EtcdSnapshot>>,
    pub actions: Vec<ClusterAction>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Machine {
    /// Also its Node's name.
    pub name: String,
    pub pool: String,
    pub role: Role,
    pub address: String,
    pub architecture: Option<String>,
    pub version: Option<String>,
    /// What is wrong with it, if anything.
    pub problem: Option<String>,
    pub certificates_expire_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EtcdSnapshot {
    pub name: String,
    /// Where its file is.
    pub machine: String,
    pub bytes: u64,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TerminalSize {
    pub columns: u16,
    pub rows: u16,
}

pub enum TerminalInput {
    Keys(Vec<u8>),
    Resize(TerminalSize),
}

/// A file that a created cluster can give its user, such as a tunnel's configuration. It holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ClusterFile {
    /// One word, such as `wireguard`.
    pub id: String,
    pub title: String,
    pub description: String,
    /// A suggestion.
    pub file_name: String,
}
