//! The project as the metal sees it.

use std::net::Ipv4Addr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ipnet::Ipv4Net;
use serde_json::Value;

use super::catalogue::{is_arm, machine_type};
use super::project::{Item, Kind, Project};
use super::shape::Checked;
use crate::{
    Architecture, BalancerPlan, InboundRule, NetworkPlan, Protocol, Route, ServerPlan, Service, Topology,
};

const PROTOCOLS: [(&str, Protocol); 5] = [
    ("tcp", Protocol::Tcp),
    ("udp", Protocol::Udp),
    ("icmp", Protocol::Icmp),
    ("esp", Protocol::Esp),
    ("gre", Protocol::Gre),
];

pub(super) fn user_data_of(server: &Value) -> String {
    String::from_utf8_lossy(&STANDARD.decode(server["userData"].text()).unwrap_or_default()).into_owned()
}

impl Project {
    pub fn sync_metal(&mut self) {
        let Some(metal) = self.options.metal.clone() else { return };
        let topology = self.topology();
        if topology == self.synced {
            return;
        }
        for server in &topology.servers {
            let Some(machine) = self.machines.get_mut(&server.id) else { continue };
            let new = server.public_ip.filter(|address| !machine.had_addresses.contains(address));
            machine.had_addresses.extend(new);
        }
        metal.sync(&topology);
        self.synced = topology;
    }

    pub fn topology(&self) -> Topology {
        let real = |kind| self.all(kind).filter(|item| !item.is_seeded);
        let had = self.machines.values().flat_map(|machine| machine.had_addresses.clone());
        let mut held: Vec<_> = real(Kind::PublicIp).filter_map(|it| it.address("ip")).chain(had).collect();
        held.sort();
        held.dedup();
        Topology {
            networks: real(Kind::Network).map(network_plan).collect(),
            servers: real(Kind::Server).filter_map(|server| self.server_plan(server)).collect(),
            balancers: real(Kind::Balancer).filter_map(|balancer| self.balancer_plan(balancer)).collect(),
            held_addresses: held,
        }
    }

    /// Only one NIC is made real: the one with a public IP, or else the oldest.
    fn server_plan(&self, server: &Item) -> Option<ServerPlan> {
        let nic = self.nics_of(&server.id).min_by_key(|nic| self.public_address_of(nic).is_none())?;
        let machine = self.machines.get(&server.serial)?;
        let machine_type = machine_type(server.json["machineType"].text()).ok()?;
        let public_ip = self.public_address_of(nic);
        let has_lost_its_address = public_ip.is_none() && !machine.had_addresses.is_empty();
        Some(ServerPlan {
            id: server.serial,
            name: server.json["name"].text().to_owned(),
            power: machine.power,
            memory_mib: machine_type["ram"].number(),
            architecture: if is_arm(machine_type) { Architecture::Arm } else { Architecture::X86 },
            public_ip,
            private_ip: nic.address("ipv4"),
            network: self.network_serial(nic.json["networkId"].text()),
            user_data: user_data_of(&server.json),
            authorized_keys: machine.authorized_keys.clone(),
            inbound: if has_lost_its_address { Some(Vec::new()) } else { self.inbound(nic) },
            grid: None,
        })
    }

    fn network_serial(&self, id: &str) -> Option<u64> {
        self.find(Kind::Network, id).ok().map(|network| network.serial)
    }

    fn inbound(&self, nic: &Item) -> Option<Vec<InboundRule>> {
        let groups = nic.json["securityGroups"].items().iter();
        let rules = groups.flat_map(|group| self.rules(group.text()).unwrap_or_default());
        let ingress = rules.filter(|rule| rule["direction"] == "ingress" && rule["ethertype"] == "IPv4");
        (nic.json["nicSecurity"] == true).then(|| ingress.flat_map(|rule| self.per_protocol(rule)).collect())
    }

    fn per_protocol(&self, rule: &Value) -> Vec<InboundRule> {
        let sources: Vec<Ipv4Net> = match rule["remoteSecurityGroupId"].as_str() {
            Some(group) => {
                let members = self.all(Kind::Nic).filter(|nic| nic.is_member(group));
                members.filter_map(|nic| nic.address("ipv4")).map(Ipv4Net::from).collect()
            }
            None => vec![rule["ipRange"].text().parse::<Ipv4Net>().unwrap_or_default().trunc()],
        };
        let port = |end: &str, default| rule["portRange"][end].as_u64().map_or(default, |port| port as u16);
        let applies = |name: &str| rule["protocol"].is_null() || rule["protocol"]["name"] == name;
        let protocols = PROTOCOLS.into_iter().filter(|(name, _)| applies(name));
        let inbound = protocols.map(|(_, protocol)| InboundRule {
            protocol,
            ports: matches!(protocol, Protocol::Tcp | Protocol::Udp)
                .then(|| port("min", 1)..=port("max", 65535)),
            sources: sources.clone(),
        });
        inbound.collect()
    }

    fn admits(&self, nic: &Item, source: Ipv4Addr, port: u16) -> bool {
        let allows = |rule: &InboundRule| {
            rule.protocol == Protocol::Tcp
                && rule.ports.as_ref().is_some_and(|ports| ports.contains(&port))
                && rule.sources.iter().any(|range| range.contains(&source))
        };
        self.inbound(nic).is_none_or(|rules| rules.iter().any(allows))
    }

    /// `None` until it has first been ready. A target whose security groups keep it out is left out.
    fn balancer_plan(&self, balancer: &Item) -> Option<BalancerPlan> {
        let (own, network) = (balancer.address("privateAddress")?, balancer.network_of_balancer());
        let open_targets = balancer.targets().filter_map(|(address, port)| {
            let nic = self.having(Kind::Nic, "networkId", network).find(|nic| nic.json["ipv4"] == address)?;
            nic.address("ipv4").filter(|_| self.admits(nic, own, port))
        });
        let services = balancer.json["listeners"].items().iter().filter_map(|listener| {
            let mut pools = balancer.json["targetPools"].items().iter();
            let pool = pools.find(|pool| pool["name"] == listener["targetPool"])?;
            let (listen_port, destination_port) = (listener["port"].number(), pool["targetPort"].number());
            Some(Service { listen_port: listen_port as u16, destination_port: destination_port as u16 })
        });
        Some(BalancerPlan {
            id: balancer.serial,
            public_ip: balancer.address("externalAddress"),
            private_ip: Some(own),
            network: self.network_serial(network),
            services: services.collect(),
            targets: open_targets.collect(),
        })
    }
}

fn network_plan(network: &Item) -> NetworkPlan {
    let range = network.range();
    let gateway = range.hosts().next().filter(|_| network.json["routed"] == true);
    let way_out = gateway.map(|gateway| Route { destination: Ipv4Net::default(), gateway });
    NetworkPlan { id: network.serial, range, routes: way_out.into_iter().collect() }
}
