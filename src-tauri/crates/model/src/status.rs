//! What a cluster says about itself. `None` means unknown, which is never shown as zero.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Health {
    Healthy,
    Degraded,
    Unreachable,
    NeedsSignIn,
    Stopped,
}

impl Health {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::Degraded => "degraded",
            Self::Unreachable => "unreachable",
            Self::NeedsSignIn => "needs-sign-in",
            Self::Stopped => "stopped",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ClusterStatus {
    pub health: Health,
    /// Why it is not healthy.
    pub reason: Option<String>,
    /// What the user can do about it.
    pub action: Option<String>,
    #[serde(flatten)]
    pub figures: Figures,
    /// When the health was last confirmed.
    pub checked_at: Timestamp,
    /// When the figures were read: before `checkedAt` if the cluster has stopped answering since.
    pub observed_at: Option<Timestamp>,
}

impl ClusterStatus {
    /// The status of a cluster that gives no figures.
    pub fn silent(health: Health, reason: impl Into<String>, action: Option<String>) -> Self {
        Self {
            health,
            reason: Some(reason.into()),
            action,
            figures: Figures::default(),
            checked_at: Timestamp::now(),
            observed_at: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Figures {
    pub version: Option<String>,
    pub nodes: NodeCounts,
    pub storage_classes: Option<Vec<String>>,
    #[serde(flatten)]
    pub resources: Resources,
    /// What the user may not read across the cluster: `nodes`, `pods`, `storageclasses`, `metrics`.
    pub not_allowed: Vec<String>,
    /// For a user who may not list pods across the cluster: the namespace that they can see.
    pub confined: Option<NamespaceView>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NodeCounts {
    pub control_plane: Option<u32>,
    pub workers: Option<u32>,
    pub ready: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Resources {
    pub cpu_millis: Usage,
    pub memory_bytes: Usage,
    pub pods: Usage,
    pub gpus: Usage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Usage {
    pub capacity: Option<i64>,
    pub allocatable: Option<i64>,
    /// The scheduler's sum over unfinished pods that are bound to a node.
    pub requested: Option<i64>,
    /// From the metrics API.
    pub used: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NamespaceView {
    pub namespace: String,
    /// Only `requested` and `used` can be known.
    #[serde(flatten)]
    pub resources: Resources,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub name: String,
    pub control_plane: bool,
    pub ready: bool,
    pub cordoned: bool,
    /// Why it is not ready, and any pressure that it is under.
    pub problems: Vec<String>,
    pub kubelet_version: Option<String>,
    pub address: Option<String>,
    #[serde(flatten)]
    pub resources: Resources,
    pub created_at: Option<Timestamp>,
}

/// Objects in the columns that kubectl shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum NamespaceOutcome {
    Created,
    AlreadyExists,
}

/// The result of a successful connection test.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Greeting {
    /// Missing where the user may not ask.
    pub version: Option<String>,
    /// Who the server takes us for. Servers older than 1.27 may not say.
    pub user: Option<String>,
    pub groups: Vec<String>,
}

impl From<&Error> for ClusterStatus {
    /// The status of a cluster that could not be asked.
    fn from(error: &Error) -> Self {
        use crate::ErrorCode::{NeedsConsent, NeedsSignIn, Unauthorized};
        let health = match error.code {
            Unauthorized | NeedsSignIn | NeedsConsent => Health::NeedsSignIn,
            _ => Health::Unreachable,
        };
        Self::silent(health, &error.message, Some(error.action.clone()))
    }
}
