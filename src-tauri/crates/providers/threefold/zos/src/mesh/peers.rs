//! Who talks to whom: each node's workload, and the user's WireGuard file.

use std::collections::HashSet;
use std::net::SocketAddr;

use keelyard_model::{Error, Result, Secret};

use super::address::TUNNELS;
use super::{Mesh, Part, WireGuardKey, tunnel_address};
use crate::{Cidr, Data, Network, Peer, Workload};

impl Part {
    fn socket(&self) -> Option<SocketAddr> {
        self.endpoint.map(|address| SocketAddr::new(address, self.port))
    }
}

impl Mesh {
    pub fn workload(&self, node: u32) -> Result<Workload> {
        if self.lacks_access_node() {
            return Err(Error::conflict(
                format!("No node of the network {} has a public IPv4 address to be reached at.", self.name),
                "Add a node that has one.",
            ));
        }
        let part = self.part(node)?;
        let network = Network {
            ip_range: Some(self.ip_range().into()),
            subnet: Some(self.numbered(part.subnet).into()),
            wireguard_private_key: part.key.expose().into(),
            wireguard_listen_port: part.port,
            peers: if part.endpoint.is_some() {
                self.peers_of_reachable(node)?
            } else {
                self.peers_of_hidden(part)?
            },
            mycelium: part.mycelium.clone(),
        };
        let (metadata, description) = (part.metadata.clone(), part.description.clone());
        Ok(Workload { metadata, description, ..Workload::new(&self.name, Data::Network(network)) })
    }

    fn peers_of_hidden(&self, part: &Part) -> Result<Vec<Peer>> {
        let mut peers = part.foreign_peers.clone();
        if let Some(access) = self.access_node.and_then(|node| self.nodes.get(&node)) {
            let allowed_ips = vec![self.ip_range().into(), TUNNELS.into()];
            // With its own subnet, as ThreeFold's tools write it.
            peers.push(Peer { allowed_ips, ..self.peer(part.subnet, &access.key, access.socket())? });
        }
        Ok(peers)
    }

    fn peers_of_reachable(&self, node: u32) -> Result<Vec<Peer>> {
        let part = self.part(node)?;
        let user = self.user.iter().map(|user| (user.subnet, &user.key));
        let hidden =
            self.nodes.values().filter(|each| each.endpoint.is_none()).map(|each| (each.subnet, &each.key));
        // WireGuard sends a range to one peer only.
        let mut routed: HashSet<Cidr> =
            part.foreign_peers.iter().flat_map(|peer| peer.allowed_ips.clone()).collect();
        let mut peers = Vec::new();
        for (id, other) in self.nodes.iter().filter(|(id, other)| **id != node && other.endpoint.is_some()) {
            let mut peer = self.peer(other.subnet, &other.key, other.socket())?;
            let mut behind = Vec::new();
            if self.access_node == Some(*id) {
                behind.extend(
                    hidden.clone().chain(user.clone()).flat_map(|(subnet, _)| self.routes_to(subnet)),
                );
            }
            behind.extend(other.guests().flat_map(|guest| &guest.allowed_ips));
            behind.extend(part.foreign_routes.get(id).into_iter().flatten());
            peer.allowed_ips.extend(behind.into_iter().filter(|range| routed.insert(*range)));
            peers.push(peer);
        }
        peers.extend(part.foreign_peers.iter().cloned());
        if self.access_node == Some(node) {
            for (subnet, key) in user.chain(hidden) {
                peers.push(self.peer(subnet, key, None)?);
            }
        }
        Ok(peers)
    }

    fn peer(&self, subnet: u8, key: &WireGuardKey, socket: Option<SocketAddr>) -> Result<Peer> {
        Ok(Peer {
            subnet: Some(self.numbered(subnet).into()),
            wireguard_public_key: key.public()?,
            allowed_ips: self.routes_to(subnet).into(),
            endpoint: socket.map(|socket| socket.to_string()).unwrap_or_default(),
        })
    }

    pub(super) fn routes_to(&self, subnet: u8) -> [Cidr; 2] {
        [self.numbered(subnet).into(), tunnel_address(self.numbered(subnet)).into()]
    }

    /// For `wg-quick` and the WireGuard apps. `None` without user access or an access node.
    pub fn wireguard_file(&self) -> Option<Secret> {
        let (user, access) = (self.user.as_ref()?, self.nodes.get(&self.access_node?)?);
        Some(Secret::new(format!(
            "[Interface]\nAddress = {}\nPrivateKey = {}\n\n[Peer]\nPublicKey = {}\nAllowedIPs = {}, {TUNNELS}\n\
             PersistentKeepalive = 25\nEndpoint = {}\n",
            tunnel_address(self.numbered(user.subnet)),
            user.key.expose(),
            access.key.public().ok()?,
            self.ip_range(),
            access.socket()?,
        )))
    }
}
