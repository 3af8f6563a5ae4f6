//! The real Hetzner provider, with the simulator for its API and in-process machines for its servers.
//!
//! The simulator reads the clock of whoever calls it, so a test calls it within `Rig::now`.

mod inventory;
mod neighbours;
pub(crate) mod plant;
mod transport;
pub(crate) mod wiring;

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use keelyard_clouds::hetzner::{Options, Simulator};
use keelyard_model::{ClusterSpec, Pool, Role, Secret, Step};
use keelyard_operations::{AccountFields, Provider};
use keelyard_providers::hetzner::Hetzner;
pub use neighbours::TWIN;
use plant::Plant;
use serde_json::json;
use transport::{Interference, Line};

use crate::Faults;
use crate::machines::{Delays, MIRROR, Machines};

/// Where this computer is at first.
pub const HOME: Ipv4Addr = Ipv4Addr::new(203, 0, 113, 7);
/// No socket is opened. Were one, it would stay on this computer.
const ENDPOINT: &str = "http://127.0.0.1:9/v1";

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
    line: Arc<Line>,
    /// What was there before the cluster, and must stay as it was.
    foreign: Arc<Mutex<Vec<inventory::Foreign>>>,
}

impl HetznerWorld {
    pub fn new(faults: Faults, setup: Setup) -> Self {
        let machines = Machines::new(faults.clone());
        machines.state().delays = setup.machines;
        let plant = Arc::new(Plant::new(machines.clone(), &setup));
        let simulator = Simulator::new(Options { metal: Some(plant.clone()), ..setup.cloud });
        let clock = simulator.clone();
        Self {
            machines: machines.following(move || drop(clock.topology())),
            line: Arc::new(Line::new(simulator.clone(), faults, setup.latency)),
            simulator,
            plant,
            foreign: Arc::default(),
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
        [("token".into(), Secret::new(token)), ("endpoint".into(), Secret::new(ENDPOINT))].into()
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
        self.line.limit_pages(size);
    }

    /// Runs before each request of the provider's, with its method and its path after `/v1`.
    pub fn before_each_request(&self, hook: impl FnMut(&Simulator, &str, &str) + Send + 'static) {
        self.line.interfere(Box::new(hook) as Interference);
    }
}

/// The cluster "lab", with the pools "servers" and "workers".
pub fn spec(servers: u32, workers: u32) -> ClusterSpec {
    let pool = |name: &str, role, count| Pool {
        name: name.into(),
        role,
        count: Some(count),
        machine_type: Some("cx23".into()),
        ..Pool::default()
    };
    ClusterSpec {
        account: Some("test".into()),
        location: Some("fsn1".into()),
        pools: vec![pool("servers", Role::ControlPlane, servers), pool("workers", Role::Worker, workers)],
        settings: [("mirror".into(), json!(MIRROR))].into_iter().collect(),
        ..ClusterSpec::new("lab", "hetzner")
    }
}

impl crate::World for HetznerWorld {
    fn provider(&self) -> Arc<dyn Provider> {
        self.machines.k3s(Hetzner::with_transport(self.line.clone()))
    }

    fn account(&self) -> Option<AccountFields> {
        Some(Self::account_with(&self.simulator.token()))
    }

    /// Panics if anything foreign has changed.
    fn inventory(&self) -> Vec<String> {
        self.describe_own().into_iter().chain(self.machines.describe()).collect()
    }

    /// A server's step and a worker's are different kinds.
    fn kind_of(step: &Step) -> String {
        step.id.trim_end_matches(|c: char| c.is_ascii_digit()).into()
    }
}
