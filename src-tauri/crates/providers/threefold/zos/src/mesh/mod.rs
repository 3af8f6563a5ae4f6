//! A private network across nodes. Once handed out, a subnet, key, port or address stays as it is.

mod address;
mod hosts;
mod key;
mod peers;
mod rebuild;

use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, Ipv4Addr};
use std::ops::RangeInclusive;

pub use address::{is_public, parse_ip_range, tunnel_address};
use ipnet::{IpNet, Ipv4Net};
use keelyard_model::{Error, ErrorCode, Result};
pub use key::WireGuardKey;
use serde::{Deserialize, Serialize};

use crate::deployment::Mycelium;
use crate::{Cidr, Peer, random};

/// Of subnets in the range, and of hosts in a subnet.
const NUMBERS: RangeInclusive<u8> = 2..=254;
const PORTS: RangeInclusive<u16> = 1024..=32767;
/// ThreeFold's tools list the user's private key here, which no node needs.
const METADATA: &str = r#"{"version":3,"user_accesses":[]}"#;

/// What a node says about itself before it joins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub node_id: u32,
    /// `None` if it is hidden behind NAT.
    pub endpoint: Option<IpAddr>,
    pub used_ports: Vec<u16>,
}

/// Its JSON holds private keys.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mesh {
    name: String,
    /// The first two bytes of every address.
    prefix: [u8; 2],
    nodes: BTreeMap<u32, Part>,
    /// The user and the hidden nodes call in to it.
    access_node: Option<u32>,
    user: Option<User>,
    hosts: BTreeMap<String, Ipv4Addr>,
}

/// The network on one node.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Part {
    subnet: u8,
    key: WireGuardKey,
    port: u16,
    endpoint: Option<IpAddr>,
    mycelium: Option<Mycelium>,
    metadata: String,
    description: String,
    /// Peers that another tool gave it, such as that tool's user.
    foreign_peers: Vec<Peer>,
    /// Further ranges that another tool routed through a node of the network, by that node.
    foreign_routes: BTreeMap<u32, Vec<Cidr>>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct User {
    subnet: u8,
    key: WireGuardKey,
}

impl Part {
    fn has_ipv4(&self) -> bool {
        self.endpoint.is_some_and(|endpoint| endpoint.is_ipv4())
    }

    /// The foreign peers that reach the network through this node.
    fn guests(&self) -> impl Iterator<Item = &Peer> {
        self.foreign_peers.iter().filter(|peer| peer.endpoint.is_empty())
    }
}

