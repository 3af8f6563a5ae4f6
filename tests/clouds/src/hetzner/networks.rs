//! Private networks, their subnets, routes and addresses.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde_json::{Value, json};

use super::error::{ApiError, Result, ensure};
use super::input::Input;
use super::kind::Kind;
use super::locations::Location;
use super::project::{Project, edit};
use crate::Route;

/// The gateway of every public interface.
const RESERVED: Ipv4Addr = Ipv4Addr::new(172, 31, 1, 1);
const MOST_SERVERS: usize = 100;

pub(super) struct Network {
    pub range: Ipv4Net,
    pub routes: Vec<Route>,
    /// The address of each attached server and balancer.
    pub members: BTreeMap<u64, Ipv4Addr>,
    subnets: Vec<Subnet>,
    exposes_routes: bool,
}

struct Subnet {
    kind: &'static str,
    range: Ipv4Net,
    zone: &'static str,
}

fn overlap(one: Ipv4Net, other: Ipv4Net) -> bool {
    one.contains(&other) || other.contains(&one)
}

fn is_private(range: Ipv4Net) -> bool {
    range.network().is_private() && range.broadcast().is_private()
}

fn read_range(field: &Input, longest_prefix: u8) -> Result<Ipv4Net> {
    let range: Ipv4Net = field.parsed()?;
    field.check(range == range.trunc(), "has host bits set")?;
    field.check(range.prefix_len() <= longest_prefix, "is too small")?;
    Ok(range)
}

impl Network {
    fn gateway(&self) -> Ipv4Addr {
        Ipv4Addr::from_bits(self.range.network().to_bits() + 1)
    }

    fn is_unused(&self, range: Ipv4Net) -> bool {
        let routed = self.routes.iter().map(|route| route.destination).filter(|to| to.prefix_len() > 0);
        !self.subnets.iter().map(|subnet| subnet.range).chain(routed).any(|used| overlap(used, range))
    }

    fn read_subnet(&self, input: &Input) -> Result<Subnet> {
        input.allow(&["type", "ip_range", "network_zone"])?;
        let kind = input.get("type").one_of(&["cloud", "server"])?;
        let zone = Location::read_zone(&input.get("network_zone"))?.zone;
        let same_zone = self.subnets.iter().all(|subnet| subnet.zone == zone);
        input.get("network_zone").check(same_zone, "differs from that of the other subnets")?;
        let field = input.get("ip_range");
        let first_free = || self.range.subnets(24).ok()?.find(|range| self.is_unused(*range));
        let range = field.optional(|field| read_range(field, 30))?.or_else(first_free);
        let range = range.filter(|range| self.range.contains(range) && self.is_unused(*range));
        Ok(Subnet {
            kind,
            zone,
            range: range.ok_or_else(|| field.invalid("is no free part of the network"))?,
        })
    }

    fn read_new_route(&self, input: &Input) -> Result<Route> {
        let route = read_route(input)?;
        let to = route.destination;
        let free = if to.prefix_len() == 0 {
            self.routes.iter().all(|route| route.destination != to)
        } else {
            is_private(to) && self.is_unused(to) && !to.contains(&RESERVED)
        };
        input.get("destination").check(free, "must be 0.0.0.0/0 or a private range, and unused")?;
        let usable =
            self.range.contains(&route.gateway) && ![self.gateway(), RESERVED].contains(&route.gateway);
        input.get("gateway").check(usable, "must be an unreserved address of the network")?;
        Ok(route)
    }
}

fn read_route(input: &Input) -> Result<Route> {
    input.allow(&["destination", "gateway"])?;
    Ok(Route {
        destination: read_range(&input.get("destination"), 32)?,
        gateway: input.get("gateway").parsed()?,
    })
}

impl Project {
    pub fn create_network(&mut self, body: &Input) -> Result<Value> {
        body.allow(&["name", "ip_range", "labels", "subnets", "routes", "expose_routes_to_vswitch"])?;
        let head = self.read_head(Kind::Network, body)?;
        let range = read_range(&body.get("ip_range"), 24)?;
        body.get("ip_range").check(is_private(range), "must be a private range")?;
        let exposes_routes = body.get("expose_routes_to_vswitch").flag_or(false)?;
        let mut network = Network {
            range,
            routes: Vec::new(),
            members: BTreeMap::new(),
            subnets: Vec::new(),
            exposes_routes,
        };
        body.get("subnets")
            .each(|input| network.read_subnet(input).map(|subnet| network.subnets.push(subnet)))?;
        body.get("routes")
            .each(|input| network.read_new_route(input).map(|route| network.routes.push(route)))?;
        let id = self.add(head);
        self.networks.insert(id, network);
        Ok(json!({"network": self.render(id)}))
    }

