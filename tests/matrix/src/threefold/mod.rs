//! The real ThreeFold provider, with the simulator for the Grid and a stand-in for what its machines run.
//!
//! The simulator reads the clock of whoever calls it, so a test calls it within `Rig::now`.

mod chain_line;
mod guests;
mod inventory;
mod line;

use std::sync::{Arc, Mutex};

use chain_line::ChainLine;
pub use guests::Guests;
use inventory::Foreign;
use keelyard_clouds::threefold::{Layout, Options, Simulator, node};
use keelyard_model::{ClusterSpec, Pool, Role, Secret, Step};
use keelyard_operations::{AccountFields, Provider};
use keelyard_threefold::{Links, ThreeFold};
use line::Line;
use serde_json::json;

use crate::{Faults, World, account_from};

#[derive(Clone, Default)]
pub struct Setup {
    pub cloud: Options,
}

#[derive(Clone)]
pub struct ThreeFoldWorld {
    pub simulator: Simulator,
    pub guests: Guests,
    faults: Faults,
    foreign: Arc<Mutex<Vec<Foreign>>>,
}

impl ThreeFoldWorld {
    pub fn new(faults: Faults, setup: Setup) -> Self {
        let simulator = Simulator::new(setup.cloud);
        let guests = Guests::new(simulator.clone(), faults.clone());
        Self { simulator, guests, faults, foreign: Arc::default() }
    }

    /// With what the same twin made in other tools, and a contract of another Keelyard's cluster "lab".
    pub fn crowded(faults: Faults, setup: Setup) -> Self {
        let world = Self::new(faults, setup);
        let simulator = &world.simulator;
        simulator.seed_cluster(Layout::Go, "other");
        simulator.seed_network("shared", "10.99.0.0/16", &[node::ACCESS, node::HIDDEN]);
        let data = json!({
            "version": 3, "type": "network", "name": "lab", "projectName": "kubernetes/lab", "keelyard": "theirs",
        });
        let (twin, data) = (simulator.twin_id(), data.to_string());
        simulator.chain().create_contract(twin, node::ACCESS, [b'a'; 32], &data, 0).unwrap();
        world.fence_off();
        world
    }

    pub fn links(&self) -> Links {
        let line = Arc::new(Line { simulator: self.simulator.clone(), faults: self.faults.clone() });
        let guests = Arc::new(self.guests.clone());
        Links {
            chain: Arc::new(ChainLine::new(self.simulator.clone(), self.guests.clone(), self.faults.clone())),
            relay: line.clone(),
            transport: line,
            shell: guests.clone(),
            web: guests.clone(),
            host_keys: guests,
        }
    }

    pub fn account_with(&self, changes: &[(&str, &str)]) -> AccountFields {
        let mut fields = account_from(&self.simulator.account_json());
        fields.extend(changes.iter().map(|(key, value)| (key.to_string(), Secret::new(*value))));
        fields
    }
}

/// The cluster "lab", with the pools "master" and, unless it would be empty, "workers", on one node.
pub fn spec(workers: u32) -> ClusterSpec {
    let mut master = pool("master", Role::ControlPlane, 1, Some(node::ACCESS));
    master.settings.insert("publicIpv4".into(), true.into());
    let spec = ClusterSpec {
        account: Some("test".into()),
        pools: vec![master],
        ..ClusterSpec::new("lab", "threefold")
    };
    if workers == 0 { spec } else { with_pool("workers", workers, Some(node::ACCESS), spec) }
}

/// With one more pool of workers.
pub fn with_pool(name: &str, count: u32, node: Option<u32>, mut spec: ClusterSpec) -> ClusterSpec {
    spec.pools.push(pool(name, Role::Worker, count, node));
    spec
}

fn pool(name: &str, role: Role, count: u32, node: Option<u32>) -> Pool {
    let settings =
        [("cores", 1), ("memoryGib", 2), ("diskGib", 10)].into_iter().chain(node.map(|id| ("node", id)));
    let settings = settings.map(|(key, value)| (key.into(), value.into())).collect();
    Pool { name: name.into(), role, count: Some(count), settings, ..Pool::default() }
}

impl World for ThreeFoldWorld {
    fn provider(&self) -> Arc<dyn Provider> {
        Arc::new(ThreeFold::with_links(self.links()))
    }

    fn account(&self) -> Option<AccountFields> {
        Some(self.account_with(&[]))
    }

    /// Panics if anything foreign has changed.
    fn inventory(&self) -> Vec<String> {
        self.describe_own().into_iter().chain(self.guests.describe()).collect()
    }

    fn kind_of(step: &Step) -> String {
        step.id.split('/').next().unwrap().into()
    }
}
