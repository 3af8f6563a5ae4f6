//! Reads the `settings` of a spec or a pool as people write them. A fault's field is `settings.KEY`.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use ipnet::IpNet;
use keelyard_model::{ClusterSpec, Error, Pool, Result, text};
use serde_json::{Map, Value};

pub type Settings = Map<String, Value>;

pub fn fault(key: &str, message: impl Into<String>, action: impl Into<String>) -> Error {
    Error::invalid(message, action).at(format!("settings.{key}"))
}

/// `None` if it is missing or empty.
pub fn word(settings: &Settings, key: &str) -> Result<Option<String>> {
    match settings.get(key) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(written)) => Ok(Some(written.trim().to_owned()).filter(|word| !word.is_empty())),
        Some(written @ (Value::Number(_) | Value::Bool(_))) => Ok(Some(written.to_string())),
        Some(_) => {
            Err(fault(key, format!("The setting {key} is a list or a mapping."), "Give it one value."))
        }
    }
}

pub fn switch(settings: &Settings, key: &str) -> Result<Option<bool>> {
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
pub fn words(settings: &Settings, key: &str, limit: usize) -> Result<Option<Vec<String>>> {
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

pub fn quoted(word: &str) -> String {
    format!("\"{}\"", text::one_line(word).chars().take(60).collect::<String>())
}

pub fn number(settings: &Settings, key: &str, range: RangeInclusive<u32>) -> Result<Option<u32>> {
    let action = format!("Write a whole number from {} to {}.", range.start(), range.end());
    let read = |word: String| {
        let number = word.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| fault(key, format!("The setting {key} cannot be {}.", quoted(&word)), action))
    };
    word(settings, key)?.map(read).transpose()
}

/// A fault for each key that is not among `known`.
pub fn unknown_keys(settings: &Settings, known: &[&str]) -> Vec<Error> {
    let unknown = settings.keys().filter(|key| !known.contains(&key.as_str()));
    let action = format!("The settings there are: {}.", known.join(", "));
    unknown
        .map(|key| fault(&text::one_line(key), format!("There is no setting {}.", quoted(key)), &action))
        .collect()
}

/// Moves a fault whose field starts at a pool to that pool's place in the spec.
pub fn in_pool(index: usize, fault: Error) -> Error {
    let field = format!("pools.{index}.{}", fault.field.as_deref().unwrap_or_default());
    fault.at(field)
}

/// Of the pools that `counts` picks.
pub fn machine_count(spec: &ClusterSpec, counts: impl Fn(&&Pool) -> bool) -> u64 {
    spec.pools.iter().filter(counts).map(|pool| u64::from(pool.count.unwrap_or(0))).sum()
}

/// Sorted. `None` is anywhere.
pub fn allowed_ranges(spec: &ClusterSpec, limit: usize) -> Result<Option<Vec<IpNet>>> {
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
    let Some(written) = words(&spec.settings, "allowedRanges", limit)? else { return Ok(None) };
    let mut ranges = written.iter().map(range).collect::<Result<Vec<_>>>()?;
    if !ranges.iter().any(|range| matches!(range, IpNet::V4(_))) {
        let message = "No IPv4 address is allowed, so Keelyard could not reach the cluster.";
        return Err(refuse(
            message.into(),
            "Add this computer's public address, or remove the setting to allow all.".into(),
        ));
    }
    ranges.sort();
    ranges.dedup();
    Ok(Some(ranges))
}

/// The first and last port of each range.
pub fn public_ports(spec: &ClusterSpec, limit: usize) -> Result<BTreeSet<(u16, u16)>> {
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
    let written = words(&spec.settings, "publicPorts", limit)?.unwrap_or_default();
    written.iter().map(port).collect()
}
