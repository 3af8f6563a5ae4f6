//! The project as the metal sees it.

use std::net::IpAddr;

use super::project::Project;
use super::servers::Status;
use crate::{Architecture, BalancerPlan, NetworkPlan, Power, ServerPlan, Topology};

impl Project {
    pub fn sync_metal(&mut self) {
        let changed = std::mem::take(&mut self.changed);
        let Some(metal) = self.options.metal.as_ref().filter(|_| changed) else { return };
        let topology = self.topology();
        if topology != self.synced {
            metal.sync(&topology);
            self.synced = topology;
        }
    }

    pub fn topology(&self) -> Topology {
        let is_real = |id: &u64| !self.heads[id].seeded;
        let networks = self.networks.iter().filter(|(id, _)| is_real(id));
        let primary = self.primary_ips.iter().map(|(id, ip)| (id, ip.address));
        let floating = self.floating_ips.iter().map(|(id, ip)| (id, ip.address));
        let balancers = self.balancers.iter().filter_map(|(id, it)| Some((id, it.address?.into())));
        let held = primary.chain(floating).chain(balancers).filter_map(|(id, address)| match address {
            IpAddr::V4(address) if is_real(id) => Some(address),
            _ => None,
        });
        Topology {
            networks: networks
                .map(|(id, network)| NetworkPlan {
                    id: *id,
                    range: network.range,
                    routes: network.routes.clone(),
                })
                .collect(),
            servers: self.servers.keys().copied().filter(is_real).map(|id| self.server_plan(id)).collect(),
            balancers: self
                .balancers
                .keys()
                .copied()
                .filter(is_real)
                .filter_map(|id| self.balancer_plan(id))
                .collect(),
            held_addresses: held.collect(),
        }
    }

    fn server_plan(&self, id: u64) -> ServerPlan {
        let server = &self.servers[&id];
        let server_type = &self.catalogue.server_types[server.server_type];
        let (network, private_ip) = self.memberships(id).first().copied().unzip();
        let firewalls = self.firewalls_of(id);
        let rules = firewalls.iter().flat_map(|firewall| &self.firewalls[firewall].rules);
        ServerPlan {
            id,
            name: self.heads[&id].name.clone(),
            power: match server.status {
                Status::Running if server.shutting_down => Power::ShuttingDown,
                Status::Starting | Status::Running => Power::On,
                _ => Power::Off,
            },
            memory_mib: (server_type["memory"].as_f64().unwrap_or_default() * 1024.0) as u64,
            architecture: if server_type["architecture"] == "arm" {
                Architecture::Arm
            } else {
                Architecture::X86
            },
            public_ip: self.public_ipv4(id),
            private_ip,
            network,
            user_data: server.user_data.clone(),
            authorized_keys: server.authorized_keys.clone(),
            inbound: (!firewalls.is_empty()).then(|| rules.filter_map(|rule| rule.inbound.clone()).collect()),
            grid: None,
        }
    }

    /// `None` while it is being created.
    fn balancer_plan(&self, id: u64) -> Option<BalancerPlan> {
        let balancer = &self.balancers[&id];
        let (network, private_ip) = self.memberships(id).first().copied().unzip();
        let targets = balancer.targets.iter().flat_map(|target| self.resolve_target(network, target));
        Some(BalancerPlan {
            id,
            public_ip: Some(balancer.address?).filter(|_| balancer.public),
            private_ip,
            network,
            services: balancer.services.iter().map(|(service, _)| *service).collect(),
            targets: targets.map(|(_, address)| address).collect(),
        })
    }
}
