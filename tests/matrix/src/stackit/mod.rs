//! The real STACKIT provider, with the simulator for its API and in-process machines for its servers.
//!
//! The simulator reads the clock of whoever calls it, so a test calls it within `Rig::now`.

mod inventory;
mod mishaps;
mod neighbours;
mod wiring;

use std::net::Ipv4Addr;
use std::sync::Arc;

use keelyard_clouds::Exchange;
use keelyard_clouds::stackit::{Options, Resource, Simulator, State};
use keelyard_model::ClusterSpec;
use keelyard_operations::{AccountFields, Provider};
use keelyard_stackit::Stackit;
use mishaps::{arrange, classify};
use wiring::Hall;

use crate::machines::{K3S_STEPS, Machines};
use crate::{CloudWorld, ENDPOINT, Faults, Fence, Line, MachineWorld, World, account_from, specs};

#[derive(Clone, Default)]
pub struct Setup {
    /// Its `metal` is replaced.
    pub cloud: Options,
}

#[derive(Clone)]
pub struct StackitWorld {
    pub simulator: Simulator,
    pub machines: Machines,
    hall: Arc<Hall>,
    line: Arc<Line<State>>,
    fence: Fence,
}

impl StackitWorld {
    pub fn new(faults: Faults, setup: Setup) -> Self {
        let machines = Machines::new(faults.clone());
        let hall = Arc::new(Hall::new(machines.clone(), setup.cloud.delays.create_server));
        let simulator = Simulator::new(Options { metal: Some(hall.clone()), ..setup.cloud });
        let (cloud, follower) = (simulator.clone(), hall.clone());
        Self {
            machines: machines.following(move || follower.catch_up(&cloud)),
            line: Arc::new(Line { simulator: simulator.clone(), faults, classify, arrange }),
            simulator,
            hall,
            fence: Fence::default(),
        }
    }

    /// With another Keelyard's cluster of the same name, and other things that look like ours.
    pub fn crowded(faults: Faults, setup: Setup) -> Self {
        let world = Self::new(faults, setup);
        neighbours::seed(&world.simulator);
        world.fence_off();
        world
    }

    pub fn writes(&self) -> Vec<Exchange> {
        let requests = self.simulator.requests().into_iter();
        requests.filter(|request| request.method != "GET" && request.path != "/token").collect()
    }

    /// Gives this computer another address, as security groups and balancers see it.
    pub fn move_to(&self, address: Ipv4Addr) {
        self.hall.move_computer(address);
    }

    /// The most servers that there were at once, since the last call.
    pub fn take_peak(&self) -> usize {
        self.hall.plant.take_peak()
    }
}

/// The cluster "lab", with the pools "servers" and "workers".
pub fn spec(servers: u32, workers: u32) -> ClusterSpec {
    ClusterSpec {
        location: Some("eu01-1".into()),
        ..specs::on_machines("stackit", Some("g2i.1"), servers, workers)
    }
}

impl World for StackitWorld {
    fn provider(&self) -> Arc<dyn Provider> {
        self.machines.k3s(Stackit::with_transport(self.line.clone()))
    }

    fn account(&self) -> Option<AccountFields> {
        Some(account_from(&self.simulator.account_json(ENDPOINT)))
    }

    /// Panics if anything foreign has changed.
    fn inventory(&self) -> Vec<String> {
        self.describe_own().into_iter().chain(self.machines.describe()).collect()
    }

    /// Hetzner's matrix strikes the checks of new machines.
    fn struck_elsewhere() -> Vec<&'static str> {
        [K3S_STEPS, &["check"]].concat()
    }
}

impl CloudWorld for StackitWorld {
    type Id = String;

    fn resources(&self) -> Vec<Resource> {
        self.simulator.resources()
    }

    fn fence(&self) -> &Fence<String> {
        &self.fence
    }
}

impl MachineWorld for StackitWorld {
    fn machines(&self) -> &Machines {
        &self.machines
    }

    fn write_count(&self) -> usize {
        self.writes().len()
    }
}
