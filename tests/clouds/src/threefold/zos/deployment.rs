//! A deployment as a node reads it, and prints it again.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::go::{Cidr, Hex, list, null_as_empty};
use super::{GIB, MIB};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Deployment {
    pub version: u32,
    pub twin_id: u32,
    pub contract_id: u64,
    pub metadata: String,
    pub description: String,
    pub expiration: i64,
    pub signature_requirement: Requirement,
    #[serde(deserialize_with = "null_as_empty")]
    pub workloads: Vec<Workload>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Requirement {
    #[serde(with = "list")]
    pub requests: Vec<SignatureRequest>,
    pub weight_required: u64,
    #[serde(with = "list")]
    pub signatures: Vec<Signature>,
    pub signature_style: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SignatureRequest {
    pub twin_id: u32,
    pub required: bool,
    pub weight: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Signature {
    pub twin_id: u32,
    pub signature: String,
    pub signature_type: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Workload {
    #[serde(default)]
    pub version: u32,
    pub name: String,
    #[serde(flatten)]
    pub data: Data,
    #[serde(default)]
    pub metadata: String,
    #[serde(default)]
    pub description: String,
    #[serde(skip_deserializing)]
    pub result: Outcome,
}

#[derive(Clone, Default, Serialize)]
pub struct Outcome {
    pub created: u64,
    pub state: &'static str,
    pub message: String,
    pub data: Value,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", content = "data", rename_all = "kebab-case")]
pub enum Data {
    Network(Network),
    NetworkLight(Network),
    Zmount {
        #[serde(default)]
        size: u64,
    },
    Ip {
        #[serde(default)]
        v4: bool,
        #[serde(default)]
        v6: bool,
    },
    Zmachine(Machine),
    ZmachineLight(Machine),
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Network {
    pub ip_range: Cidr,
    pub subnet: Cidr,
    pub wireguard_private_key: String,
    pub wireguard_listen_port: u16,
    #[serde(with = "list")]
    pub peers: Vec<Peer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mycelium: Option<Mycelium>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Peer {
    pub subnet: Cidr,
    pub wireguard_public_key: String,
    #[serde(with = "list")]
    pub allowed_ips: Vec<Cidr>,
    pub endpoint: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Mycelium {
    pub hex_key: Hex,
    #[serde(with = "list")]
    pub peers: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    pub flist: String,
    pub network: MachineNetwork,
    pub size: u64,
    pub compute_capacity: Compute,
    #[serde(with = "list")]
    pub mounts: Vec<Mount>,
    pub entrypoint: String,
    #[serde(deserialize_with = "null_as_empty")]
    pub env: BTreeMap<String, String>,
    pub corex: bool,
    #[serde(deserialize_with = "null_as_empty", skip_serializing_if = "Vec::is_empty")]
    pub gpu: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MachineNetwork {
    pub public_ip: String,
    pub planetary: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mycelium: Option<MyceliumIp>,
    #[serde(with = "list")]
    pub interfaces: Vec<Interface>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MyceliumIp {
    #[serde(rename = "Network", alias = "network")]
    pub network: String,
    pub hex_seed: Hex,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Interface {
    pub network: String,
    pub ip: IpAddr,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Compute {
    pub cpu: u8,
    pub memory: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Mount {
    pub name: String,
    pub mountpoint: String,
}

impl Deployment {
    pub fn workload(&self, name: &str) -> Option<&Workload> {
        self.workloads.iter().find(|workload| workload.name == name)
    }
}

impl Workload {
    pub fn kind(&self) -> &'static str {
        match self.data {
            Data::Network(_) => "network",
            Data::NetworkLight(_) => "network-light",
            Data::Zmount { .. } => "zmount",
            Data::Ip { .. } => "ip",
            Data::Zmachine(_) => "zmachine",
            Data::ZmachineLight(_) => "zmachine-light",
        }
    }

    pub fn network(&self) -> Option<&Network> {
        match &self.data {
            Data::Network(network) | Data::NetworkLight(network) => Some(network),
            _ => None,
        }
    }

    pub fn machine(&self) -> Option<&Machine> {
        match &self.data {
            Data::Zmachine(machine) | Data::ZmachineLight(machine) => Some(machine),
            _ => None,
        }
    }

    /// Whether it holds what it asked for.
    pub fn exists(&self) -> bool {
        matches!(self.result.state, "ok" | "paused")
    }
}

impl Machine {
    pub fn least_root(&self) -> u64 {
        let Compute { cpu, memory } = self.compute_capacity;
        if memory.saturating_mul(cpu.into()) < 8 * GIB { 500 * MIB } else { 2 * GIB }
    }

    pub fn root(&self) -> u64 {
        self.size.max(self.least_root())
    }

    /// A valid machine has exactly one.
    pub fn interface(&self) -> &Interface {
        &self.network.interfaces[0]
    }
}
