//! A machine as its node reports it, whichever tool deployed it.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use keelyard_model::Secret;

use super::{Data, Deployment, Machine, State, Workload, mask, root_disk};

#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub flist: String,
    pub cores: u8,
    pub memory: u64,
    /// All the disks that it mounts.
    pub disk: u64,
    pub root_disk: u64,
    pub network: String,
    pub ip: Option<Ipv4Addr>,
    pub is_k3s: bool,
    /// The URL that a worker joins.
    pub server: Option<String>,
    pub token: Option<Secret>,
    pub ssh_keys: String,
    pub wants_ipv4: bool,
    pub wants_ipv6: bool,
    pub planetary: bool,
    pub mycelium_seed: Option<String>,
    pub public_ipv4: Option<Ipv4Addr>,
    pub public_ipv6: Option<Ipv6Addr>,
    pub planetary_ip: Option<Ipv6Addr>,
    pub mycelium_ip: Option<Ipv6Addr>,
    pub state: State,
    /// The node's words, masked.
    pub message: String,
}

impl Member {
    pub fn is_master(&self) -> bool {
        self.is_k3s && self.server.is_none()
    }
}

impl Deployment {
    /// Every machine, by name.
    pub fn members(&self) -> Vec<Member> {
        let member = |workload: &Workload| match &workload.data {
            Data::Machine(machine) | Data::LightMachine(machine) => Some(self.member(workload, machine)),
            _ => None,
        };
        let mut members: Vec<_> = self.workloads.iter().filter_map(member).collect();
        members.sort_by(|a, b| a.name.cmp(&b.name));
        members
    }

    /// Tools name disks and addresses differently, so it follows the machine's references.
    fn member(&self, workload: &Workload, machine: &Machine) -> Member {
        let variable = |key: &str| machine.env.get(key).filter(|value| !value.is_empty()).cloned();
        let disk_size = |name: &str| match &self.workload(name)?.data {
            Data::Disk { size } => Some(*size),
            Data::Other { data, .. } => data["size"].as_u64(),
            _ => None,
        };
        let public = self.workload(&machine.network.public_ip);
        let (wants_ipv4, wants_ipv6) = match public.map(|public| &public.data) {
            Some(Data::PublicIp { v4, v6 }) => (*v4, *v6),
            Some(Data::Other { kind, .. }) => (kind == "ipv4", false),
            _ => (false, false),
        };
        let interface = machine.network.interfaces.first();
        let (cores, memory) = (machine.compute_capacity.cpu, machine.compute_capacity.memory);
        Member {
            name: workload.name.clone(),
            flist: machine.flist.clone(),
            cores,
            memory,
            disk: machine
                .mounts
                .iter()
                .filter_map(|mount| disk_size(&mount.name))
                .fold(0, u64::saturating_add),
            root_disk: if machine.size == 0 { root_disk(cores, memory) } else { machine.size },
            network: interface.map(|interface| interface.network.clone()).unwrap_or_default(),
            ip: match interface.and_then(|interface| interface.ip) {
                Some(IpAddr::V4(ip)) => Some(ip),
                _ => None,
            },
            is_k3s: machine.env.contains_key("K3S_TOKEN"),
            server: variable("K3S_URL"),
            token: variable("K3S_TOKEN").map(Secret::new),
            ssh_keys: variable("SSH_KEY").unwrap_or_default(),
            wants_ipv4,
            wants_ipv6,
            planetary: machine.network.planetary,
            mycelium_seed: machine.network.mycelium.as_ref().map(|mycelium| mycelium.hex_seed.clone()),
            public_ipv4: public.and_then(|public| reported(public, "ip")),
            public_ipv6: public.and_then(|public| reported(public, "ip6")),
            planetary_ip: reported(workload, "planetary_ip").or_else(|| reported(workload, "ygg_ip")),
            mycelium_ip: reported(workload, "mycelium_ip"),
            state: workload.result.state,
            message: mask::masked(&workload.result.message, Some(self)),
        }
    }
}

/// An address in a workload's result, without its prefix length.
fn reported<T: FromStr>(workload: &Workload, key: &str) -> Option<T> {
    workload.result.data[key].as_str()?.split('/').next()?.parse().ok()
}

impl fmt::Debug for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Member")
            .field("name", &self.name)
            .field("ip", &self.ip)
            .field("state", &self.state)
            .finish_non_exhaustive()
    }
}
