//! What is really there, and the steps from it to a topology.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use keelyard_testbed::{CloudBalancer, CloudNetwork, Wiring, eventually};

use super::{Shared, translate};
use crate::kit::lock;
use crate::{BalancerPlan, GridBoot, NetworkPlan, Power, ServerPlan, Topology};

const GRID_ENTRYPOINT: &str = "/sbin/zinit init";

pub(super) struct Floor {
    shared: Arc<Shared>,
    last: Topology,
    networks: BTreeMap<u64, Arc<CloudNetwork>>,
    balancers: BTreeMap<u64, CloudBalancer>,
}

impl Floor {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self { shared, last: Topology::default(), networks: BTreeMap::new(), balancers: BTreeMap::new() }
    }

    /// Acts on changes only, so a machine whose plug a test has pulled stays off.
    pub(super) fn follow(&mut self, world: &Topology) {
        let last = std::mem::replace(&mut self.last, world.clone());
        // First, because the newcomers may have their addresses.
        self.attempt("a deletion", |floor| floor.remove_what_is_gone(world));
        for network in world.networks.iter().filter(|network| !last.networks.contains(network)) {
            self.attempt(&format!("network {}", network.id), |floor| floor.follow_network(network));
        }
        for balancer in world.balancers.iter().filter(|balancer| !last.balancers.contains(balancer)) {
            let before = last.balancers.iter().find(|before| before.id == balancer.id);
            self.attempt(&format!("balancer {}", balancer.id), |floor| {
                floor.follow_balancer(before, balancer)
            });
        }
        for server in world.servers.iter().filter(|server| !last.servers.contains(server)) {
            let before = last.servers.iter().find(|before| before.id == server.id);
            self.attempt(&server.name, |floor| floor.follow_server(before, server));
            // Also after a failure, whose action would otherwise never end.
            let mut up = lock(&self.shared.up);
            _ = if server.power == Power::On { up.insert(server.id) } else { up.remove(&server.id) };
        }
    }

    /// The testbed panics when it fails, which on this thread nobody would see.
    fn attempt(&mut self, what: &str, work: impl FnOnce(&mut Self)) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(self))) {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            self.shared.report(format!("{what}: {}", text.unwrap_or("a panic")));
        }
    }

    fn remove_what_is_gone(&mut self, world: &Topology) {
        let is_gone = |id: &u64, _: &mut _| world.servers.iter().all(|server| server.id != *id);
        let gone: Vec<_> = lock(&self.shared.by_id).extract_if(.., is_gone).collect();
        // A test may still hold the machine.
        gone.into_iter().for_each(|(_, machine)| machine.power_off());
        self.balancers.retain(|id, _| world.balancers.iter().any(|balancer| balancer.id == *id));
        self.networks.retain(|id, _| world.networks.iter().any(|network| network.id == *id));
    }

    fn follow_network(&mut self, plan: &NetworkPlan) {
        let gateway = Ipv4Addr::from_bits(plan.range.network().to_bits() + 1);
        let create = || self.shared.network.cloud_network(gateway, plan.range.prefix_len());
        let has_default_route = plan.routes.iter().any(|route| route.destination.prefix_len() == 0);
        self.networks.entry(plan.id).or_insert_with(create).set_way_out(has_default_route);
    }

    fn follow_balancer(&mut self, before: Option<&BalancerPlan>, plan: &BalancerPlan) {
        let addresses = |plan: &BalancerPlan| (plan.public_ip, plan.network, plan.private_ip);
        if before.map(addresses) != Some(addresses(plan)) {
            self.balancers.remove(&plan.id);
        }
        let wiring = self.wiring(plan.public_ip, plan.network, plan.private_ip);
        let balancer =
            self.balancers.entry(plan.id).or_insert_with(|| self.shared.network.cloud_balancer(wiring));
        balancer.set_targets(&plan.targets);
        let ports = plan.services.iter().map(|service| (service.listen_port, service.destination_port));
        balancer.set_services(&ports.collect::<Vec<_>>());
    }

    fn follow_server(&mut self, before: Option<&ServerPlan>, plan: &ServerPlan) {
        let machine = lock(&self.shared.by_id).get(&plan.id).cloned();
        let (Some(machine), Some(before)) = (machine, before) else {
            if plan.power == Power::On {
                self.boot_for_the_first_time(plan);
            }
            return;
        };
        if before.power == Power::On
            && plan.power == Power::On
            && machine.wiring().public.is_none()
            && plan.public_ip.is_some()
        {
            // A machine's cards are fixed, so one that gets its public address late is built again.
            lock(&self.shared.by_id).remove(&plan.id);
            machine.power_off();
            drop(machine);
            return self.boot_for_the_first_time(plan);
        }
        if before.inbound != plan.inbound {
            machine.set_firewall(translate::firewall(plan).as_deref());
        }
        match (before.power, plan.power) {
            (Power::On, Power::ShuttingDown) => machine.shut_down(),
            (Power::On, Power::Off) => machine.power_off(),
            (Power::Off | Power::ShuttingDown, Power::On) => {
                let Wiring { public, private } = machine.wiring();
                assert!(
                    (*public, private.as_ref().map(|(_, address)| *address))
                        == (plan.public_ip, plan.private_ip),
                    "a machine keeps the addresses of its first boot"
                );
                eventually("the shutdown to end", || (!machine.is_on()).then_some(()));
                machine.power_on();
            }
            _ => {}
        }
    }

    fn boot_for_the_first_time(&self, plan: &ServerPlan) {
        if let Some(GridBoot { entrypoint, .. }) = &plan.grid {
            assert!(entrypoint == GRID_ENTRYPOINT, "the Grid's k3s image cannot start with `{entrypoint}`");
        }
        let wiring = self.wiring(plan.public_ip, plan.network, plan.private_ip);
        let options = translate::options(plan, self.shared.disables_root);
        let machine = Arc::new(self.shared.network.cloud_machine(wiring, &options));
        lock(&self.shared.by_id).insert(plan.id, machine.clone());
        for refusal in if plan.grid.is_some() { Vec::new() } else { machine.refusals() } {
            self.shared
                .report(format!("{}: the cloud-init stand-in refuses the user data: {refusal}", plan.name));
        }
    }

    fn wiring(&self, public: Option<Ipv4Addr>, network: Option<u64>, private: Option<Ipv4Addr>) -> Wiring {
        Wiring { public, private: network.and_then(|id| self.networks.get(&id).cloned()).zip(private) }
    }
}
