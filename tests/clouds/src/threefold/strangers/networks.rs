//! Private networks as the Go SDK lays them out.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use base64::prelude::{BASE64_STANDARD, Engine};
use ipnet::{IpNet, Ipv4Net};
use serde_json::json;

use super::metadata;
use crate::threefold::Simulator;
use crate::threefold::grid::Grid;
use crate::threefold::mesh::public_key;
use crate::threefold::rmb::sha256;
use crate::threefold::zos::{Cidr, Data, Network, Peer};

struct Member {
    node_id: u32,
    /// `None` for a hidden node.
    address: Option<IpAddr>,
    network: Network,
}

fn private_key(owner: &str) -> String {
    BASE64_STANDARD.encode(sha256(owner.as_bytes()))
}

/// A peer that is allowed its subnet and its tunnel address.
fn peer(subnet: Cidr, private_key: &str, endpoint: Option<SocketAddr>) -> Peer {
    let Some(IpNet::V4(range)) = subnet.0 else { panic!("{subnet} is no IPv4 subnet") };
    let [_, b, c, _] = range.addr().octets();
    Peer {
        subnet,
        wireguard_public_key: public_key(private_key).expect("a WireGuard key"),
        allowed_ips: vec![subnet, Cidr(Some(IpAddr::from(Ipv4Addr::new(100, 64, b, c)).into()))],
        endpoint: endpoint.map(|endpoint| endpoint.to_string()).unwrap_or_default(),
    }
}

impl Member {
    fn as_peer(&self) -> Peer {
        let endpoint = self.address.map(|it| SocketAddr::new(it, self.network.wireguard_listen_port));
        peer(self.network.subnet, &self.network.wireguard_private_key, endpoint)
    }

    /// `guests` are the users and hidden nodes, who all go through the access node.
    fn peers(&self, all: &[Member], access: Option<&Member>, guests: &[Peer]) -> Vec<Peer> {
        if self.address.is_none() {
            let allowed_ips = vec![self.network.ip_range, Cidr("100.64.0.0/16".parse().ok())];
            let through = |it: &Member| Peer { subnet: self.network.subnet, allowed_ips, ..it.as_peer() };
            return access.map(through).into_iter().collect();
        }
        let is_access = |member: &Member| access.is_some_and(|access| access.node_id == member.node_id);
        let others = all.iter().filter(|other| other.address.is_some() && other.node_id != self.node_id);
        let direct = others.map(|other| {
            let mut peer = other.as_peer();
            peer.allowed_ips
                .extend(guests.iter().filter(|_| is_access(other)).flat_map(|it| it.allowed_ips.clone()));
            peer
        });
        direct.chain(guests.iter().filter(|_| is_access(self)).cloned()).collect()
    }
}

impl Simulator {
    /// With a user's WireGuard access if one of the nodes is an access node. Returns the contracts.
    pub fn seed_network(&self, name: &str, ip_range: &str, nodes: &[u32]) -> Vec<u64> {
        self.grid().seed_network(name, ip_range.parse().expect("an IPv4 range"), nodes)
    }
}

impl Grid {
    pub(super) fn seed_network(&mut self, name: &str, range: Ipv4Net, nodes: &[u32]) -> Vec<u64> {
        let access = nodes.iter().copied().find(|id| self.host(*id).ipv4.is_some());
        let (subnet, key) = (free_subnet(range, &[]), private_key(name));
        let user = access.map(|node_id| (node_id, peer(subnet, &key, None)));
        let accesses =
            access.map(|node_id| json!({"subnet": subnet, "private_key": key, "node_id": node_id}));
        let note = json!({"version": 3, "user_accesses": accesses.as_slice()}).to_string();
        self.weave(name, range, nodes, user.into_iter().collect(), &note)
    }

