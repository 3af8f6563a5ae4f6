//! How a contract and its deployment stand.

use std::time::Duration;

use keelyard_model::Timestamp;
use keelyard_tfchain::{BLOCK_SECONDS, GRACE_BLOCKS};
use keelyard_zos::{Deployment, Member, Progress, State};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Standing {
    Running,
    Starting,
    Failed(String),
    /// The contract is live, and its node does not answer.
    Unreachable,
    Grace {
        ends: Timestamp,
    },
    /// Its contract was submitted, and may yet come to exist.
    Unsettled,
    /// The contract is live, and its node has no deployment for it.
    NotDeployed,
    Cancelled,
    /// It is planned, and has no contract.
    Unmade,
}

impl Standing {
    pub fn of(deployment: &Deployment) -> Self {
        match deployment.progress() {
            Progress::Ready => Self::Running,
            Progress::Pending | Progress::Paused => Self::Starting,
            Progress::Failed(reason) => Self::Failed(reason),
        }
    }

    /// For one of several under a contract.
    pub fn of_machine(machine: &Member) -> Self {
        match machine.state {
            State::Ok | State::Unchanged => Self::Running,
            State::Error | State::Deleted => Self::Failed(machine.message.clone()),
            _ => Self::Starting,
        }
    }

    /// As seen at `block`, whose time is `now`.
    pub fn unpaid(since_block: u64, block: u64, now: Timestamp) -> Self {
        let blocks_left = GRACE_BLOCKS.saturating_sub(block.saturating_sub(since_block));
        Self::Grace { ends: now.checked_add(Duration::from_secs(blocks_left * BLOCK_SECONDS)).unwrap_or(now) }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Starting => "starting",
            Self::Failed(_) => "failed",
            Self::Unreachable => "unreachable, still billed",
            Self::Grace { .. } => "in its grace period",
            Self::Unsettled => "submitted",
            Self::NotDeployed => "not deployed",
            Self::Cancelled => "cancelled",
            Self::Unmade => "not made yet",
        }
    }

    pub fn problem(&self) -> Option<String> {
        Some(match self {
            Self::Running => return None,
            Self::Starting => "Its node is still starting it.".into(),
            Self::Failed(reason) => format!("It has failed, and is still billed. {reason}"),
            Self::Unreachable => "It is unreachable, still billed: its node does not answer.".into(),
            Self::Grace { ends } => format!(
                "It is paused for an unpaid bill. Its grace period ends on {}, and then it is deleted with its \
                 data. Add TFT to the account.",
                ends.strftime("%Y-%m-%d at %H:%M UTC")
            ),
            Self::Unsettled => "Its contract was submitted, and may exist. Retry the operation.".into(),
            Self::NotDeployed => "Its contract is billed, but its node runs nothing for it.".into(),
            Self::Cancelled => "Its contract has been cancelled.".into(),
            Self::Unmade => "It has no contract yet. Apply the spec.".into(),
        })
    }

    /// Its contract exists, or may.
    pub fn is_billed(&self) -> bool {
        !matches!(self, Self::Cancelled | Self::Unmade)
    }
}
