//! The Kubernetes clusters behind a simulated managed service.

mod keeper;
mod kubeconfig;
mod nodes;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use keelyard_testbed::{ControlPlane, Port, eventually};

use crate::kit::lock;
use keeper::Keeper;
pub use kubeconfig::Kubeconfig;
pub use nodes::NodePlan;

/// A cluster as a simulator wants it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlanePlan {
    /// Never used again for another cluster.
    pub id: String,
    /// While asleep, the API server is down. It keeps its address and its data.
    pub asleep: bool,
    pub nodes: Vec<NodePlan>,
    /// A change makes all earlier kubeconfigs invalid.
    pub rotations: u32,
}

/// Clones share the clusters, which end with the last one. No call blocks but `settle` and `stop`.
///
/// The default runs nothing: its clusters are ready at once, at a loopback port where nobody listens.
#[derive(Clone, Default)]
pub struct Planes(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    is_real: bool,
    is_stopped: bool,
    dead_port: Option<Port>,
    wanted: BTreeMap<String, Keeper>,
    leaving: BTreeMap<String, Keeper>,
    problems: Arc<Mutex<Vec<String>>>,
}

impl Planes {
    /// Runs an etcd and a kube-apiserver for each cluster. Panics if those programs are missing.
    pub fn real() -> Self {
        keelyard_testbed::tools();
        Self(Arc::new(Mutex::new(State { is_real: true, ..State::default() })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    /// Names all clusters that should exist; the others are removed. Cheap if nothing changed.
    pub fn want(&self, plans: Vec<PlanePlan>) {
        let state = &mut *self.state();
        if state.is_stopped {
            return;
        }
        let mut before = std::mem::take(&mut state.wanted);
        for plan in plans {
            let id = plan.id.clone();
            let keeper = match before.remove(&id) {
                Some(keeper) => keeper.wanting(plan),
                None if state.is_real => Keeper::real(plan, state.problems.clone()),
                None => Keeper::idle(plan),
            };
            state.wanted.insert(id, keeper);
        }
        before.values_mut().for_each(Keeper::dismiss);
        state.leaving.extend(before);
        state.leaving.retain(|_, keeper| !keeper.has_ended());
    }

    /// Whether the cluster is as last wanted: up with its nodes, asleep, or gone.
    pub fn is_settled(&self, id: &str) -> bool {
        let state = self.state();
        match state.wanted.get(id) {
            Some(keeper) => keeper.is_settled(),
            None => state.leaving.get(id).is_none_or(Keeper::has_ended),
        }
    }

    /// Waits until every cluster is as last wanted.
    pub fn settle(&self) {
        eventually("the API servers to be as their simulator wants them", || {
            let state = self.state();
            let settled = state.wanted.values().all(Keeper::is_settled);
            (settled && state.leaving.values().all(Keeper::has_ended)).then_some(())
        });
    }

    /// `https://127.0.0.1:PORT`, once the cluster has first been up.
    pub fn address(&self, id: &str) -> Option<String> {
        let state = &mut *self.state();
        let keeper = state.wanted.get(id)?;
        if state.is_real {
            return Some(keeper.control_plane()?.url());
        }
        Some(format!("https://127.0.0.1:{}", state.dead_port.get_or_insert_with(Port::reserve).number()))
    }

    /// An admin's kubeconfig, once the cluster has first been up. `lifetime` counts on the real clock.
    pub fn kubeconfig(&self, id: &str, context: &str, lifetime: Duration) -> Option<Kubeconfig> {
        let address = self.address(id)?;
        let clients = self.state().wanted.get(id)?.clients();
        let plane = self.control_plane(id);
        let server_ca = plane.as_ref().map_or(clients.cert_pem(), |plane| plane.ca_pem());
        Some(Kubeconfig::mint(context, &address, server_ca, &clients, lifetime))
    }

    /// For a look inside a real cluster. It cannot end while the result is held.
    pub fn control_plane(&self, id: &str) -> Option<Arc<ControlPlane>> {
        self.state().wanted.get(id)?.control_plane()
    }

    /// Why clusters could not be brought to what was wanted, since the last call.
    pub fn take_problems(&self) -> Vec<String> {
        std::mem::take(&mut *lock(&self.state().problems))
    }

    /// Ends all clusters for good, and waits for that.
    pub fn stop(&self) {
        let mut state = self.state();
        state.is_stopped = true;
        let keepers = (std::mem::take(&mut state.wanted), std::mem::take(&mut state.leaving));
        drop(state);
        drop(keepers);
    }
}
