//! One disk, address, network or machine, and what became of it.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer, ser};
use serde_json::Value;

use super::Data;
use crate::tolerant::or_default;

#[derive(Clone, PartialEq, Deserialize)]
#[serde(try_from = "Written")]
pub struct Workload {
    pub version: u32,
    pub name: String,
    pub data: Data,
    /// Other tools keep the user's private WireGuard key here.
    pub metadata: String,
    pub description: String,
    pub result: Outcome,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub created: i64,
    #[serde(deserialize_with = "or_default")]
    pub state: State,
    /// The node's own words, which may repeat a secret.
    #[serde(deserialize_with = "or_default")]
    pub message: String,
    pub data: Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Init,
    Ok,
    Error,
    Deleted,
    Paused,
    /// An update was refused, and the old workload still runs.
    Unchanged,
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Serialize, Deserialize)]
struct Written {
    #[serde(default)]
    version: u32,
    name: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    data: Value,
    #[serde(default, deserialize_with = "or_default")]
    metadata: String,
    #[serde(default, deserialize_with = "or_default")]
    description: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    result: Option<Outcome>,
}

impl Workload {
    pub fn new(name: impl Into<String>, data: Data) -> Self {
        let (metadata, description) = Default::default();
        Self { version: 0, name: name.into(), data, metadata, description, result: Outcome::default() }
    }

    /// Apart from version and result.
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.name, &self.data, &self.metadata, &self.description)
            == (&other.name, &other.data, &other.metadata, &other.description)
    }
}

impl TryFrom<Written> for Workload {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let Written { version, name, kind, data, metadata, description, result } = written;
        // The parser's own error would quote the value.
        let data = Data::read(kind, data).map_err(|_| "a workload's data does not fit its type")?;
        Ok(Self { version, name, data, metadata, description, result: result.unwrap_or_default() })
    }
}

impl Serialize for Workload {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let written = Written {
            version: self.version,
            name: self.name.clone(),
            kind: self.data.kind().to_owned(),
            data: self.data.write().map_err(ser::Error::custom)?,
            metadata: self.metadata.clone(),
            description: self.description.clone(),
            result: (self.result != Outcome::default()).then(|| self.result.clone()),
        };
        written.serialize(to)
    }
}

impl fmt::Debug for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workload")
            .field("name", &self.name)
            .field("type", &self.data.kind())
            .field("version", &self.version)
            .field("state", &self.result.state)
            .finish_non_exhaustive()
    }
}
