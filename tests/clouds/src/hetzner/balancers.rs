//! Load balancers and their services, of which only TCP ones are simulated.

use std::net::Ipv4Addr;

use serde_json::{Value, json};

use super::actions::{Aftermath, Course};
use super::addresses::documentation_ipv6;
use super::balancer_targets::Target;
use super::catalogue::read_entry;
use super::error::{Result, ensure};
use super::input::Input;
use super::kind::Kind;
use super::locations::Location;
use super::prices::INCLUDED_TRAFFIC;
use super::project::{Project, edit};
use crate::Service;

pub(super) struct Balancer {
    pub balancer_type: usize,
    pub location: &'static Location,
    pub public: bool,
    /// It has none, and shows no private one, until its create action ends.
    pub address: Option<Ipv4Addr>,
    /// Each with the JSON that described it.
    pub services: Vec<(Service, Value)>,
    pub targets: Vec<Target>,
    algorithm: &'static str,
}

impl Project {
    pub fn create_balancer(&mut self, body: &Input) -> Result<Value> {
        body.allow(&[
            "name",
            "load_balancer_type",
            "algorithm",
            "services",
            "targets",
            "labels",
            "public_interface",
            "network",
            "network_zone",
            "location",
        ])?;
        let head = self.read_head(Kind::LoadBalancer, body)?;
        let (place, zone) = (body.get("location"), body.get("network_zone"));
        place.check(place.is_given() != zone.is_given(), "give either location or network_zone")?;
        let location = if place.is_given() { Location::read(&place)? } else { Location::read_zone(&zone)? };
        let network = body.get("network").optional(|field| self.read_id(Kind::Network, field))?;
        let private_address =
            network.map(|network| self.free_address(network, location, None)).transpose()?;
        let algorithm = body.get("algorithm").optional(|input| {
            input.allow(&["type"])?;
            input.get("type").one_of(&["round_robin", "least_connections"])
        })?;
        let mut balancer = Balancer {
            balancer_type: read_entry(&self.catalogue.balancer_types, &body.get("load_balancer_type"))?,
            location,
            public: body.get("public_interface").flag_or(true)?,
            address: None,
            services: Vec::new(),
            targets: Vec::new(),
            algorithm: algorithm.unwrap_or("round_robin"),
        };
        let reachable = balancer.public || network.is_some();
        ensure(reachable, "load_balancer_not_attached_to_network", "a private balancer needs a network")?;
        body.get("services")
            .each(|it| self.read_service(&balancer, it).map(|it| balancer.services.push(it)))?;
        body.get("targets")
            .each(|it| self.read_new_target(&balancer, network, it).map(|it| balancer.targets.push(it)))?;

        let id = self.add(head);
        self.balancers.insert(id, balancer);
        if let Some((network, address)) = network.zip(private_address) {
            self.join(network, id, address);
        }
        let course = Course { takes: self.options.delays.create_load_balancer, ..self.ordinary(&[id]) };
        let action = self.start("create_load_balancer", &[id], course, move |project, outcome| {
            if outcome == Err(Aftermath::Vanishes) {
                return project.remove(id);
            }
            let address = project.new_public_address(id);
            edit(&mut project.balancers, id, |balancer| {
                balancer.address = Some(address);
                if outcome.is_err() {
                    balancer.services.clear();
                    balancer.targets.clear();
                }
            });
        });
        Ok(json!({"load_balancer": self.render(id), "action": self.render_action(action)}))
    }

    pub fn balancer_limit(&self, balancer: &Balancer, name: &str) -> usize {
        self.catalogue.balancer_types[balancer.balancer_type][name].as_u64().unwrap_or_default() as usize
    }

