//! The description of a wanted cluster, as the wizard shows it and `keelyard apply` reads it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::{Error, Labels, Pool, Result, validate_labels};

/// The newest `specVersion` that this release reads.
pub const SPEC_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ClusterSpec {
    #[serde(default = "first_version")]
    #[ts(as = "Option<u32>", optional)]
    pub spec_version: u32,
    pub name: String,
    pub provider: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// The Kubernetes version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(default, skip_serializing_if = "Labels::is_empty")]
    #[ts(as = "Option<Labels>", optional)]
    pub labels: Labels,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Pool>>", optional)]
    pub pools: Vec<Pool>,
    /// What only this provider understands.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    #[ts(type = "Record<string, unknown>", optional)]
    pub settings: Map<String, Value>,
}

pub(crate) fn first_version() -> u32 {
    1
}

impl ClusterSpec {
    pub fn new(name: impl Into<String>, provider: impl Into<String>) -> Self {
        Self {
            spec_version: SPEC_VERSION,
            name: name.into(),
            provider: provider.into(),
            account: None,
            location: None,
            version: None,
            labels: Labels::new(),
            pools: Vec::new(),
            settings: Map::new(),
        }
    }

    pub fn to_yaml(&self) -> Result<String> {
        serde_saphyr::to_string(self).map_err(Error::internal)
    }

    /// The faults that do not depend on the provider.
    pub fn faults(&self) -> Vec<Error> {
        let checks = [
            check_version(self.spec_version.into()),
            validate_spec_name(&self.name),
            validate_labels(&self.labels),
        ];
        checks.into_iter().filter_map(Result::err).collect()
    }
}

pub(crate) fn check_version(version: u64) -> Result<()> {
    if (1..=SPEC_VERSION.into()).contains(&version) {
        return Ok(());
    }
    let message = format!("The spec has specVersion {version}; this Keelyard reads up to {SPEC_VERSION}.");
    Err(Error::invalid(message, "Update Keelyard, or correct the number.").at("specVersion"))
}

/// A created cluster's name goes into host names, so it is a DNS label with room for a suffix.
pub fn validate_spec_name(name: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if (1..=40).contains(&name.len()) && name.bytes().all(allowed) && name.trim_matches('-') == name {
        return Ok(());
    }
    let message = if name.is_empty() {
        "The name is empty."
    } else {
        "That name cannot be used for a created cluster."
    };
    Err(Error::invalid(
        message,
        "Use up to 40 lower-case letters, digits and inner hyphens, as in my-cluster.",
    )
    .at("name"))
}
