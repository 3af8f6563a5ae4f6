//! The real Harvester provider, with a real API server for Harvester and in-process machines for its VMs.
//!
//! A test binary's worlds share the server, and each has a namespace. The controller runs on the clock of
//! whoever calls, so a test looks at a world within `Rig::now`.

mod hall;
mod inventory;
mod line;
mod neighbours;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hall::Hall;
use keelyard_clouds::harvester::{Host, Resource, User};
use keelyard_harvester::Harvester;
use keelyard_model::ClusterSpec;
use keelyard_operations::{AccountFields, Provider};
use line::{Line, Space};
pub use neighbours::namesake;
use serde_json::json;

use crate::machines::{K3S_STEPS, Machines};
use crate::{CloudWorld, Faults, Fence, MachineWorld, World, account_from, specs};

#[derive(Clone)]
pub struct HarvesterWorld {
    pub host: &'static Host,
    pub machines: Machines,
    hall: Arc<Hall>,
    line: Line,
    fence: Fence,
}

impl HarvesterWorld {
    pub fn new(faults: Faults) -> Self {
        static WORLDS: AtomicUsize = AtomicUsize::new(0);
        let (host, machines) = (Host::shared(), Machines::new(faults.clone()));
        let space = Arc::new(Space::add(host, format!("world-{}", WORLDS.fetch_add(1, Ordering::Relaxed))));
        let (hall, follower) = (Arc::new(Hall::new(machines.clone())), space.clone());
        host.set_metal(&space.name, hall.clone());
        Self {
            host,
            machines: machines.following(move || follower.catch_up()),
            hall,
            line: Line { space, faults },
            fence: Fence::default(),
        }
    }

    /// With things that look like ours in the namespace, and a cluster of the same name in another.
    pub fn crowded(faults: Faults) -> Self {
        let world = Self::new(faults);
        neighbours::seed(world.host, world.namespace());
        world.fence_off();
        world
    }

    /// Spares the server each read that it has answered since the provider last wrote. That holds only
    /// while nothing else changes the namespace, and the controller has no delays.
    #[must_use]
    pub fn remembering_answers(self) -> Self {
        *self.line.space.answers.lock().unwrap() = Some(HashMap::new());
        self
    }

    pub fn namespace(&self) -> &str {
        &self.line.space.name
    }

    pub fn account_of(&self, user: User) -> AccountFields {
        account_from(&self.host.account_json(user))
    }

    /// The method and path of each request of the provider's that could store or delete something.
    pub fn writes(&self) -> Vec<String> {
        self.line.space.writes.lock().unwrap().clone()
    }

    /// The most machines that there were at once, since the last call.
    pub fn take_peak(&self) -> usize {
        self.hall.plant.take_peak()
    }
}

/// The cluster "lab", with the pools "servers" and "workers". `World::place` gives it its namespace.
pub fn spec(servers: u32, workers: u32) -> ClusterSpec {
    let settings = json!({"network": "default/vlan10", "image": "default/debian-12"});
    specs::with(settings, specs::on_machines("harvester", None, servers, workers))
}

impl World for HarvesterWorld {
    const HAS_CLOUD_API: bool = false;

    fn provider(&self) -> Arc<dyn Provider> {
        self.machines.k3s(Harvester::with_link(Arc::new(self.line.clone())))
    }

    fn account(&self) -> Option<AccountFields> {
        Some(self.account_of(User::Admin))
    }

    /// Leaves a namespace that the spec names.
    fn place(&self, spec: &ClusterSpec) -> ClusterSpec {
        let mut spec = spec.clone();
        spec.settings.entry("namespace".to_owned()).or_insert_with(|| json!(self.namespace()));
        spec
    }

    /// Panics if anything foreign has changed.
    fn inventory(&self) -> Vec<String> {
        [self.describe_own(), self.describe_guest()].concat()
    }

    /// Hetzner's matrix strikes the checks of new machines.
    fn struck_elsewhere() -> Vec<&'static str> {
        [K3S_STEPS, &["check"]].concat()
    }
}

impl CloudWorld for HarvesterWorld {
    type Id = String;

    /// Panics if Harvester would have refused something.
    fn resources(&self) -> Vec<Resource> {
        self.line.space.catch_up();
        assert_eq!(self.host.take_problems(self.namespace()), [""; 0]);
        self.host.resources(self.namespace())
    }

    fn fence(&self) -> &Fence<String> {
        &self.fence
    }
}

impl MachineWorld for HarvesterWorld {
    fn machines(&self) -> &Machines {
        &self.machines
    }

    fn write_count(&self) -> usize {
        self.writes().len()
    }
}
