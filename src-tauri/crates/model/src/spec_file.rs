//! Reads a spec as people write it: empty keys count as absent, and a fault names its field.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::spec::{check_version, first_version};
use crate::{ClusterSpec, Error, Labels, Pool, Result, Role, read_document, text};

const KEYS: [&str; 9] =
    ["specVersion", "name", "provider", "account", "location", "version", "labels", "pools", "settings"];
const POOL_KEYS: [&str; 10] =
    ["name", "role", "hosts", "count", "min", "max", "machineType", "labels", "taints", "settings"];

// Typed fields keep `version: 1.30` as written, where a plain value would become 1.3.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenSpec {
    spec_version: Option<u32>,
    name: Option<String>,
    provider: Option<String>,
    account: Option<String>,
    location: Option<String>,
    version: Option<String>,
    labels: WrittenLabels,
    pools: Option<Vec<WrittenPool>>,
    settings: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenPool {
    name: Option<String>,
    role: Option<String>,
    hosts: WrittenList,
    count: Option<u32>,
    min: Option<u32>,
    max: Option<u32>,
    machine_type: Option<String>,
    labels: WrittenLabels,
    taints: WrittenList,
    settings: Option<Map<String, Value>>,
}

type WrittenLabels = Option<BTreeMap<String, Option<String>>>;
type WrittenList = Option<Vec<Option<String>>>;

impl ClusterSpec {
    /// Reads YAML or JSON.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        check_shape(&read_document(bytes, "The spec")?)?;
        let written: WrittenSpec = read_document(bytes, "The spec")?;
        let required = |value, key: &str| {
            let least = "The least spec is {name: demo, provider: local}.";
            given(value).ok_or_else(|| Error::invalid(format!("The spec has no {key}."), least).at(key))
        };
        Ok(Self {
            spec_version: written.spec_version.unwrap_or_else(first_version),
            name: required(written.name, "name")?,
            provider: required(written.provider, "provider")?,
            account: given(written.account),
            location: given(written.location),
            version: given(written.version),
            labels: labels(written.labels),
            pools: written.pools.into_iter().flatten().enumerate().map(pool).collect::<Result<_>>()?,
            settings: settings(written.settings),
        })
    }
}

fn check_shape(spec: &Map<String, Value>) -> Result<()> {
    if let Some(version) = spec.get("specVersion").and_then(Value::as_u64) {
        check_version(version)?;
    }
    check_keys(spec, &KEYS, "")?;
    check_kind(spec, "pools", "", Value::is_array, "a list")?;
    for (position, pool) in spec.get("pools").and_then(Value::as_array).into_iter().flatten().enumerate() {
        let Some(pool) = pool.as_object() else { continue };
        let path = format!("pools.{position}.");
        check_keys(pool, &POOL_KEYS, &path)?;
        check_kind(pool, "hosts", &path, Value::is_array, "a list")?;
        check_kind(pool, "taints", &path, Value::is_array, "a list")?;
        check_kind(pool, "labels", &path, Value::is_object, "a mapping")?;
        check_kind(pool, "settings", &path, Value::is_object, "a mapping")?;
    }
    check_kind(spec, "labels", "", Value::is_object, "a mapping")?;
    check_kind(spec, "settings", "", Value::is_object, "a mapping")
}

fn check_keys(mapping: &Map<String, Value>, known: &[&str], path: &str) -> Result<()> {
    let Some(unknown) = mapping.keys().find(|key| !known.contains(&key.as_str())) else { return Ok(()) };
    let message = format!("The spec has an unknown key, \"{path}{}\".", text::one_line(unknown));
    Err(Error::invalid(message, format!("The keys there are {}.", known.join(", "))))
}

fn check_kind(
    mapping: &Map<String, Value>,
    key: &str,
    path: &str,
    is_right: fn(&Value) -> bool,
    kind: &str,
) -> Result<()> {
    if mapping.get(key).is_none_or(|value| value.is_null() || is_right(value)) {
        return Ok(());
    }
    Err(Error::invalid(
        format!("This must be {kind}."),
        "Write lists as [a, b] and mappings as {key: value}.",
    )
    .at(format!("{path}{key}")))
}

fn pool((position, written): (usize, WrittenPool)) -> Result<Pool> {
    let role = match given(written.role).map(|role| role.to_lowercase()).as_deref() {
        None | Some("worker" | "agent") => Role::Worker,
        Some("control-plane" | "controlplane" | "server") => Role::ControlPlane,
        Some(_) => {
            let error = Error::invalid("That is not a role.", "Use control-plane or worker.");
            return Err(error.at(format!("pools.{position}.role")));
        }
    };
    let list = |list: WrittenList| list.into_iter().flatten().filter_map(given).collect();
    Ok(Pool {
        name: given(written.name).unwrap_or_default(),
        role,
        hosts: list(written.hosts),
        count: written.count,
        min: written.min,
        max: written.max,
        machine_type: given(written.machine_type),
        labels: labels(written.labels),
        taints: list(written.taints),
        settings: settings(written.settings),
    })
}

fn given(value: Option<String>) -> Option<String> {
    value.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn labels(written: WrittenLabels) -> Labels {
    written.into_iter().flatten().map(|(key, value)| (key, value.unwrap_or_default())).collect()
}

fn settings(written: Option<Map<String, Value>>) -> Map<String, Value> {
    written.into_iter().flatten().filter(|(_, value)| !value.is_null()).collect()
}
