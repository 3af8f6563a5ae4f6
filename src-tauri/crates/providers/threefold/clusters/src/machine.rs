//! A machine's own values, and its deployment.

use std::net::Ipv4Addr;

use keelyard_model::{Error, Result, Role, Secret};
use keelyard_zos::{GIB, K3sMachine, Workload};
use serde::{Deserialize, Serialize};

use crate::ledger::{Member, Shape};

const MIB: u64 = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Addresses {
    pub private: Option<String>,
    pub public_ipv4: Option<String>,
    pub public_ipv6: Option<String>,
    pub planetary: Option<String>,
    pub mycelium: Option<String>,
}

impl Addresses {
    pub fn of(machine: &keelyard_zos::Member) -> Self {
        Self {
            private: machine.ip.map(|ip| ip.to_string()),
            public_ipv4: machine.public_ipv4.map(|ip| ip.to_string()),
            public_ipv6: machine.public_ipv6.map(|ip| ip.to_string()),
            planetary: machine.planetary_ip.map(|ip| ip.to_string()),
            mycelium: machine.mycelium_ip.map(|ip| ip.to_string()),
        }
    }

    /// Those to try from this computer, best first. All but a public IPv4 address need something of it.
    pub fn ways_in(&self) -> Vec<String> {
        if let Some(public) = &self.public_ipv4 {
            return vec![public.clone()];
        }
        [&self.public_ipv6, &self.private, &self.mycelium, &self.planetary]
            .into_iter()
            .flatten()
            .cloned()
            .collect()
    }

    /// What this computer needs to reach one of them.
    pub fn need_for(&self, host: &str) -> Option<&'static str> {
        let needs = [
            (&self.public_ipv6, "IPv6"),
            (&self.private, "the network's WireGuard tunnel"),
            (&self.mycelium, "mycelium"),
            (&self.planetary, "the planetary network"),
        ];
        needs.into_iter().find(|(address, _)| address.as_deref() == Some(host)).map(|(_, need)| need)
    }
}

/// The settings that a machine keeps from its creation on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub flist: Option<String>,
    pub ssh_key: Option<String>,
}

pub fn shape_of(machine: &keelyard_zos::Member) -> Shape {
    Shape {
        cores: machine.cores.into(),
        memory_mib: machine.memory / MIB,
        disk_gib: machine.disk.div_ceil(GIB).max(1),
        public_ipv4: machine.wants_ipv4,
        public_ipv6: machine.wants_ipv6,
        planetary: machine.planetary,
        mycelium: machine.mycelium_seed.is_some(),
    }
}

/// What all of a cluster's new machines start from.
pub struct Template {
    pub flist: String,
    pub network: String,
    pub ssh_keys: Vec<String>,
    pub token: Secret,
    pub server: Ipv4Addr,
}

impl Template {
    pub fn workloads(&self, member: &Member, ip: Ipv4Addr) -> Result<Vec<Workload>> {
        let machine = K3sMachine {
            name: member.name.clone(),
            flist: self.flist.clone(),
            cores: member.shape.cores.try_into().map_err(Error::internal)?,
            memory: member.shape.memory_mib * MIB,
            disk: member.shape.disk_gib * GIB,
            network: self.network.clone(),
            ip,
            public_ipv4: member.shape.public_ipv4,
            public_ipv6: member.shape.public_ipv6,
            planetary: member.shape.planetary,
            mycelium_seed: member.mycelium_seed.clone(),
            ssh_keys: self.ssh_keys.clone(),
            token: self.token.clone(),
            server: (member.role == Role::Worker).then_some(self.server),
        };
        machine.workloads()
    }
}
