//! Follows a packet through the WireGuard peers of a private network.

use std::net::{IpAddr, SocketAddr};

use aws_lc_rs::agreement::{PrivateKey, X25519};
use base64::prelude::{BASE64_STANDARD, Engine};
use ipnet::IpNet;

use super::grid::Grid;
use super::zos::{Cidr, Peer, Result, ensure};

pub(super) fn decode_key(key: &str) -> Option<[u8; 32]> {
    BASE64_STANDARD.decode(key).ok()?.try_into().ok()
}

pub(super) fn public_key(private: &str) -> Option<String> {
    let private = PrivateKey::from_private_key(&X25519, &decode_key(private)?).ok()?;
    Some(BASE64_STANDARD.encode(private.compute_public_key().ok()?.as_ref()))
}

/// One WireGuard interface.
pub(super) struct Site {
    /// `None` for the user's computer.
    pub node_id: Option<u32>,
    pub subnet: IpNet,
    key: String,
    listens_at: Vec<SocketAddr>,
    has_ipv6: bool,
    peers: Vec<Peer>,
}

impl Site {
    /// The user's computer, which is behind NAT and has no IPv6.
    pub fn of_file(text: &str) -> Result<Self> {
        let value = |key: &str| {
            let mut lines = text.lines().filter_map(|line| line.split_once('='));
            let found = lines.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim());
            found.ok_or_else(|| format!("the file has no {key}"))
        };
        let range = |text: &str| {
            let parsed = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            parsed.map_err(|_| format!("{text} is no address"))
        };
        let allowed = value("AllowedIPs")?.split(',').map(|it| Ok(Cidr(Some(range(it.trim())?))));
        let peer = Peer {
            subnet: Cidr(None),
            wireguard_public_key: value("PublicKey")?.to_owned(),
            allowed_ips: allowed.collect::<Result<_>>()?,
            endpoint: value("Endpoint")?.to_owned(),
        };
        Ok(Self {
            node_id: None,
            subnet: range(value("Address")?)?.addr().into(),
            key: public_key(value("PrivateKey")?).ok_or("the private key is not 32 bytes in base64")?,
            listens_at: Vec::new(),
            has_ipv6: false,
            peers: vec![peer],
        })
    }

    fn label(&self) -> String {
        self.node_id.map_or("the user".to_owned(), |id| format!("node {id}"))
    }

    fn sample_address(&self) -> IpAddr {
        self.subnet.hosts().nth(1).unwrap_or(self.subnet.addr())
    }

    /// The narrowest allowed range wins, and of two equal ones the later. It holds in both directions.
    fn peer_for(&self, address: IpAddr) -> Option<&Peer> {
        let ranges =
            self.peers.iter().flat_map(|it| it.allowed_ips.iter().filter_map(move |ip| Some((it, ip.0?))));
        let matching = ranges.filter(|(_, range)| range.contains(&address));
        matching.max_by_key(|(_, range)| range.prefix_len()).map(|(peer, _)| peer)
    }

    fn dials(&self, other: &Self) -> bool {
        let peers = self.peers.iter().filter(|peer| peer.wireguard_public_key == other.key);
        let mut endpoints = peers.filter_map(|peer| peer.endpoint.parse::<SocketAddr>().ok());
        endpoints
            .any(|endpoint| other.listens_at.contains(&endpoint) && (endpoint.is_ipv4() || self.has_ipv6))
    }
}

/// Whether packets get from one site to the other, and back.
pub(super) fn check_pair(sites: &[Site], one: &Site, other: &Site) -> Result {
    let overlap = one.subnet.contains(&other.subnet) || other.subnet.contains(&one.subnet);
    ensure(!overlap, format!("the subnets of {} and {} overlap", one.label(), other.label()))?;
    trace(sites, one, other).and_then(|()| trace(sites, other, one))
}

fn trace(sites: &[Site], from: &Site, to: &Site) -> Result {
    let (source, destination) = (from.sample_address(), to.sample_address());
    let lost = |why: String| format!("{} does not reach {}: {why}", from.label(), to.label());
    let mut here = from;
    for _ in sites {
        let name = here.label();
        let peer = here
            .peer_for(destination)
            .ok_or_else(|| lost(format!("{name} has no peer for {destination}")))?;
        let next = (sites.iter().find(|site| site.key == peer.wireguard_public_key))
            .ok_or_else(|| lost(format!("nobody has the key of {name}'s peer for {destination}")))?;
        let is_up = here.dials(next) || next.dials(here);
        ensure(is_up, lost(format!("neither {name} nor {} has the other's endpoint", next.label())))?;
        let is_allowed = next.peer_for(source).is_some_and(|peer| peer.wireguard_public_key == here.key);
        ensure(is_allowed, lost(format!("{} does not allow {source} from {name}", next.label())))?;
        if next.node_id == to.node_id {
            return Ok(());
        }
        here = next;
    }
    Err(lost("the packet goes in circles".to_owned()))
}

impl Grid {
    pub fn sites(&self, twin: u32, name: &str) -> Vec<Site> {
        let sites = self.hosts.values().filter_map(|host| {
            let (_, network) = host.network(twin, name)?;
            let listening = |address| SocketAddr::new(address, network.wireguard_listen_port);
            Some(Site {
                node_id: Some(host.id),
                subnet: network.subnet.0?,
                key: public_key(&network.wireguard_private_key).unwrap_or_default(),
                listens_at: host.public_addresses().into_iter().map(listening).collect(),
                has_ipv6: host.ipv6.is_some(),
                peers: network.peers.clone(),
            })
        });
        sites.collect()
    }

    /// Checks every pair of the network's nodes and, if given, the user.
    pub fn check_network(&self, name: &str, user: Option<Site>) -> Result {
        let mut sites = self.sites(self.twin(), name);
        ensure(!sites.is_empty(), format!("no node has the network {name}"))?;
        sites.extend(user);
        for (index, one) in sites.iter().enumerate() {
            sites[..index].iter().try_for_each(|other| check_pair(&sites, one, other))?;
        }
        Ok(())
    }
}
