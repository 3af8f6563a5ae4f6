//! Reads Hetzner's part of a spec as people write it.

use ipnet::IpNet;
use keelyard_k3s::UserData;
use keelyard_model::{ClusterSpec, Pool, Result};
use keelyard_provider_kit::settings::{fault, quoted, switch, word};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::objects::Kind;

pub const KEYS: [&str; 6] =
    ["apiAccess", "allowedRanges", "publicPorts", "network", "cloudController", "csi"];
pub const POOL_KEYS: [&str; 3] = ["image", "userData", "publicAddress"];
const MAX_RANGES: usize = 100;
const MAX_PORTS: usize = 40;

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
    keelyard_provider_kit::settings::allowed_ranges(spec, MAX_RANGES)
}

/// Sorted, each as Hetzner writes it: `443` or `30000-32767`.
pub fn public_ports(spec: &ClusterSpec) -> Result<Vec<String>> {
    let written = |(first, last)| if first == last { format!("{first}") } else { format!("{first}-{last}") };
    Ok(keelyard_provider_kit::settings::public_ports(spec, MAX_PORTS)?.into_iter().map(written).collect())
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
