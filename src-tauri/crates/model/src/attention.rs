//! What needs the user's attention, across the fleet.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ClusterId, ObjectRef, OperationId};

/// Gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ConcernKind {
    Unreachable,
    NeedsSignIn,
    OperationFailed,
    OperationWaits,
    Billed,
    Degraded,
    NodeNotReady,
    NodePressure,
    CrashLoop,
    Pending,
    Expiring,
    SourceChanged,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Concern {
    /// The same for as long as it is the same trouble.
    pub key: String,
    pub kind: ConcernKind,
    pub cluster: Option<ClusterId>,
    /// The name of its cluster or account.
    pub place: String,
    pub what: String,
    pub action: String,
    /// When it began or, where nothing tells that, when it was first seen.
    pub since: Timestamp,
    pub link: ConcernLink,
    /// It raises no notification.
    pub muted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "to", rename_all = "kebab-case")]
pub enum ConcernLink {
    Cluster { id: ClusterId },
    Object { object: ObjectRef },
    Operation { id: OperationId },
    Account { name: String },
    Vault,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "what", rename_all = "kebab-case")]
pub enum Mute {
    All,
    Cluster { id: ClusterId },
    Concern { key: String },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Attention {
    pub concerns: Vec<Concern>,
    pub mutes: Vec<Mute>,
    /// How many clusters have not been heard from, as after a start or a sleep. They may have concerns too.
    pub unheard: usize,
}
