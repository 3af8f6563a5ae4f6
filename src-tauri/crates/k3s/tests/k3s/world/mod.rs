//! An in-process cloud, its machines, and the k3s on them.

mod api;
mod cloud;
mod machine;
mod shell;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

pub use api::Etcd;
pub use cloud::Thing;
use keelyard_k3s::K3s;
use keelyard_matrix::{Effect, Faults};
use keelyard_model::{Result, Step};
use keelyard_operations::Provider;
pub use machine::Machine;

pub const MIRROR: &str = "http://mirror.test";
pub const STABLE_ADDRESS: &str = "api.test";

#[derive(Default)]
pub struct State {
    /// What the supplier lists, in the order of its making.
    pub things: Vec<Thing>,
    /// By address. The user's own are at their names.
    pub machines: BTreeMap<String, Machine>,
    /// Addresses that lead to the machine at another.
    pub aliases: BTreeMap<String, String>,
    /// Every etcd cluster that was ever started.
    pub etcds: Vec<Etcd>,
    /// Empty while the mirror is down.
    pub channels: BTreeMap<&'static str, &'static str>,
    pub fetches: usize,
    /// Each as it was sent.
    pub scripts: Vec<String>,
    /// Each a function that changes a machine, and the node that it was called for.
    pub calls: Vec<String>,
    serial: usize,
}

#[derive(Clone)]
pub struct World {
    state: Arc<Mutex<State>>,
    faults: Faults,
    is_cloud: bool,
}

impl World {
    /// Makes and bills machines, and does not insist on unique names. Another cluster's look alike.
    pub fn cloud(faults: Faults) -> Self {
        let world = Self::new(faults, true);
        world.state().things.extend(["network", "lab-servers-1"].map(Thing::foreign));
        world
    }

    /// The user's own machines: s1 to s6 and w1 to w3.
    pub fn own(faults: Faults) -> Self {
        let world = Self::new(faults, false);
        for name in ["s1", "s2", "s3", "s4", "s5", "s6", "w1", "w2", "w3"] {
            world.state().wipe(name);
        }
        world
    }

    fn new(faults: Faults, is_cloud: bool) -> Self {
        let channels = [
            ("stable", "v1.34.3+k3s1"),
            ("latest", "v1.36.0+k3s1"),
            ("testing", "v1.37.0-rc1+k3s1"),
            ("v1.33", "v1.33.7+k3s3"),
            ("v1.34", "v1.34.3+k3s1"),
            ("v1.35", "v1.35.1+k3s1"),
        ];
        Self {
            state: Arc::new(Mutex::new(State { channels: channels.into(), ..State::default() })),
            faults,
            is_cloud,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn edit(&self, address: &str, edit: impl FnOnce(&mut Machine)) {
        edit(self.state().machines.get_mut(address).unwrap());
    }

    /// The nodes that a function was called for, in order.
    pub fn calls(&self, function: &str) -> Vec<String> {
        let of_function = |call: &String| Some(call.strip_prefix(function)?.strip_prefix(' ')?.to_owned());
        self.state().calls.iter().filter_map(of_function).collect()
    }

    async fn call<T: 'static>(
        &self,
        effect: Effect,
        work: impl FnOnce(&mut State, Duration) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let world = self.clone();
        self.faults.call(effect, move |lag| work(&mut world.state(), lag)).await
    }
}

impl State {
    /// Puts a bare machine at the address.
    pub fn wipe(&mut self, address: &str) {
        let machine = Machine::bare(self.next_serial());
        self.machines.insert(address.into(), machine);
    }

    /// The one that was started last.
    pub fn etcd(&mut self) -> &mut Etcd {
        self.etcds.last_mut().unwrap()
    }

    fn next_serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }
}

impl keelyard_matrix::World for World {
    fn provider(&self) -> Arc<dyn Provider> {
        Arc::new(K3s::with_links(self.clone(), Arc::new(self.clone()), Arc::new(self.clone())))
    }

    fn inventory(&self) -> Vec<String> {
        let state = self.state();
        let things = state.things.iter().filter(|thing| thing.deleted_from.is_none());
        let mut lines: Vec<_> = things.map(|thing| format!("{} of {}", thing.name, thing.owner())).collect();
        lines.extend(state.machines.values().filter_map(Machine::describe));
        for index in (0..state.etcds.len()).filter(|index| state.has_quorum(*index)) {
            lines.push(format!("etcd of {:?}", state.etcds[index].members));
            lines.extend(state.nodes(index).iter().map(api::describe_node));
        }
        lines
    }

    /// A server's step and a worker's are different kinds.
    fn kind_of(step: &Step) -> String {
        step.id.trim_end_matches(|c: char| c.is_ascii_digit()).into()
    }
}
