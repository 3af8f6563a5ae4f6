//! The description of a wanted cluster, as the wizard shows it and `keelyard apply` reads it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::{Error, Labels, Result, text, validate_labels};

/// The newest `specVersion` that this release reads.
pub const SPEC_VERSION: u32 = 1;
pub const MAX_DOCUMENT_BYTES: usize = 1 << 20;
const KEYS: [&str; 8] =
    ["specVersion", "name", "provider", "account", "location", "version", "labels", "settings"];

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
    /// What only this provider understands.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    #[ts(type = "Record<string, unknown>", optional)]
    pub settings: Map<String, Value>,
}

fn first_version() -> u32 {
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
            settings: Map::new(),
        }
    }

    /// Reads YAML or JSON.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        // Typed fields keep `version: 1.30` as written, where a plain value would become 1.3.
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Written {
            spec_version: Option<u32>,
            name: Option<String>,
            provider: Option<String>,
            account: Option<String>,
            location: Option<String>,
            version: Option<String>,
            labels: Option<std::collections::BTreeMap<String, Option<String>>>,
            settings: Option<Map<String, Value>>,
        }

        let keys: Map<String, Value> = read_document(bytes, "The spec")?;
        if let Some(version) = keys.get("specVersion").and_then(Value::as_u64) {
            check_version(version)?;
        }
        if let Some(unknown) = keys.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(Error::invalid(
                format!("The spec has an unknown key, \"{}\".", text::one_line(unknown)),
                format!("Its keys are {}.", KEYS.join(", ")),
            ));
        }
        let written: Written = read_document(bytes, "The spec")?;
        let given =
            |value: Option<String>| value.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let required = |value, key: &str| {
            given(value).ok_or_else(|| {
                Error::invalid(
                    format!("The spec has no {key}."),
                    "The least spec is {name: demo, provider: local}.",
                )
                .at(key)
            })
        };
        Ok(Self {
            spec_version: written.spec_version.unwrap_or_else(first_version),
            name: required(written.name, "name")?,
            provider: required(written.provider, "provider")?,
            account: given(written.account),
            location: given(written.location),
            version: given(written.version),
            labels: written
                .labels
                .into_iter()
                .flatten()
                .map(|(key, value)| (key, value.unwrap_or_default()))
                .collect(),
            settings: written.settings.into_iter().flatten().filter(|(_, value)| !value.is_null()).collect(),
        })
    }

    pub fn to_yaml(&self) -> Result<String> {
        serde_saphyr::to_string(self).map_err(Error::internal)
    }

    /// The faults that do not depend on the provider.
    pub fn faults(&self) -> Vec<Error> {
        let checks =
            [check_version(self.spec_version.into()), check_name(&self.name), validate_labels(&self.labels)];
        checks.into_iter().filter_map(Result::err).collect()
    }
}

fn check_version(version: u64) -> Result<()> {
    if (1..=SPEC_VERSION.into()).contains(&version) {
        return Ok(());
    }
    let message = format!("The spec has specVersion {version}; this Keelyard reads up to {SPEC_VERSION}.");
    Err(Error::invalid(message, "Update Keelyard, or correct the number.").at("specVersion"))
}

/// A created cluster's name goes into host names, so it is a DNS label with room for a suffix.
fn check_name(name: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if (1..=40).contains(&name.len()) && name.bytes().all(allowed) && name.trim_matches('-') == name {
        return Ok(());
    }
    let message =
        if name.is_empty() { "The name is empty." } else { "That name cannot be used for a new cluster." };
    Err(Error::invalid(
        message,
        "Use up to 40 lower-case letters, digits and inner hyphens, as in my-cluster.",
    )
    .at("name"))
}

/// Reads one YAML or JSON mapping that a user wrote. Errors give the place, and quote no value.
pub fn read_document<T: DeserializeOwned>(bytes: &[u8], what: &str) -> Result<T> {
    if bytes.len() > MAX_DOCUMENT_BYTES {
        return Err(Error::invalid(format!("{what} is over 1 MiB."), "Check that this is the right file."));
    }
    let text = text::decode(bytes, what)?;
    if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#') || line == "---") {
        return Err(Error::invalid(format!("{what} is empty."), "Check that this is the right file."));
    }
    let options = serde_saphyr::options! { with_snippet: false, strict_booleans: true };
    serde_saphyr::from_str_with_options(&text, options).map_err(|error| {
        let place = error.location().map(|at| format!(" at line {}, column {}", at.line(), at.column()));
        Error::invalid(
            format!("{what} cannot be read{}.", place.unwrap_or_default()),
            "It must be one YAML or JSON mapping with each key once. Check the indentation (spaces, not tabs), \
             the quotes and the kind of value there.",
        )
    })
}