impl Mesh {
    /// `ip_range` is a /16, as `parse_ip_range` gives.
    pub fn new(name: &str, ip_range: Ipv4Net) -> Self {
        let [first, second, ..] = ip_range.addr().octets();
        let (nodes, hosts) = Default::default();
        Self { name: name.into(), prefix: [first, second], nodes, access_node: None, user: None, hosts }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn ip_range(&self) -> Ipv4Net {
        Ipv4Net::new_assert(self.address(0, 0), 16)
    }

    pub fn node_ids(&self) -> Vec<u32> {
        self.nodes.keys().copied().collect()
    }

    pub fn contains(&self, node: u32) -> bool {
        self.nodes.contains_key(&node)
    }

    pub fn subnet(&self, node: u32) -> Option<Ipv4Net> {
        self.nodes.get(&node).map(|part| self.numbered(part.subnet))
    }

    pub fn access_node(&self) -> Option<u32> {
        self.access_node
    }

    pub fn has_user_access(&self) -> bool {
        self.user.is_some()
    }

    pub fn grant_user_access(&mut self) -> Result<()> {
        if self.user.is_none() {
            self.user = Some(User { subnet: self.free_subnet()?, key: WireGuardKey::generate()? });
            self.choose_access_node();
        }
        Ok(())
    }

    /// A node that is there already only gains a Mycelium key, if it needs one.
    pub fn add_node(&mut self, site: &Site, mycelium: bool) -> Result<()> {
        let mut part = match self.nodes.get(&site.node_id) {
            Some(part) => part.clone(),
            None => Part {
                subnet: self.free_subnet()?,
                key: WireGuardKey::generate()?,
                port: free_port(site)?,
                endpoint: site.endpoint,
                mycelium: None,
                metadata: METADATA.into(),
                description: String::new(),
                foreign_peers: Vec::new(),
                foreign_routes: BTreeMap::new(),
            },
        };
        if mycelium && part.mycelium.is_none() {
            part.mycelium =
                Some(Mycelium { hex_key: hex::encode(random::bytes::<32>()?), peers: Vec::new() });
        }
        self.nodes.insert(site.node_id, part);
        self.choose_access_node();
        Ok(())
    }

    /// Only for a node that does not have its part yet: once it has, the port is in use by that part.
    pub fn avoid_used_port(&mut self, site: &Site) -> Result<()> {
        if let Some(part) =
            self.nodes.get_mut(&site.node_id).filter(|part| site.used_ports.contains(&part.port))
        {
            part.port = free_port(site)?;
        }
        Ok(())
    }

    /// Whether it has none of our machines, and nobody reaches the other nodes through it.
    pub fn can_remove(&self, node: u32) -> bool {
        let Some(part) = self.nodes.get(&node) else { return true };
        let has_machines = self.hosts.values().any(|host| self.numbered(part.subnet).contains(host));
        let is_gateway = self.access_node == Some(node) && self.needs_access_node(Some(node));
        !has_machines && (self.nodes.len() == 1 || !is_gateway && part.guests().next().is_none())
    }

    pub fn remove_node(&mut self, node: u32) -> Result<()> {
        if !self.can_remove(node) {
            let message = format!("The network {} still needs node {node}.", self.name);
            return Err(Error::conflict(message, "Remove the machines that depend on it first."));
        }
        self.forget_node(node);
        Ok(())
    }

    /// For a node whose part is gone, needed or not. The network may then lack an access node.
    pub fn forget_node(&mut self, node: u32) {
        let Some(subnet) = self.subnet(node) else { return };
        self.nodes.remove(&node);
        self.hosts.retain(|_, host| !subnet.contains(&*host));
        for part in self.nodes.values_mut() {
            part.foreign_routes.remove(&node);
        }
        self.access_node.take_if(|access| *access == node);
        self.choose_access_node();
    }

    /// Whether a node with a public IPv4 address must be added.
    pub fn lacks_access_node(&self) -> bool {
        self.access_node.is_none() && self.needs_access_node(None)
    }

    fn needs_access_node(&self, without: Option<u32>) -> bool {
        let parts: Vec<_> = self.nodes.iter().filter(|(id, _)| Some(**id) != without).collect();
        let has_hidden = parts.len() > 1 && parts.iter().any(|(_, part)| part.endpoint.is_none());
        has_hidden || self.user.is_some() && !parts.is_empty()
    }

    fn choose_access_node(&mut self) {
        if self.lacks_access_node() {
            self.access_node = self.nodes.iter().find(|(_, part)| part.has_ipv4()).map(|(id, _)| *id);
        }
    }

    fn part(&self, node: u32) -> Result<&Part> {
        self.nodes.get(&node).ok_or_else(|| Error::internal(format!("node {node} is not in the network")))
    }

    fn address(&self, subnet: u8, host: u8) -> Ipv4Addr {
        Ipv4Addr::new(self.prefix[0], self.prefix[1], subnet, host)
    }

    fn numbered(&self, subnet: u8) -> Ipv4Net {
        Ipv4Net::new_assert(self.address(subnet, 0), 24)
    }

    fn is_free(&self, number: u8) -> bool {
        let subnet = IpNet::from(self.numbered(number));
        let overlaps =
            |Cidr(net): &Cidr| net.prefix_len() > 16 && (net.contains(&subnet) || subnet.contains(net));
        let holds = |part: &Part| {
            let peers =
                part.foreign_peers.iter().flat_map(|peer| peer.subnet.iter().chain(&peer.allowed_ips));
            part.subnet == number || peers.chain(part.foreign_routes.values().flatten()).any(overlaps)
        };
        self.user.as_ref().is_none_or(|user| user.subnet != number) && !self.nodes.values().any(holds)
    }

    fn free_subnet(&self) -> Result<u8> {
        NUMBERS.into_iter().find(|number| self.is_free(*number)).ok_or_else(|| {
            let message = format!("The network {} has no free subnet.", self.name);
            Error::new(ErrorCode::Quota, message, "Put the machines on nodes that it already spans.")
        })
    }
}

/// At random, since other twins choose theirs at the same time.
fn free_port(site: &Site) -> Result<u16> {
    let ports = PORTS.cycle().skip(random::below(PORTS.len())?);
    ports.take(PORTS.len()).find(|port| !site.used_ports.contains(port)).ok_or_else(|| {
        let message = format!("Node {} has no free WireGuard port.", site.node_id);
        Error::new(ErrorCode::Quota, message, "Choose another node.")
    })
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesh")
            .field("name", &self.name)
            .field("nodes", &self.node_ids())
            .field("access_node", &self.access_node)
            .field("hosts", &self.hosts)
            .finish_non_exhaustive()
    }
}
