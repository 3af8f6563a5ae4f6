//! k3s clusters as the official clients deploy them.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde_json::{Map, Value, json};

use super::metadata;
use crate::threefold::grid::Grid;
use crate::threefold::zos::GIB;
use crate::threefold::{FLIST_PATH, Simulator, node};

pub const SEEDED_TOKEN: &str = "seededToken42";
const SSH_KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// The machines of a node share a deployment, and the metadata names the master.
    Go,
    /// Each machine has its own deployment, and the metadata names the cluster.
    TypeScript,
}

#[derive(Clone, Debug)]
pub struct Seeded {
    pub master: String,
    pub workers: Vec<String>,
    pub network: String,
    /// The network's first.
    pub contracts: Vec<u64>,
}

/// What the machines of a cluster have in common.
struct Pattern {
    layout: Layout,
    network: String,
    flist: String,
    token: String,
    ssh_key: String,
}

impl Pattern {
    /// Without `joins` it is the master, and has a public address.
    fn workloads(&self, name: &str, ip: IpAddr, joins: Option<IpAddr>) -> Vec<Value> {
        let (disk, address, mountpoint) = match self.layout {
            Layout::Go => (format!("{name}disk"), format!("{name}ip"), "/mydisk"),
            Layout::TypeScript => (format!("{name}_disk"), format!("{name}_pubip"), "/mnt/data"),
        };
        let address = joins.is_none().then_some(address);
        let mut workloads = vec![json!({"name": disk, "type": "zmount", "data": {"size": 10 * GIB}})];
        workloads
            .extend(address.iter().map(|name| json!({"name": name, "type": "ip", "data": {"v4": true}})));
        let machine = json!({
            "flist": self.flist,
            "network": {
                "public_ip": address.unwrap_or_default(),
                "planetary": self.layout == Layout::TypeScript,
                "interfaces": [{"network": self.network, "ip": ip}],
            },
            "compute_capacity": {"cpu": if joins.is_none() { 2 } else { 1 }, "memory": 2 * GIB},
            "mounts": [{"name": disk, "mountpoint": mountpoint}],
            "entrypoint": "/sbin/zinit init",
            "env": {
                "SSH_KEY": self.ssh_key,
                "K3S_TOKEN": self.token,
                "K3S_DATA_DIR": mountpoint,
                "K3S_FLANNEL_IFACE": "eth0",
                "K3S_NODE_NAME": name,
                "K3S_URL": joins.map(|master| format!("https://{master}:6443")).unwrap_or_default(),
            },
        });
        workloads.push(json!({"name": name, "type": "zmachine", "data": machine}));
        workloads
    }
}

impl Simulator {
    /// A master with a public address and a worker on one access node, and a worker on the other.
    pub fn seed_cluster(&self, layout: Layout, name: &str) -> Seeded {
        let mut grid = self.grid();
        let network = format!("{name}net");
        let master = if layout == Layout::Go { name.to_owned() } else { format!("{name}master") };
        let workers = vec![format!("{name}w1"), format!("{name}w2")];
        let range = "10.77.0.0/16".parse().expect("a range");
        let mut contracts = grid.seed_network(&network, range, &[node::ACCESS, node::SECOND_ACCESS]);
        let pattern = Pattern {
            layout,
            network: network.clone(),
            flist: format!("https://hub.grid.tf{FLIST_PATH}"),
            token: SEEDED_TOKEN.to_owned(),
            ssh_key: SSH_KEY.to_owned(),
        };
        let [master_ip, near_ip] = [0, 1].map(|skip| grid.free_address(node::ACCESS, &network, skip));
        let far_ip = grid.free_address(node::SECOND_ACCESS, &network, 0);
        let mut deployments = vec![
            (node::ACCESS, pattern.workloads(&master, master_ip, None)),
            (node::ACCESS, pattern.workloads(&workers[0], near_ip, Some(master_ip))),
            (node::SECOND_ACCESS, pattern.workloads(&workers[1], far_ip, Some(master_ip))),
        ];
        if layout == Layout::Go {
            let (_, near) = deployments.remove(1);
            deployments[0].1.extend(near);
        }
        let metadata = metadata("kubernetes", name, &format!("kubernetes/{name}"));
        contracts.extend(deployments.into_iter().map(|(id, it)| grid.seed_deployment(id, &metadata, it)));
        Seeded { master, workers, network, contracts }
    }

    /// Joins a worker to the cluster of any master, extending its network if need be. Returns its contract.
    pub fn seed_worker(&self, master: &str, name: &str, node_id: u32) -> u64 {
        let mut grid = self.grid();
        let twin = grid.twin();
        let found = grid.machines().into_iter().find(|it| it.name == master && it.twin_id == twin);
        let master = found.unwrap_or_else(|| panic!("the twin has no machine {master}"));
        grid.extend_network(&master.network, node_id);

        let theirs = &grid.hosts[&master.node_id].hosted[&(twin, master.contract_id)].deployment.metadata;
        let mut metadata: Map<String, Value> = serde_json::from_str(theirs).unwrap_or_default();
        metadata.retain(|key, _| ["version", "type", "name", "projectName"].contains(&key.as_str()));
        let copy = |env: &BTreeMap<String, String>, key: &str| env.get(key).cloned().unwrap_or_default();
        let pattern = Pattern {
            layout: Layout::TypeScript,
            token: copy(&master.env, "K3S_TOKEN"),
            ssh_key: copy(&master.env, "SSH_KEY"),
            network: master.network,
            flist: master.flist,
        };
        let ip = grid.free_address(node_id, &pattern.network, 0);
        let workloads = pattern.workloads(name, ip, Some(master.private_ip.into()));
        grid.seed_deployment(node_id, &Value::from(metadata).to_string(), workloads)
    }

    /// Two contracts that no node knows of: one holds an address, and the other's data is no JSON.
    pub fn seed_strays(&self) -> Vec<u64> {
        let grid = self.grid();
        let strays =
            [(b'a', metadata("vm", "forgotten", "vm/forgotten"), 1), (b'b', "by hand".to_owned(), 0)];
        let create = |(digit, data, addresses): (u8, String, u32)| {
            let created =
                grid.chain.create_contract(grid.twin(), node::SECOND_ACCESS, [digit; 32], &data, addresses);
            created.expect("seed a stray contract")
        };
        strays.map(create).to_vec()
    }
}

impl Grid {
    fn free_address(&self, node_id: u32, network: &str, skip: usize) -> IpAddr {
        let host = &self.hosts[&node_id];
        let subnet = host.network(self.twin(), network).and_then(|(_, it)| it.subnet.0).expect("a subnet");
        let taken = host.private_ips(self.twin(), network);
        subnet.hosts().skip(1).filter(|ip| !taken.contains(ip)).nth(skip).expect("a free address")
    }
}
