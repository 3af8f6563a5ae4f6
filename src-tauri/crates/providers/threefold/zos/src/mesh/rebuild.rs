//! The state of a network, from what its nodes hold. Another tool may have made it.

use std::collections::{BTreeMap, HashMap, HashSet};

use ipnet::{IpNet, Ipv4Net};
use keelyard_model::{Error, Result};

use super::{Mesh, Part, Site, WireGuardKey};
use crate::names::check_network_name;
use crate::{Cidr, Data, Deployment, Network, Peer};

impl Mesh {
    /// From the network's deployment on each of its nodes. Every user's access is kept as a foreign peer.
    pub fn rebuild(deployed: &[(Site, Deployment)]) -> Result<Self> {
        let mut mesh: Option<Self> = None;
        let mut peers = BTreeMap::new();
        for (site, deployment) in deployed {
            let refused = |why: &str| unusable(&format!("on node {} it {why}", site.node_id));
            let (workload, network) = deployment.network().ok_or_else(|| refused("is missing"))?;
            if matches!(workload.data, Data::LightNetwork(_)) {
                return Err(refused("is a light network, without WireGuard"));
            }
            check_network_name(&workload.name)?;
            let (range, subnet) = ranges(network).ok_or_else(|| refused("is not a /24 within a /16"))?;
            let mesh = mesh.get_or_insert_with(|| Self::new(&workload.name, range));
            if mesh.name != workload.name || mesh.ip_range() != range {
                return Err(refused("has another name or IP range than on the other nodes"));
            }
            if mesh.contains(site.node_id) || !mesh.is_free(subnet) {
                return Err(refused("is there twice, or shares its subnet with another node"));
            }
            let part = Part {
                subnet,
                key: WireGuardKey::parse(&network.wireguard_private_key)?,
                port: network.wireguard_listen_port,
                endpoint: site.endpoint,
                mycelium: network.mycelium.clone(),
                metadata: workload.metadata.clone(),
                description: workload.description.clone(),
                foreign_peers: Vec::new(),
                foreign_routes: BTreeMap::new(),
            };
            mesh.nodes.insert(site.node_id, part);
            peers.insert(site.node_id, &network.peers[..]);
        }
        let mut mesh = mesh.ok_or_else(|| unusable("no node has it"))?;
        mesh.take_over(&peers)?;
        Ok(mesh)
    }

    /// Keeps what the rules for our own peers would not bring back.
    fn take_over(&mut self, peers: &BTreeMap<u32, &[Peer]>) -> Result<()> {
        let by_key = self.nodes.iter().map(|(id, part)| Ok((part.key.public()?, *id)));
        let by_key: HashMap<String, u32> = by_key.collect::<Result<_>>()?;
        let node_of = |peer: &Peer| by_key.get(&peer.wireguard_public_key).copied();
        let own: HashSet<Cidr> = self.nodes.values().flat_map(|part| self.routes_to(part.subnet)).collect();
        let foreign = peers.values().copied().flatten().filter(|peer| node_of(peer).is_none());
        let of_foreign_peers: HashSet<Cidr> = foreign.flat_map(|peer| peer.allowed_ips.clone()).collect();
        let whole = [self.ip_range().into(), super::address::TUNNELS.into()];
        let mut gateways = Vec::new();
        for (id, part) in &mut self.nodes {
            for peer in peers.get(id).copied().unwrap_or_default() {
                let is_gateway = peer.allowed_ips.iter().any(|range| whole.contains(range));
                match node_of(peer) {
                    Some(other) => {
                        gateways.extend(is_gateway.then_some(other));
                        let is_known = |range: &Cidr| {
                            own.contains(range) || of_foreign_peers.contains(range) || whole.contains(range)
                        };
                        for range in peer.allowed_ips.iter().filter(|range| !is_known(range)) {
                            part.foreign_routes.entry(other).or_default().push(*range);
                        }
                    }
                    None if is_gateway => {
                        return Err(unusable(&format!(
                            "node {id} reaches it through a node that no longer has it"
                        )));
                    }
                    // An earlier key of a node that is still there.
                    None if peer.subnet.is_some_and(|subnet| own.contains(&subnet)) => {}
                    None => part.foreign_peers.push(peer.clone()),
                }
            }
        }
        let with_guests =
            self.nodes.iter().filter(|(_, part)| part.guests().next().is_some()).map(|(id, _)| *id);
        self.access_node =
            gateways.into_iter().chain(with_guests).find(|id| self.nodes.get(id).is_some_and(Part::has_ipv4));
        self.choose_access_node();
        Ok(())
    }

    /// Makes the user of an earlier state ours again, so that their WireGuard file stays good. It does not
    /// if their subnet has since gone to somebody else.
    pub fn keep_user_access_of(&mut self, earlier: &Self) {
        let Some(user) =
            earlier.user.as_ref().filter(|_| self.user.is_none() && self.prefix == earlier.prefix)
        else {
            return;
        };
        let Ok(public) = user.key.public() else { return };
        let mut kept = self.clone();
        let routes = self.routes_to(user.subnet);
        for part in kept.nodes.values_mut() {
            part.foreign_peers.retain(|peer| peer.wireguard_public_key != public);
            // Left by an update that reached this node but not yet the access node.
            part.foreign_routes
                .values_mut()
                .for_each(|ranges| ranges.retain(|range| !routes.contains(range)));
        }
        if kept.is_free(user.subnet) {
            kept.user = Some(user.clone());
            let same = earlier.access_node.filter(|id| kept.nodes.get(id).is_some_and(Part::has_ipv4));
            kept.access_node = same.or(kept.access_node);
            kept.choose_access_node();
            *self = kept;
        }
    }
}

/// The whole range, and the number of the node's subnet.
fn ranges(network: &Network) -> Option<(Ipv4Net, u8)> {
    let (IpNet::V4(range), IpNet::V4(subnet)) = (network.ip_range?.0, network.subnet?.0) else { return None };
    let fits = range.prefix_len() == 16 && subnet.prefix_len() == 24 && range.contains(&subnet);
    fits.then(|| (range.trunc(), subnet.addr().octets()[2]))
}

fn unusable(why: &str) -> Error {
    Error::conflict(
        format!("Keelyard cannot extend the network: {why}."),
        "Repair it with the tool that made it, or use a new network.",
    )
}
