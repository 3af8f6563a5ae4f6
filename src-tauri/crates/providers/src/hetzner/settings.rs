//! Reads Hetzner's part of a spec as people write it.

use std::net::IpAddr;

use ipnet::IpNet;
use keelyard_k3s::UserData;
use keelyard_model::{ClusterSpec, Error, Pool, Result, text};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::objects::Kind;

pub const KEYS: [&str; 6] =
    ["apiAccess", "allowedRanges", "publicPorts", "network", "cloudController", "csi"];
pub const POOL_KEYS: [&str; 3] = ["image", "userData", "publicAddress"];
const MAX_RANGES: usize = 100;
const MAX_PORTS: usize = 40;

type Settings = Map<String, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApiAccess {
    Balancer,
    PrimaryIp,
}

impl ApiAccess {
    pub fn kind(self) -> Kind {
        match self {
            Self::Balancer => Kind::Balancer,
            Self::PrimaryIp => Kind::PrimaryIp,
        }
    }
}

fn fault(key: &str, message: impl Into<String>, action: impl Into<String>) -> Error {
    Error::invalid(message, action).at(format!("settings.{key}"))
}

/// `None` if it is missing or empty.
fn word(settings: &Settings, key: &str) -> Result<Option<String>> {
    match settings.get(key) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(written)) => Ok(Some(written.trim().to_owned()).filter(|word| !word.is_empty())),
        Some(written @ (Value::Number(_) | Value::Bool(_))) => Ok(Some(written.to_string())),
        Some(_) => {
            Err(fault(key, format!("The setting {key} is a list or a mapping."), "Give it one value."))
        }
    }
}

fn switch(settings: &Settings, key: &str) -> Result<Option<bool>> {
    match word(settings, key)?.map(|word| word.to_lowercase()).as_deref() {
        None => Ok(None),
        Some("true" | "yes" | "on") => Ok(Some(true)),
        Some("false" | "no" | "off") => Ok(Some(false)),
        Some(_) => {
            Err(fault(key, format!("The setting {key} is neither true nor false."), "Write one of those."))
        }
    }
}

/// A list, or one text with commas or spaces. `None` if it is missing.
fn words(settings: &Settings, key: &str, limit: usize) -> Result<Option<Vec<String>>> {
    let items = match settings.get(key) {
        None | Some(Value::Null) => return Ok(None),
        Some(Value::Array(items)) => items.as_slice(),
        Some(one) => std::slice::from_ref(one),
    };
    let mut words = Vec::new();
    for item in items.iter().filter(|item| !item.is_null()) {
        let written = item.as_str().map_or_else(|| item.to_string(), str::to_owned);
        let parts = written.split(|c: char| c == ',' || c == ';' || c.is_whitespace());
        words.extend(parts.filter(|part| !part.is_empty()).take(limit + 1).map(str::to_owned));
        if words.len() > limit {
            return Err(fault(
                key,
                format!("The setting {key} has over {limit} entries."),
                "Join some into ranges.",
            ));
        }
    }
    Ok(Some(words))
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", text::one_line(word).chars().take(60).collect::<String>())
}

pub fn location(spec: &ClusterSpec) -> String {
    spec.location.as_deref().unwrap_or_default().trim().to_lowercase()
}

pub fn api_access(spec: &ClusterSpec) -> Result<ApiAccess> {
    match word(&spec.settings, "apiAccess")?.map(|word| word.to_lowercase()).as_deref() {
        None | Some("load-balancer") => Ok(ApiAccess::Balancer),
        Some("primary-ip") => Ok(ApiAccess::PrimaryIp),
        Some(other) => Err(fault(
            "apiAccess",
            format!("{} is no way to the API.", quoted(other)),
            "Use load-balancer or primary-ip.",
        )),
    }
}

