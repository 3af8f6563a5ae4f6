//! Pods' logs and port forwards.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, ForwardId, ObjectRef};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct LogRequest {
    /// A pod, or a workload or Service for all its pods, later ones included.
    pub object: ObjectRef,
    /// Without one, all.
    pub container: Option<String>,
    /// The run before the last restart.
    pub previous: bool,
    pub follow: bool,
    /// How many earlier lines of each container to start with. Without a number, all.
    pub tail: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct LogQuery {
    /// Only the lines that hold this text, in any case.
    pub search: String,
    /// The position among those. Without one, the last `limit`.
    pub offset: Option<usize>,
    pub limit: usize,
}

/// The visible part of a log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct LogSlice {
    pub revision: u64,
    pub offset: usize,
    pub lines: Vec<LogLine>,
    pub matching: usize,
    /// How many lines are kept, and how many older ones were let go to bound the memory.
    pub kept: usize,
    pub dropped: u64,
    /// Nothing more will come.
    pub ended: bool,
    /// Each `pod/container` that cannot be read now, and why.
    pub problems: Vec<(String, Error)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct LogLine {
    /// Unique within its log.
    pub number: u64,
    pub pod: String,
    pub container: String,
    pub at: Option<Timestamp>,
    /// Without escape sequences and control characters.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ForwardRequest {
    /// A pod, a workload or a Service.
    pub object: ObjectRef,
    pub port: u16,
    /// On 127.0.0.1. Without one, any that is free.
    pub local_port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Forward {
    pub id: ForwardId,
    pub cluster_name: String,
    pub object: ObjectRef,
    pub port: u16,
    pub local_port: u16,
    /// The pod that connections go to.
    pub pod: Option<String>,
    /// Why the last connection failed. The next one tries again.
    pub problem: Option<Error>,
}
