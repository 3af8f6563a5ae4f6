//! The real STACKIT provider, with the simulator for its API and in-process machines for its servers.
//!
//! The simulator reads the clock of whoever calls it, so a test calls it within `Rig::now`.

mod inventory;
mod neighbours;
mod transport;
mod wiring;

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use keelyard_clouds::stackit::{Options, Resource, Simulator};
use keelyard_model::{ClusterSpec, Pool, Role, Secret, Step};
use keelyard_operations::{AccountFields, Provider};
use keelyard_stackit::Stackit;
use serde_json::json;
use transport::Line;
use wiring::Hall;

use crate::Faults;
pub use crate::hetzner::{HOME, TWIN};
use crate::machines::{MIRROR, Machines};

/// No socket is opened. Were one, it would stay on this computer.
pub const ENDPOINT: &str = "http://127.0.0.1:9";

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
    line: Arc<Line>,
    /// What was there before the cluster, and must stay as it was.
    foreign: Arc<Mutex<Vec<Resource>>>,
}

impl StackitWorld {
    pub fn new(faults: Faults, setup: Setup) -> Self {
        let machines = Machines::new(faults.clone());
        let hall = Arc::new(Hall::new(machines.clone(), setup.cloud.delays.create_server));
        let simulator = Simulator::new(Options { metal: Some(hall.clone()), ..setup.cloud });
        let (cloud, follower) = (simulator.clone(), hall.clone());
        Self {
            machines: machines.following(move || follower.catch_up(&cloud)),
            line: Arc::new(Line { simulator: simulator.clone(), faults }),
            simulator,
            hall,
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

    /// From a file for `keelyard account add`.
    pub fn account_from(json: &str) -> AccountFields {
        let fields: BTreeMap<String, String> = serde_json::from_str(json).unwrap();
        fields.into_iter().map(|(key, value)| (key, Secret::new(value))).collect()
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
    let pool = |name: &str, role, count| Pool {
        name: name.into(),
        role,
        count: Some(count),
        machine_type: Some("g2i.1".into()),
        ..Pool::default()
    };
    ClusterSpec {
        account: Some("test".into()),
        location: Some("eu01-1".into()),
        pools: vec![pool("servers", Role::ControlPlane, servers), pool("workers", Role::Worker, workers)],
        settings: [("mirror".into(), json!(MIRROR))].into_iter().collect(),
        ..ClusterSpec::new("lab", "stackit")
    }
}

impl crate::World for StackitWorld {
    fn provider(&self) -> Arc<dyn Provider> {
        self.machines.k3s(Stackit::with_transport(self.line.clone()))
    }

    fn account(&self) -> Option<AccountFields> {
        Some(Self::account_from(&self.simulator.account_json(ENDPOINT)))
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
