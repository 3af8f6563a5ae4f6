//! Where a connection ends, by the simulator's networks, firewalls and balancers.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use keelyard_clouds::{InboundRule, Power, Protocol, ServerPlan, Topology};

use crate::machines::Wiring;

#[derive(Clone)]
pub struct Cabling {
    pub topology: Topology,
    /// This computer's public address.
    pub computer: Ipv4Addr,
    pub names: BTreeMap<String, Ipv4Addr>,
}

impl Cabling {
    /// The running server that the network's default route leads to.
    pub fn gateway_of(&self, server: &ServerPlan) -> Option<&ServerPlan> {
        let network = self.topology.networks.iter().find(|network| Some(network.id) == server.network)?;
        let route = network.routes.iter().find(|route| route.destination.prefix_len() == 0)?;
        self.topology.servers.iter().find(|gateway| {
            (gateway.network, gateway.private_ip, gateway.power)
                == (server.network, Some(route.gateway), Power::On)
        })
    }

    /// Firewalls filter only a server's public interface.
    fn servers_at(&self, address: Ipv4Addr, port: u16, origin: Origin) -> impl Iterator<Item = &ServerPlan> {
        self.topology.servers.iter().filter(move |server| {
            let admits = |source| {
                server
                    .inbound
                    .as_ref()
                    .is_none_or(|rules| rules.iter().any(|rule| allows(rule, source, port)))
            };
            (server.private_ip == Some(address) && server.network == origin.network)
                || (server.public_ip == Some(address) && origin.public.is_some_and(admits))
        })
    }
}

#[derive(Clone, Copy)]
struct Origin {
    public: Option<Ipv4Addr>,
    network: Option<u64>,
}

pub fn allows(rule: &InboundRule, source: Ipv4Addr, port: u16) -> bool {
    rule.protocol == Protocol::Tcp
        && rule.ports.as_ref().is_some_and(|ports| ports.contains(&port))
        && rule.sources.iter().any(|range| range.contains(&source))
}

impl Wiring for Cabling {
    fn leads_to(&self, from: Option<&str>, host: &str, port: u16) -> Vec<String> {
        let Some(address) = host.parse().ok().or(self.names.get(host).copied()) else { return Vec::new() };
        let origin = match from {
            None => Origin { public: Some(self.computer), network: None },
            Some(key) => {
                let server =
                    self.topology.servers.iter().find(|server| key.parse() == Ok(server.id)).unwrap();
                let public = server.public_ip.or_else(|| self.gateway_of(server)?.public_ip);
                Origin { public, network: server.network }
            }
        };
        let mut ends: Vec<_> = self.servers_at(address, port, origin).collect();
        for balancer in &self.topology.balancers {
            let is_there = (balancer.public_ip == Some(address) && origin.public.is_some())
                || (balancer.private_ip == Some(address) && balancer.network == origin.network);
            let onward = Origin { public: balancer.public_ip, network: balancer.network };
            for service in balancer.services.iter().filter(|service| is_there && service.listen_port == port)
            {
                // The machines listen on one port for each purpose.
                if service.destination_port == port {
                    ends.extend(
                        balancer.targets.iter().flat_map(|target| self.servers_at(*target, port, onward)),
                    );
                }
            }
        }
        ends.iter().map(|server| server.id.to_string()).collect()
    }
}