/// Sorted. `None` is anywhere.
pub fn allowed_ranges(spec: &ClusterSpec) -> Result<Option<Vec<IpNet>>> {
    let refuse = |message: String, action: String| fault("allowedRanges", message, action);
    let range = |written: &String| {
        let range = written
            .parse::<IpNet>()
            .or_else(|_| written.parse::<IpAddr>().map(IpNet::from))
            .map_err(|_| {
                let action = "Write an address such as 203.0.113.7, or a range such as 203.0.113.0/24.";
                refuse(format!("{} is no address range.", quoted(written)), action.into())
            })?;
        // It may mean the one address or the whole range, and the wrong guess would let strangers in.
        if range != range.trunc() {
            let action =
                format!("Write {} for the address, or {} for the range.", range.addr(), range.trunc());
            return Err(refuse(format!("{range} is not the start of its range."), action));
        }
        Ok(range)
    };
    let Some(written) = words(&spec.settings, "allowedRanges", MAX_RANGES)? else { return Ok(None) };
    let mut ranges = written.iter().map(range).collect::<Result<Vec<_>>>()?;
    if !ranges.iter().any(|range| matches!(range, IpNet::V4(_))) {
        let message = "No IPv4 address is allowed, so Keelyard could not reach the machines.";
        return Err(refuse(
            message.into(),
            "Add this computer's public address, or remove the setting to allow all.".into(),
        ));
    }
    ranges.sort();
    ranges.dedup();
    Ok(Some(ranges))
}

/// Sorted, each as Hetzner writes it: `443` or `30000-32767`.
pub fn public_ports(spec: &ClusterSpec) -> Result<Vec<String>> {
    let port = |written: &String| {
        let (first, last) = written.split_once('-').unwrap_or((written, written));
        let range = first.parse::<u16>().ok().zip(last.parse::<u16>().ok());
        let (first, last) = range.filter(|(first, last)| (1..=*last).contains(first)).ok_or_else(|| {
            let action = "Write a number up to 65535, or a range such as 30000-32767.";
            fault("publicPorts", format!("{} is no port.", quoted(written)), action)
        })?;
        match [22, 2379, 2380, 6443, 10250].into_iter().find(|own| (first..=last).contains(own)) {
            Some(own) => {
                Err(fault("publicPorts", format!("Port {own} is the cluster's own."), "Leave it out."))
            }
            None => Ok((first, last)),
        }
    };
    let written = words(&spec.settings, "publicPorts", MAX_PORTS)?.unwrap_or_default();
    let ports = written.iter().map(port).collect::<Result<std::collections::BTreeSet<_>>>()?;
    Ok(ports
        .iter()
        .map(|(first, last)| if first == last { first.to_string() } else { format!("{first}-{last}") })
        .collect())
}

/// The name or id of a network of the user's.
pub fn network(spec: &ClusterSpec) -> Result<Option<String>> {
    word(&spec.settings, "network")
}

pub fn cloud_controller(spec: &ClusterSpec) -> Result<bool> {
    Ok(switch(&spec.settings, "cloudController")?.unwrap_or(false))
}

pub fn csi(spec: &ClusterSpec) -> Result<bool> {
    Ok(switch(&spec.settings, "csi")?.unwrap_or(false))
}

// The faults of what follows have fields that start at the pool.

pub fn machine_type(pool: &Pool) -> String {
    pool.machine_type.as_deref().unwrap_or_default().trim().to_lowercase()
}

/// A system image's name, or a snapshot's id.
pub fn image(pool: &Pool) -> Result<Option<String>> {
    Ok(word(&pool.settings, "image")?.map(|image| image.to_lowercase()))
}

pub fn has_public_address(pool: &Pool) -> Result<bool> {
    Ok(switch(&pool.settings, "publicAddress")?.unwrap_or(true))
}

pub fn user_data(pool: &Pool) -> Result<UserData> {
    let own = word(&pool.settings, "userData")?.unwrap_or_default();
    UserData::new(&own, has_public_address(pool) == Ok(false)).map_err(|fault| fault.at("settings.userData"))
}

/// A hash of what the user chose besides the type. Defaults are left out, so that a newer
/// default image replaces nothing. Servers carry it, so it must stay the same in later releases.
pub fn inputs(pool: &Pool) -> Result<String> {
    let inputs = json!([image(pool)?, user_data(pool)?.own(), has_public_address(pool)?]);
    Ok(hex::encode(&Sha256::digest(inputs.to_string())[..12]))
}

/// A `Slot::request`. A held server's has the type that it has now, so a resize in the Console counts.
pub fn request(machine_type: &str, inputs: &str) -> String {
    format!("{machine_type} {inputs}")
}

pub fn request_of(pool: &Pool) -> Result<String> {
    Ok(request(&machine_type(pool), &inputs(pool)?))
}