    pub fn add_subnet(&mut self, id: u64, body: &Input) -> Result<u64> {
        let subnet = self.networks[&id].read_subnet(body)?;
        Ok(self.change("add_subnet", &[id], move |project| {
            edit(&mut project.networks, id, |network| network.subnets.push(subnet));
        }))
    }

    pub fn add_route(&mut self, id: u64, body: &Input) -> Result<u64> {
        let route = self.networks[&id].read_new_route(body)?;
        Ok(self.change("add_route", &[id], move |project| {
            edit(&mut project.networks, id, |network| network.routes.push(route));
        }))
    }

    pub fn delete_route(&mut self, id: u64, body: &Input) -> Result<u64> {
        let route = read_route(body)?;
        ensure(self.networks[&id].routes.contains(&route), "not_found", "route not found")?;
        Ok(self.change("delete_route", &[id], move |project| {
            edit(&mut project.networks, id, |network| network.routes.retain(|kept| *kept != route));
        }))
    }

    /// The wanted address if it is free, or else the lowest free one.
    pub fn free_address(&self, id: u64, at: &Location, wanted: Option<Ipv4Addr>) -> Result<Ipv4Addr> {
        let network = &self.networks[&id];
        let has_room = self.members(id, Kind::Server).len() < MOST_SERVERS;
        ensure(has_room, "no_subnet_available", "the network already has 100 servers")?;
        let subnets = network.subnets.iter().filter(|subnet| subnet.zone == at.zone);
        let mut free = subnets.flat_map(|subnet| subnet.range.hosts()).filter(|address| {
            ![network.gateway(), RESERVED].contains(address)
                && !network.members.values().any(|it| it == address)
        });
        free.find(|address| wanted.is_none_or(|wanted| wanted == *address)).ok_or_else(|| match wanted {
            Some(_) => ApiError::new("ip_not_available", "the address is not available"),
            None => ApiError::new("no_subnet_available", "no subnet in this zone has a free address"),
        })
    }

    /// For servers and balancers. The address is taken at once, and given back if the action fails.
    pub fn attach_to_network(&mut self, id: u64, at: &Location, body: &Input) -> Result<u64> {
        body.allow(&["network", "ip"])?;
        let network = self.read_id(Kind::Network, &body.get("network"))?;
        for (joined, _) in self.memberships(id) {
            ensure(self.servers.contains_key(&id), "load_balancer_already_attached", "already attached")?;
            ensure(joined != network, "server_already_attached", "already attached")?;
            let apart = !overlap(self.networks[&joined].range, self.networks[&network].range);
            ensure(apart, "networks_overlap", "the network overlaps with one of the server's")?;
        }
        let address = self.free_address(network, at, body.get("ip").optional(Input::parsed)?)?;
        self.join(network, id, address);
        Ok(self.start("attach_to_network", &[id, network], self.ordinary(&[id]), move |project, outcome| {
            if outcome.is_err() {
                project.leave(network, id);
            }
        }))
    }

    pub fn detach_from_network(&mut self, id: u64, body: &Input) -> Result<u64> {
        body.allow(&["network"])?;
        let network = self.read_id(Kind::Network, &body.get("network"))?;
        body.get("network").check(self.networks[&network].members.contains_key(&id), "is not attached")?;
        Ok(self.change("detach_from_network", &[id, network], move |project| project.leave(network, id)))
    }

    pub fn join(&mut self, network: u64, member: u64, address: Ipv4Addr) {
        edit(&mut self.networks, network, |network| _ = network.members.insert(member, address));
    }

    fn leave(&mut self, network: u64, member: u64) {
        edit(&mut self.networks, network, |network| _ = network.members.remove(&member));
    }

    /// The networks of a server or balancer, each with its address there.
    pub fn memberships(&self, member: u64) -> Vec<(u64, Ipv4Addr)> {
        self.networks.iter().filter_map(|(id, network)| Some((*id, *network.members.get(&member)?))).collect()
    }

    fn members(&self, id: u64, kind: Kind) -> Vec<u64> {
        self.networks[&id].members.keys().copied().filter(|member| self.has(kind, *member)).collect()
    }

    pub fn render_network(&self, id: u64) -> Value {
        let network = &self.networks[&id];
        let subnet = |subnet: &Subnet| {
            json!({
                "type": subnet.kind,
                "ip_range": subnet.range.to_string(),
                "network_zone": subnet.zone,
                "gateway": network.gateway(),
                "vswitch_id": null,
            })
        };
        let route =
            |route: &Route| json!({"destination": route.destination.to_string(), "gateway": route.gateway});
        json!({
            "ip_range": network.range.to_string(),
            "subnets": network.subnets.iter().map(subnet).collect::<Value>(),
            "routes": network.routes.iter().map(route).collect::<Value>(),
            "servers": self.members(id, Kind::Server),
            "load_balancers": self.members(id, Kind::LoadBalancer),
            "expose_routes_to_vswitch": network.exposes_routes,
        })
    }
}
