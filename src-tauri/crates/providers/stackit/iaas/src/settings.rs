//! Reads STACKIT's part of a spec as people write it. A pool's part is a [`Recipe`](crate::recipe::Recipe).

use std::collections::BTreeSet;

use ipnet::{IpNet, Ipv4Net};
use keelyard_model::{ClusterSpec, Result};
use keelyard_provider_kit::settings::{self as kit, Settings, fault, quoted, switch, word, words};

pub const KEYS: [&str; 6] =
    ["apiAccess", "allowedRanges", "publicPorts", "network", "cloudController", "csi"];
/// Each range costs two of the project's security group rules, and each port one.
const MAX_RANGES: usize = 40;
const MAX_PORTS: usize = 20;
const MAX_IDS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApiAccess {
    Balancer,
    PublicIp,
}

impl ApiAccess {
    pub fn word(self) -> &'static str {
        match self {
            Self::Balancer => "load-balancer",
            Self::PublicIp => "public-ip",
        }
    }
}

/// That of the pools that name none.
pub fn zone(spec: &ClusterSpec) -> String {
    spec.location.as_deref().unwrap_or_default().trim().to_lowercase()
}

pub fn api_access(spec: &ClusterSpec) -> Result<ApiAccess> {
    let Some(written) = word(&spec.settings, "apiAccess")? else { return Ok(ApiAccess::Balancer) };
    let known = [ApiAccess::Balancer, ApiAccess::PublicIp];
    known.into_iter().find(|access| access.word().eq_ignore_ascii_case(&written)).ok_or_else(|| {
        let message = format!("{} is no way to the API.", quoted(&written));
        fault("apiAccess", message, "Write load-balancer or public-ip.")
    })
}

/// `None` is anywhere. The machines have no IPv6 address, so such ranges need no rule.
pub fn allowed_ranges(spec: &ClusterSpec) -> Result<Option<Vec<Ipv4Net>>> {
    let of_ipv4 = |range| if let IpNet::V4(range) = range { Some(range) } else { None };
    let ranges = kit::allowed_ranges(spec, MAX_RANGES)?;
    Ok(ranges.map(|ranges| ranges.into_iter().filter_map(of_ipv4).collect()))
}

pub fn public_ports(spec: &ClusterSpec) -> Result<BTreeSet<(u16, u16)>> {
    kit::public_ports(spec, MAX_PORTS)
}

/// The id of a network of the user's.
pub fn network(spec: &ClusterSpec) -> Result<Option<String>> {
    id(&spec.settings, "network")
}

pub fn cloud_controller(spec: &ClusterSpec) -> Result<bool> {
    Ok(switch(&spec.settings, "cloudController")?.unwrap_or(false))
}

pub fn csi(spec: &ClusterSpec) -> Result<bool> {
    Ok(switch(&spec.settings, "csi")?.unwrap_or(false))
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

pub fn id(settings: &Settings, key: &str) -> Result<Option<String>> {
    word(settings, key)?.map(|written| checked_id(key, &written)).transpose()
}

/// In the order written, each once.
pub fn ids(settings: &Settings, key: &str) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for written in words(settings, key, MAX_IDS)?.unwrap_or_default() {
        let id = checked_id(key, &written)?;
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

fn checked_id(key: &str, written: &str) -> Result<String> {
    let action = "Copy the UUID from the STACKIT Portal. Names are not unique there.";
    is_uuid(written)
        .then(|| written.to_lowercase())
        .ok_or_else(|| fault(key, format!("{} is not an id.", quoted(written)), action))
}
