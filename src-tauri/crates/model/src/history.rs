//! A cluster's figures over time.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Health, Usage};

/// The figures over a stretch of time. Where no sample covers a time, nothing was watching.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Sample {
    pub at: Timestamp,
    pub seconds: u32,
    /// The worst within it.
    pub health: Health,
    pub cpu_millis: Usage,
    pub memory_bytes: Usage,
    pub pods: Usage,
}
