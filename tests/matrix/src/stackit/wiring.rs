//! In-process machines as STACKIT boots and connects them. Its security groups filter the private network
//! too, its balancers have an access list, and its routers lead to the internet.

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use keelyard_clouds::stackit::Simulator;
use keelyard_clouds::{Metal, ServerPlan, Topology};
use serde_json::Value;

use crate::machines::{Machines, Wiring};
use crate::plant::{HOME, Plant, allows, run_cloud_init};

pub struct Hall {
    pub plant: Plant,
    machines: Machines,
    cabling: Cabling,
}

#[derive(Clone)]
struct Cabling(Arc<Mutex<Layout>>);

struct Layout {
    topology: Topology,
    computer: Ipv4Addr,
    /// As the API shows them, for what the topology leaves out.
    balancers: Vec<Value>,
    networks: Vec<Value>,
}

impl Hall {
    pub fn new(machines: Machines, until_power: Duration) -> Self {
        let layout = Layout {
            topology: Topology::default(),
            computer: HOME,
            balancers: Vec::new(),
            networks: Vec::new(),
        };
        let plant = Plant::new(machines.clone(), until_power, Duration::ZERO);
        Self { plant, machines, cabling: Cabling(Arc::new(Mutex::new(layout))) }
    }

    pub fn move_computer(&self, address: Ipv4Addr) {
        self.cabling.0.lock().unwrap().computer = address;
    }

    pub fn catch_up(&self, simulator: &Simulator) {
        let (balancers, networks) = (simulator.list("load-balancers"), simulator.list("networks"));
        let layout = &mut *self.cabling.0.lock().unwrap();
        (layout.balancers, layout.networks) = (balancers, networks);
    }
}

impl Metal for Hall {
    fn sync(&self, world: &Topology) {
        let mut world = world.clone();
        world.servers.iter_mut().for_each(run_cloud_init);
        self.plant.sync(&world);
        self.cabling.0.lock().unwrap().topology = world;
        let state = &mut *self.machines.state();
        state.wiring = Some(Box::new(self.cabling.clone()));
        state.machines.values_mut().for_each(|machine| machine.is_cut_off_from_internet = false);
    }

    fn public_address(&self) -> Ipv4Addr {
        self.plant.public_address()
    }

    fn is_up(&self, _: u64) -> bool {
        true
    }
}

impl Layout {
    fn router_of(&self, server: &ServerPlan) -> Option<Ipv4Addr> {
        let range = self.topology.networks.iter().find(|network| Some(network.id) == server.network)?.range;
        let network =
            self.networks.iter().find(|network| network["ipv4"]["prefixes"][0] == range.to_string())?;
        network["ipv4"]["publicIp"].as_str()?.parse().ok()
    }

    fn balancer_admits(&self, address: Ipv4Addr, source: Ipv4Addr) -> bool {
        let balancer =
            self.balancers.iter().find(|balancer| balancer["externalAddress"] == address.to_string());
        let ranges = balancer.and_then(|it| it["options"]["accessControl"]["allowedSourceRanges"].as_array());
        let has_source =
            |range: &Value| range.as_str().unwrap().parse::<ipnet::Ipv4Net>().unwrap().contains(&source);
        ranges.is_none_or(|ranges| ranges.is_empty() || ranges.iter().any(has_source))
    }
}

impl Wiring for Cabling {
    fn leads_to(&self, from: Option<&str>, host: &str, port: u16) -> Vec<String> {
        let layout = &*self.0.lock().unwrap();
        let (Topology { servers, balancers, .. }, Ok(address)) = (&layout.topology, host.parse::<Ipv4Addr>())
        else {
            return Vec::new();
        };
        let origin = from.map(|key| servers.iter().find(|server| key.parse() == Ok(server.id)).unwrap());
        let public =
            origin.map_or(Some(layout.computer), |server| server.public_ip.or(layout.router_of(server)));
        let leads_to = |server: &&ServerPlan| {
            let admits = |source: Option<Ipv4Addr>| {
                let mut rules = server.inbound.iter().flatten();
                source.is_some_and(|source| rules.any(|rule| allows(rule, source, port)))
            };
            let neighbour = origin.filter(|origin| origin.network == server.network);
            let is_behind_balancer = balancers.iter().any(|balancer| {
                balancer.public_ip == Some(address)
                    && public.is_some_and(|source| layout.balancer_admits(address, source))
                    && balancer
                        .services
                        .iter()
                        .any(|it| (it.listen_port, it.destination_port) == (port, port))
                    && balancer.network == server.network
                    && server.private_ip.is_some_and(|target| balancer.targets.contains(&target))
            });
            is_behind_balancer
                || server.public_ip == Some(address) && admits(public)
                || server.private_ip == Some(address)
                    && admits(neighbour.and_then(|origin| origin.private_ip))
        };
        servers.iter().filter(leads_to).map(|server| server.id.to_string()).collect()
    }
}
