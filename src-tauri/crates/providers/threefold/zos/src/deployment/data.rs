//! The data of each type of workload. What can hold a secret has no `Debug`.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use ipnet::{AddrParseError, IpNet, Ipv4Net};
use serde::{Deserialize, Serialize};
use serde_json::{Value, from_value, json, to_value};

use crate::tolerant::{address, lower_case, or_default};

#[derive(Clone, PartialEq)]
pub enum Data {
    Disk {
        size: u64,
    },
    PublicIp {
        v4: bool,
        v6: bool,
    },
    Network(Network),
    LightNetwork(Network),
    Machine(Machine),
    LightMachine(Machine),
    /// A type that only other tools deploy, as it was written.
    Other {
        kind: String,
        data: Value,
    },
}

/// An address with its prefix length, written as a node prints it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Cidr(pub IpNet);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Network {
    #[serde(with = "address")]
    pub ip_range: Option<Cidr>,
    #[serde(with = "address")]
    pub subnet: Option<Cidr>,
    #[serde(deserialize_with = "or_default")]
    pub wireguard_private_key: String,
    #[serde(deserialize_with = "or_default")]
    pub wireguard_listen_port: u16,
    #[serde(deserialize_with = "or_default")]
    pub peers: Vec<Peer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mycelium: Option<Mycelium>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Peer {
    #[serde(with = "address")]
    pub subnet: Option<Cidr>,
    pub wireguard_public_key: String,
    #[serde(deserialize_with = "or_default")]
    pub allowed_ips: Vec<Cidr>,
    /// Empty for a peer that calls in.
    #[serde(deserialize_with = "or_default")]
    pub endpoint: String,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mycelium {
    #[serde(deserialize_with = "lower_case")]
    pub hex_key: String,
    #[serde(deserialize_with = "or_default")]
    pub peers: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    pub flist: String,
    pub network: MachineNetwork,
    /// Of the root disk. Zero asks for the least.
    pub size: u64,
    pub compute_capacity: Compute,
    #[serde(deserialize_with = "or_default")]
    pub mounts: Vec<Mount>,
    #[serde(deserialize_with = "or_default")]
    pub entrypoint: String,
    #[serde(deserialize_with = "or_default")]
    pub env: BTreeMap<String, String>,
    pub corex: bool,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub gpu: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MachineNetwork {
    /// The name of a workload in the same deployment, or empty.
    #[serde(deserialize_with = "or_default")]
    pub public_ip: String,
    pub planetary: bool,
    #[serde(deserialize_with = "or_default")]
    pub interfaces: Vec<Interface>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mycelium: Option<MyceliumAddress>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Interface {
    pub network: String,
    #[serde(with = "address")]
    pub ip: Option<IpAddr>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MyceliumAddress {
    #[serde(alias = "Network")]
    pub network: String,
    #[serde(deserialize_with = "lower_case")]
    pub hex_seed: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Compute {
    pub cpu: u8,
    pub memory: u64,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mount {
    pub name: String,
    pub mountpoint: String,
}

impl Data {
    pub fn kind(&self) -> &str {
        match self {
            Self::Disk { .. } => "zmount",
            Self::PublicIp { .. } => "ip",
            Self::Network(_) => "network",
            Self::LightNetwork(_) => "network-light",
            Self::Machine(_) => "zmachine",
            Self::LightMachine(_) => "zmachine-light",
            Self::Other { kind, .. } => kind,
        }
    }

    pub(super) fn read(kind: String, data: Value) -> serde_json::Result<Self> {
        let is_set = |key: &str| data[key] == true;
        Ok(match kind.as_str() {
            "zmount" => Self::Disk { size: u64::deserialize(&data["size"])? },
            "ip" => Self::PublicIp { v4: is_set("v4"), v6: is_set("v6") },
            "network" => Self::Network(from_value(data)?),
            "network-light" => Self::LightNetwork(from_value(data)?),
            "zmachine" => Self::Machine(from_value(data)?),
            "zmachine-light" => Self::LightMachine(from_value(data)?),
            _ => Self::Other { kind, data },
        })
    }

    pub(super) fn write(&self) -> serde_json::Result<Value> {
        match self {
            Self::Disk { size } => Ok(json!({ "size": size })),
            Self::PublicIp { v4, v6 } => Ok(json!({ "v4": v4, "v6": v6 })),
            Self::Network(network) | Self::LightNetwork(network) => to_value(network),
            Self::Machine(machine) | Self::LightMachine(machine) => to_value(machine),
            Self::Other { data, .. } => Ok(data.clone()),
        }
    }

    /// A node changes networks and grows disks, and nothing else.
    pub(super) fn can_become(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Disk { size }, Self::Disk { size: wanted }) => size <= wanted,
            (Self::Network(_), Self::Network(_)) | (Self::LightNetwork(_), Self::LightNetwork(_)) => true,
            _ => false,
        }
    }
}

impl From<Ipv4Net> for Cidr {
    fn from(net: Ipv4Net) -> Self {
        Self(net.into())
    }
}

impl FromStr for Cidr {
    type Err = AddrParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl TryFrom<String> for Cidr {
    type Error = AddrParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Cidr> for String {
    fn from(cidr: Cidr) -> Self {
        cidr.to_string()
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
