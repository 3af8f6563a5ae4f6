//! The real Hetzner provider, with the simulator for its API and in-process machines for its servers.
//!
//! The simulator reads the clock of whoever calls it, so a test calls it within `Rig::now`.

mod inventory;
mod neighbours;
mod transport;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use keelyard_clouds::Exchange;
use keelyard_clouds::hetzner::{Options, Resource, Simulator};
use keelyard_model::{ClusterSpec, Secret};
use keelyard_operations::{AccountFields, Provider};
use keelyard_providers::hetzner::Hetzner;
use transport::{Interference, Wire};

use crate::machines::{Delays, K3S_STEPS, Machines};
use crate::plant::Plant;
use crate::{CloudWorld, ENDPOINT, Faults, Fence, MachineWorld, World, specs};

#[derive(Clone, Default)]
pub struct Setup {
    /// Its `metal` is replaced.
    pub cloud: Options,
    /// Of each request to the cloud's API.
    pub latency: Duration,
    /// From power to a listening sshd.
    pub boot: Duration,
    pub machines: Delays,
}

#[derive(Clone)]
pub struct HetznerWorld {
    pub simulator: Simulator,
    /// By server id.
    pub machines: Machines,
    plant: Arc<Plant>,
    wire: Arc<Wire>,
    fence: Fence<u64>,
}

impl HetznerWorld {
    pub fn new(faults: Faults, setup: Setup) -> Self {
        let machines = Machines::new(faults.clone());
        machines.state().delays = setup.machines;
        let until_power = setup.cloud.delays.create_server + setup.cloud.delays.start_server;
        let plant = Arc::new(Plant::new(machines.clone(), until_power, setup.boot));
        let simulator = Simulator::new(Options { metal: Some(plant.clone()), ..setup.cloud });
        let clock = simulator.clone();
        Self {
            machines: machines.following(move || drop(clock.topology())),
            wire: Arc::new(Wire::new(simulator.clone(), faults, setup.latency)),
            simulator,
            plant,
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

    pub fn account_with(token: &str) -> AccountFields {
        [("token".into(), Secret::new(token)), ("endpoint".into(), Secret::new(format!("{ENDPOINT}/v1")))]
            .into()
    }

    pub fn writes(&self) -> Vec<Exchange> {
        self.simulator.requests().into_iter().filter(|request| request.method != "GET").collect()
    }

    /// Gives this computer another address, as firewalls see it.
    pub fn move_to(&self, address: Ipv4Addr) {
        self.plant.rewire(|cabling| cabling.computer = address);
    }

    /// Adds a name to the DNS.
    pub fn point(&self, name: &str, address: Ipv4Addr) {
        self.plant.rewire(|cabling| cabling.names.extend([(name.into(), address)]));
    }

    /// The most servers that there were at once, since the last call.
    pub fn take_peak(&self) -> usize {
        self.plant.take_peak()
    }

    /// From now on, the API gives pages of at most this size, whatever it is asked for.
    pub fn limit_pages(&self, size: usize) {
        self.wire.limit_pages(size);
    }

    /// Runs before each request of the provider's, with its method and its path after `/v1`.
    pub fn before_each_request(&self, hook: impl FnMut(&Simulator, &str, &str) + Send + 'static) {
        self.wire.interfere(Box::new(hook) as Interference);
    }
}

/// The cluster "lab", with the pools "servers" and "workers".
pub fn spec(servers: u32, workers: u32) -> ClusterSpec {
    ClusterSpec {
        location: Some("fsn1".into()),
        ..specs::on_machines("hetzner", Some("cx23"), servers, workers)
    }
}

impl World for HetznerWorld {
    fn provider(&self) -> Arc<dyn Provider> {
        self.machines.k3s(Hetzner::with_transport(self.wire.clone()))
    }

    fn account(&self) -> Option<AccountFields> {
        Some(Self::account_with(&self.simulator.token()))
    }

    /// Panics if anything foreign has changed.
    fn inventory(&self) -> Vec<String> {
        self.describe_own().into_iter().chain(self.machines.describe()).collect()
    }

    fn struck_elsewhere() -> Vec<&'static str> {
        K3S_STEPS.into()
    }
}

impl CloudWorld for HetznerWorld {
    type Id = u64;

    fn resources(&self) -> Vec<Resource> {
        self.simulator.resources()
    }

    fn fence(&self) -> &Fence<u64> {
        &self.fence
    }
}

impl MachineWorld for HetznerWorld {
    fn machines(&self) -> &Machines {
        &self.machines
    }

    fn write_count(&self) -> usize {
        self.writes().len()
    }
}
