//! The grid as the metal sees it.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};

use super::grid::Grid;
use super::mesh::check_pair;
use super::rmb::sha256;
use crate::{Architecture, GridBoot, NetworkPlan, Power, ServerPlan, Topology};

#[derive(Default)]
pub(super) struct Plans {
    pub outdated: bool,
    synced: Topology,
}

/// A `zmachine` that a node was given.
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    /// As in the `Topology`.
    pub id: u64,
    pub name: String,
    pub twin_id: u32,
    pub node_id: u32,
    pub contract_id: u64,
    /// `init`, `ok`, `paused` or `error`.
    pub state: &'static str,
    pub network: String,
    pub private_ip: Ipv4Addr,
    pub public_ip: Option<Ipv4Addr>,
    pub cores: u8,
    pub memory_mib: u64,
    pub flist: String,
    pub entrypoint: String,
    pub env: BTreeMap<String, String>,
    /// Made by a `seed_…` function.
    pub seeded: bool,
}

/// The same for the same text, whatever else comes and goes.
fn stable_id(text: &str) -> u64 {
    let [a, b, c, d, ..] = sha256(text.as_bytes());
    u32::from_be_bytes([a, b, c, d]).into()
}

impl Grid {
    /// The oldest first.
    pub fn machines(&self) -> Vec<Machine> {
        let mut machines = Vec::new();
        for (host, hosted) in
            self.hosts.values().flat_map(|host| host.hosted.values().map(move |it| (host, it)))
        {
            let deployment = &hosted.deployment;
            machines.extend(deployment.workloads.iter().filter_map(|workload| {
                let machine = workload.machine()?;
                let IpAddr::V4(private_ip) = machine.interface().ip else { return None };
                let address = deployment.workload(&machine.network.public_ip);
                let address = address.and_then(|it| it.result.data["ip"].as_str()?.parse::<Ipv4Net>().ok());
                Some(Machine {
                    id: stable_id(&format!("{} {}", deployment.contract_id, workload.name)),
                    name: workload.name.clone(),
                    twin_id: deployment.twin_id,
                    node_id: host.id,
                    contract_id: deployment.contract_id,
                    state: workload.result.state,
                    network: machine.interface().network.clone(),
                    private_ip,
                    public_ip: address.map(|address| address.addr()),
                    cores: machine.compute_capacity.cpu,
                    memory_mib: machine.compute_capacity.memory >> 20,
                    flist: machine.flist.clone(),
                    entrypoint: machine.entrypoint.clone(),
                    env: machine.env.clone(),
                    seeded: hosted.seeded,
                })
            }));
        }
        machines.sort_by_key(|machine| machine.contract_id);
        machines
    }

    pub fn sync_metal(&mut self) {
        let outdated = std::mem::take(&mut self.plans.outdated);
        let Some(metal) = self.options.metal.as_ref().filter(|_| outdated) else { return };
        let topology = self.topology();
        if topology != self.plans.synced {
            metal.sync(&topology);
            self.plans.synced = topology;
        }
    }

    pub fn topology(&self) -> Topology {
        let mut machines = self.machines();
        machines.retain(|machine| !machine.seeded && matches!(machine.state, "ok" | "paused"));
        let mut topology = Topology::default();
        for machine in &machines {
            let network = self.network_plan(machine, &machines);
            let runs = machine.state == "ok" && self.hosts[&machine.node_id].online;
            topology.servers.push(ServerPlan {
                id: machine.id,
                name: machine.name.clone(),
                power: if runs { Power::On } else { Power::Off },
                memory_mib: machine.memory_mib,
                architecture: Architecture::X86,
                public_ip: machine.public_ip,
                private_ip: network.as_ref().map(|_| machine.private_ip),
                network: network.as_ref().map(|network| network.id),
                user_data: String::new(),
                authorized_keys: Vec::new(),
                inbound: None,
                grid: Some(GridBoot { env: machine.env.clone(), entrypoint: machine.entrypoint.clone() }),
            });
            let is_new = |network: &NetworkPlan| topology.networks.iter().all(|it| it.id != network.id);
            let network = network.filter(is_new);
            topology.networks.extend(network);
        }
        // The farms keep their addresses for the next contract.
        topology.held_addresses =
            self.options.metal.iter().flat_map(|_| self.farm_addresses.clone()).collect();
        topology
    }

    /// A machine shares a plan with the oldest one that its node's peers reach, so a wrong mesh splits a cluster.
    fn network_plan(&self, machine: &Machine, all: &[Machine]) -> Option<NetworkPlan> {
        let (twin, name) = (machine.twin_id, &machine.network);
        let (_, network) = self.hosts[&machine.node_id].network(twin, name)?;
        let IpNet::V4(range) = network.ip_range.0.or(network.subnet.0)? else { return None };
        let sites = self.sites(twin, name);
        let site = |node_id| sites.iter().find(|site| site.node_id == Some(node_id));
        let own = site(machine.node_id)?;
        let members = all.iter().filter(|it| it.twin_id == twin && it.network == *name);
        let (rank, oldest) = members
            .filter_map(|it| site(it.node_id))
            .enumerate()
            .find(|(_, other)| other.node_id == own.node_id || check_pair(&sites, own, other).is_ok())?;
        let island = oldest.node_id.filter(|_| rank > 0).unwrap_or_default();
        let id = stable_id(&format!("{twin} {name} {island}"));
        Some(NetworkPlan { id, range: range.trunc(), routes: Vec::new() })
    }
}
