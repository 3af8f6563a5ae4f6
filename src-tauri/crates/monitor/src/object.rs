//! The parts that all Kubernetes objects share. Fields that are not named are skipped unread.

use std::collections::BTreeMap;

use keelyard_model::Timestamp;
use keelyard_model::quantity::Quantity;
use serde::{Deserialize, Deserializer};

pub type ResourceList = BTreeMap<String, Quantity>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Identity {
    pub name: String,
    pub namespace: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Condition {
    #[serde(rename = "type")]
    pub kind: String,
    pub status: String,
    pub reason: Option<String>,
    pub message: Option<String>,
    #[serde(rename = "lastTransitionTime")]
    pub changed_at: Option<Timestamp>,
}

/// Go writes an empty list or map as `null`.
pub fn nullable<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(input: D) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

/// The sum of the known amounts; unknown if there are amounts and none of them is known.
pub fn sum_known(amounts: impl Iterator<Item = Option<i64>>) -> Option<i64> {
    let mut amounts = amounts.peekable();
    if amounts.peek().is_none() { Some(0) } else { amounts.flatten().reduce(i64::saturating_add) }
}