    /// Adds a node to a network, unless it is a member.
    pub(super) fn extend_network(&mut self, name: &str, node_id: u32) {
        if self.host_has(node_id, name) {
            return;
        }
        let members = self.members(name);
        let first = members.first().unwrap_or_else(|| panic!("no node has the network {name}"));
        let Some(IpNet::V4(range)) = first.network.ip_range.0 else { panic!("{name} has no IPv4 range") };
        let keys: Vec<_> = members.iter().map(|member| member.as_peer().wireguard_public_key).collect();
        let peers =
            members.iter().flat_map(|it| it.network.peers.iter().map(|peer| (it.node_id, peer.clone())));
        let users =
            peers.filter(|(_, it)| it.endpoint.is_empty() && !keys.contains(&it.wireguard_public_key));
        let (hosted, _) = self.hosts[&first.node_id].network(self.twin(), name).expect("a member's network");
        let note = hosted.deployment.workload(name).map(|it| it.metadata.clone()).unwrap_or_default();
        self.weave(name, range, &[node_id], users.collect(), &note);
    }

    fn host_has(&mut self, node_id: u32, name: &str) -> bool {
        let twin = self.twin();
        self.host(node_id).network(twin, name).is_some()
    }

    fn members(&self, name: &str) -> Vec<Member> {
        let members = self.hosts.values().filter_map(|host| {
            let network = host.network(self.twin(), name)?.1.clone();
            Some(Member { node_id: host.id, address: host.public_addresses().first().copied(), network })
        });
        members.collect()
    }

    /// Deploys the network on the new nodes, and updates the peers of the others. Each user comes with the
    /// node that they dial.
    fn weave(
        &mut self,
        name: &str,
        range: Ipv4Net,
        new: &[u32],
        users: Vec<(u32, Peer)>,
        note: &str,
    ) -> Vec<u64> {
        let mut members = self.members(name);
        for &node_id in new {
            let taken =
                members.iter().map(|it| it.network.subnet).chain(users.iter().map(|(_, it)| it.subnet));
            let (subnet, host) = (free_subnet(range, &taken.collect::<Vec<_>>()), self.host(node_id));
            let ports = host.wireguard_ports();
            let network = Network {
                ip_range: Cidr(Some(range.into())),
                subnet,
                wireguard_private_key: private_key(&format!("{name} {node_id}")),
                wireguard_listen_port: (7000..u16::MAX)
                    .find(|port| !ports.contains(port))
                    .expect("a free port"),
                ..Network::default()
            };
            members.push(Member { node_id, address: host.public_addresses().first().copied(), network });
        }
        let dialled = members.iter().find(|it| users.iter().any(|(node_id, _)| *node_id == it.node_id));
        let access = dialled.or_else(|| members.iter().find(|it| it.address.is_some_and(|ip| ip.is_ipv4())));
        let hidden = members.iter().filter(|member| member.address.is_none()).map(Member::as_peer);
        let guests: Vec<_> = users.iter().map(|(_, peer)| peer.clone()).chain(hidden).collect();

        let mut contracts = Vec::new();
        for member in &members {
            let network =
                Network { peers: member.peers(&members, access, &guests), ..member.network.clone() };
            if new.contains(&member.node_id) {
                let workload = json!({"name": name, "type": "network", "data": network, "metadata": note});
                let metadata = metadata("network", name, "Network");
                contracts.push(self.seed_deployment(member.node_id, &metadata, vec![workload]));
            } else if network.peers != member.network.peers {
                self.replace_network(member.node_id, name, &network);
            }
        }
        contracts
    }

    fn replace_network(&mut self, node_id: u32, name: &str, network: &Network) {
        let (hosted, _) = self.hosts[&node_id].network(self.twin(), name).expect("a member's network");
        let mut deployment = hosted.deployment.clone();
        deployment.version += 1;
        for workload in deployment.workloads.iter_mut().filter(|workload| workload.name == name) {
            (workload.version, workload.data) = (deployment.version, Data::Network(network.clone()));
        }
        self.seed_update(node_id, deployment);
    }
}

fn free_subnet(range: Ipv4Net, taken: &[Cidr]) -> Cidr {
    let subnets = range.subnets(24).expect("a range wider than /24").skip(2);
    subnets.map(|subnet| Cidr(Some(subnet.into()))).find(|it| !taken.contains(it)).expect("a free subnet")
}