    fn read_service(&self, balancer: &Balancer, input: &Input) -> Result<(Service, Value)> {
        input.allow(&["protocol", "listen_port", "destination_port", "proxyprotocol", "health_check"])?;
        input.get("protocol").one_of(&["tcp"])?;
        input.get("proxyprotocol").flag()?;
        read_health_check(&input.get("health_check"))?;
        let listen_port = input.get("listen_port").port()?;
        let service = Service { listen_port, destination_port: input.get("destination_port").port()? };
        let unused = balancer.services.iter().all(|(other, _)| other.listen_port != listen_port);
        ensure(unused, "source_port_already_used", "the port is already in use")?;
        let has_room = balancer.services.len() < self.balancer_limit(balancer, "max_services");
        input.check(has_room, "is one service too many for the type")?;
        Ok((service, input.required()?.clone()))
    }

    pub fn add_service(&mut self, id: u64, body: &Input) -> Result<u64> {
        let service = self.read_service(&self.balancers[&id], body)?;
        Ok(self.change("add_service", &[id], move |project| {
            edit(&mut project.balancers, id, |balancer| balancer.services.push(service));
        }))
    }

    pub fn delete_service(&mut self, id: u64, body: &Input) -> Result<u64> {
        body.allow(&["listen_port"])?;
        let port = body.get("listen_port").port()?;
        let exists = self.balancers[&id].services.iter().any(|(service, _)| service.listen_port == port);
        ensure(exists, "not_found", "service not found")?;
        Ok(self.change("delete_service", &[id], move |project| {
            edit(&mut project.balancers, id, |it| it.services.retain(|(kept, _)| kept.listen_port != port));
        }))
    }

    pub fn set_public_interface(&mut self, id: u64, public: bool) -> Result<u64> {
        if !public {
            let attached = self.balancer_network(id).is_some();
            ensure(attached, "load_balancer_not_attached_to_network", "the balancer is in no network")?;
            let all_private = self.balancers[&id].targets.iter().all(|target| target.private);
            ensure(all_private, "targets_without_use_private_ip", "some targets use their public address")?;
        }
        let command = if public { "enable_public_interface" } else { "disable_public_interface" };
        Ok(self
            .change(command, &[id], move |project| edit(&mut project.balancers, id, |it| it.public = public)))
    }

    pub fn balancer_network(&self, id: u64) -> Option<u64> {
        self.memberships(id).first().map(|(network, _)| *network)
    }

    pub fn render_balancer(&self, id: u64) -> Value {
        let balancer = &self.balancers[&id];
        let ipv4 =
            balancer.address.filter(|_| balancer.public || self.options.private_balancers_show_address);
        let memberships = self.memberships(id).into_iter().filter(|_| balancer.address.is_some());
        json!({
            "public_net": {
                "enabled": balancer.public,
                "ipv4": {"ip": ipv4, "dns_ptr": null},
                "ipv6": {"ip": ipv4.map(|_| documentation_ipv6(id)), "dns_ptr": null},
            },
            "private_net": memberships.map(|(network, ip)| json!({"network": network, "ip": ip})).collect::<Value>(),
            "location": balancer.location.render(),
            "load_balancer_type": self.catalogue.balancer_types[balancer.balancer_type],
            "services": balancer.services.iter().map(|(_, shown)| shown.clone()).collect::<Value>(),
            "targets": balancer.targets.iter().map(|target| self.render_target(id, target)).collect::<Value>(),
            "algorithm": {"type": balancer.algorithm},
            "outgoing_traffic": null,
            "ingoing_traffic": null,
            "included_traffic": INCLUDED_TRAFFIC,
        })
    }
}

fn read_health_check(input: &Input) -> Result<()> {
    input.allow(&["protocol", "port", "interval", "timeout", "retries", "http"])?;
    input.get("protocol").one_of(&["tcp", "http"])?;
    input.get("port").port()?;
    input.get("interval").number(3..=60)?;
    input.get("timeout").number(1..=60)?;
    input.get("retries").number(1..=5)?;
    input.get("http").allow(&["domain", "path", "response", "status_codes", "tls"])
}
