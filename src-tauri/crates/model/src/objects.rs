//! One object of a cluster, and changes to it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ClusterId, Error};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRef {
    pub cluster: ClusterId,
    /// As in `v1` or `apps/v1`.
    pub api_version: String,
    pub plural: String,
    pub namespace: Option<String>,
    pub name: String,
    /// With one, a change is refused if another object has taken the name since. Reading ignores it.
    pub uid: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ObjectDetails {
    /// With the uid that it has now.
    pub object: ObjectRef,
    pub kind: String,
    pub created_at: Option<Timestamp>,
    pub deleting_since: Option<Timestamp>,
    /// What matters most for its kind, as title and text.
    pub facts: Vec<(String, String)>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub conditions: Vec<Condition>,
    /// Its owners, then theirs.
    pub owners: Vec<Owner>,
    /// Newest first.
    pub events: Vec<ObjectEvent>,
    /// Why the events could not be read.
    pub events_error: Option<Error>,
    /// A pod's, or those of a workload's template.
    pub containers: Vec<Container>,
    /// What can be forwarded.
    pub ports: Vec<ObjectPort>,
    /// A Secret's keys, each with its size in bytes.
    pub secret_keys: Vec<(String, usize)>,
    /// The wanted number, if it can be scaled.
    pub replicas: Option<u32>,
    /// The label selector of its pods.
    pub pod_selector: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Condition {
    pub kind: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    pub since: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Owner {
    pub kind: String,
    pub name: String,
    /// Missing if the cluster no longer serves its kind.
    pub object: Option<ObjectRef>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ObjectEvent {
    pub warning: bool,
    pub reason: String,
    pub message: String,
    pub count: u32,
    pub at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Container {
    pub name: String,
    pub image: String,
    pub init: bool,
    /// Such as `Running` or `CrashLoopBackOff`. Empty in a template.
    pub state: String,
    pub ready: bool,
    pub restarts: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ObjectPort {
    pub name: Option<String>,
    pub port: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectVerb {
    Edit,
    Scale,
    Restart,
    Delete,
    Cordon,
    Uncordon,
    Drain,
    Logs,
    Shell,
    Forward,
}

/// Something that can be done to an object of this kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ObjectControl {
    pub verb: ObjectVerb,
    /// Why this user may not do it here: a missing right, or the read-only mark.
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "verb", rename_all = "kebab-case")]
pub enum ObjectChange {
    Scale { replicas: u32 },
    Restart,
    Delete,
    Cordon,
    Uncordon,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ObjectYaml {
    pub text: String,
    /// A Secret's values are left out, so this text cannot be edited.
    pub hidden: bool,
}

/// What a dry run of an edit gave.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum EditPreview {
    /// `diff` leads from the object as it is now to what the server would store; empty if nothing changes.
    /// `text` is the one to save. It is `merged` if others have meanwhile changed other fields, which it keeps.
    Ready { diff: Vec<DiffLine>, text: String, merged: bool, warnings: Vec<String> },
    /// Others have changed the same `fields`. `current` is the object now, and `mine` is that with the edit on top.
    Conflict { fields: Vec<String>, current: String, mine: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct DiffLine {
    pub mark: DiffMark,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum DiffMark {
    Same,
    Added,
    Removed,
    /// Unchanged lines are left out here.
    Gap,
}

/// What draining a node would do. Pods are given as `namespace/name`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DrainPlan {
    pub evicts: Vec<String>,
    /// Of those, the ones that no controller brings back.
    pub lone: Vec<String>,
    /// Of those, the ones whose `emptyDir` data is lost.
    pub with_local_data: Vec<String>,
    /// DaemonSets' pods and static pods.
    pub stays: Vec<String>,
    /// Of `evicts`. A later pod may have the name of one, but is not part of the plan.
    pub uids: Vec<String>,
}

/// Where a drain stands. It is done when nothing is left.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct DrainProgress {
    /// Each pod that is still there, and why.
    pub left: Vec<(String, String)>,
}
