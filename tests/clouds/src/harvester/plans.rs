//! What the machines behind a namespace are told.

use std::sync::Arc;

use serde_json::Value;

use super::kind::{Kind, uid};
use super::space::Pass;
use super::webhooks::memory_mib;
use crate::kit::{items, lock};
use crate::{Architecture, BalancerPlan, Metal, Power, ServerPlan, Service, Topology};

/// A namespace's part of what its `Metal` was last told.
pub(super) struct Emitted {
    metal: Arc<dyn Metal>,
    part: Topology,
}

impl Pass<'_> {
    pub fn emit_topology(&mut self) {
        let Some(metal) = self.space.metal.clone() else { return };
        let part = self.topology();
        let mut emitted = lock(&self.core.emitted);
        let is_same_metal = |it: &&Emitted| Arc::ptr_eq(&it.metal, &metal);
        if emitted.get(&self.space.name).filter(is_same_metal).is_some_and(|it| it.part == part) {
            return;
        }
        emitted.insert(self.space.name.clone(), Emitted { metal: metal.clone(), part });
        let mut world = Topology::default();
        for Emitted { part, .. } in emitted.values().filter(is_same_metal) {
            world.servers.extend_from_slice(&part.servers);
            world.balancers.extend_from_slice(&part.balancers);
            world.held_addresses.extend_from_slice(&part.held_addresses);
        }
        metal.sync(&world);
        // A server may be up at once.
        self.has_changed = true;
    }

    fn topology(&self) -> Topology {
        let real = |kind| self.all(kind).into_iter().filter(|it| !self.space.seeded.contains(uid(it)));
        let servers: Vec<_> = real(Kind::Vm).filter_map(|vm| self.server_plan(&vm)).collect();
        let balancers: Vec<_> = real(Kind::Balancer).filter_map(|it| self.balancer_plan(&it)).collect();
        let held = servers.iter().map(|it| it.public_ip).chain(balancers.iter().map(|it| it.public_ip));
        Topology { held_addresses: held.flatten().collect(), networks: Vec::new(), servers, balancers }
    }

    fn server_plan(&self, vm: &Value) -> Option<ServerPlan> {
        let guest = self.space.guests.get(uid(vm))?;
        let (address, user_data) = guest.boot.clone()?;
        Some(ServerPlan {
            id: guest.id,
            name: vm["spec"]["template"]["spec"]["hostname"].as_str().unwrap_or(&guest.name).to_owned(),
            power: if guest.is_on { Power::On } else { Power::Off },
            memory_mib: memory_mib(vm).unwrap_or_default(),
            architecture: Architecture::X86,
            public_ip: Some(address),
            private_ip: None,
            network: None,
            user_data,
            authorized_keys: Vec::new(),
            inbound: None,
            grid: None,
        })
    }

    fn balancer_plan(&self, object: &Value) -> Option<BalancerPlan> {
        let balancer = self.space.balancers.get(uid(object))?;
        let port = |value: &Value| u16::try_from(value.as_u64()?).ok();
        let services = items(&object["spec"]["listeners"]).iter().filter_map(|listener| {
            Some(Service {
                listen_port: port(&listener["port"])?,
                destination_port: port(&listener["backendPort"])?,
            })
        });
        Some(BalancerPlan {
            id: balancer.id,
            public_ip: Some(balancer.lease.as_ref()?.0),
            private_ip: None,
            network: None,
            services: services.collect(),
            targets: balancer.backends.clone(),
        })
    }
}
