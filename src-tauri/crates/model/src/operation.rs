//! A plan that is being run, or was.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ClusterId, ClusterSpec, Error, OperationId, Resource};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum OperationKind {
    Create,
    Change,
    /// One of the provider's extra actions.
    Action,
    Destroy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum OperationState {
    Running,
    RollingBack,
    /// The process that ran it has ended. It can be resumed.
    Interrupted,
    Failed,
    Cancelled,
    Succeeded,
    RolledBack,
    /// It had stopped, and a later operation on the cluster took its place.
    Superseded,
}

impl OperationState {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Running | Self::RollingBack)
    }

    /// Stopped short of its goal, and waiting for the user to decide.
    pub fn is_stopped(self) -> bool {
        matches!(self, Self::Interrupted | Self::Failed | Self::Cancelled)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum StepState {
    #[default]
    Pending,
    Running,
    /// Paused for the answer to its `question`.
    Waiting,
    Done,
    Failed,
    Undoing,
    Undone,
    /// What it made may still exist.
    UndoFailed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Operation {
    pub id: OperationId,
    pub cluster_id: ClusterId,
    pub cluster_name: String,
    pub kind: OperationKind,
    /// Such as "Create demo".
    pub title: String,
    pub state: OperationState,
    pub spec: ClusterSpec,
    pub steps: Vec<StepReport>,
    pub error: Option<Error>,
    /// What the provider still listed after a destroy or a roll back.
    pub leftovers: Vec<Resource>,
    pub can_retry: bool,
    pub can_roll_back: bool,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct StepReport {
    pub id: String,
    pub title: String,
    #[serde(flatten)]
    pub run: StepRun,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct StepRun {
    pub state: StepState,
    pub attempts: u32,
    pub progress: Option<Progress>,
    pub question: Option<Question>,
    pub error: Option<Error>,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
}

/// Bytes moved so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Progress {
    pub done: u64,
    pub total: Option<u64>,
}

/// Asks whether to go on. A no cancels the operation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Question {
    pub text: String,
    /// The label of the button that agrees, such as "Download".
    pub agree: String,
    /// The plan said as much, so agreeing to the plan in advance answers it. Never so for a host key.
    #[serde(default)]
    pub foreseen: bool,
}
