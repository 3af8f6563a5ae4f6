//! A supplier of the in-process machines: a cloud, or the user's own.

mod cloud;

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

pub use cloud::Thing;
use keelyard_matrix::machines::Machines;
pub use keelyard_matrix::machines::{MIRROR, STABLE_ADDRESS};
use keelyard_matrix::{Effect, Faults};
use keelyard_model::Result;
use keelyard_operations::Provider;

#[derive(Clone)]
pub struct World {
    machines: Machines,
    things: Arc<Mutex<Vec<Thing>>>,
    faults: Faults,
    is_cloud: bool,
}

impl World {
    /// Makes and bills machines, and does not insist on unique names. Another cluster's look alike.
    pub fn cloud(faults: Faults) -> Self {
        let world = Self::new(faults, true);
        world.things().extend(["network", "lab-servers-1"].map(Thing::foreign));
        world
    }

    /// The user's own machines: s1 to s6 and w1 to w3, each at its name.
    pub fn own(faults: Faults) -> Self {
        let world = Self::new(faults, false);
        for name in ["s1", "s2", "s3", "s4", "s5", "s6", "w1", "w2", "w3"] {
            world.state().wipe(name);
        }
        world
    }

    fn new(faults: Faults, is_cloud: bool) -> Self {
        Self { machines: Machines::new(faults.clone()), things: Arc::default(), faults, is_cloud }
    }

    /// What the supplier lists, in the order of its making.
    pub fn things(&self) -> MutexGuard<'_, Vec<Thing>> {
        self.things.lock().unwrap()
    }

    async fn call<T: 'static>(
        &self,
        effect: Effect,
        work: impl FnOnce(&Self, Duration) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let world = self.clone();
        self.faults.call(effect, move |lag| work(&world, lag)).await
    }
}

impl Deref for World {
    type Target = Machines;

    fn deref(&self) -> &Machines {
        &self.machines
    }
}

impl keelyard_matrix::World for World {
    fn provider(&self) -> Arc<dyn Provider> {
        self.machines.k3s(self.clone())
    }

    fn inventory(&self) -> Vec<String> {
        let things = self.things();
        let things = things.iter().filter(|thing| thing.deleted_from.is_none());
        things.map(|thing| format!("{} of {}", thing.name, thing.owner())).chain(self.describe()).collect()
    }
}
