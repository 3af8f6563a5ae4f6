//! The SKE simulator, served, with real API servers behind it.

use std::sync::Arc;
use std::time::Duration;

use keelyard_testbed::ControlPlane;

use super::simulator::State;
use super::{Delays, Options, Simulator};
use crate::labs::ManagedLab;

/// Long enough that whoever does not wait for a change is found out.
const DELAY: Duration = Duration::from_millis(600);

pub type SkeLab = ManagedLab<State>;

impl SkeLab {
    pub fn start() -> Self {
        Self::start_with(None)
    }

    /// Kubeconfigs end after `kubeconfig_cap` at the latest.
    pub fn start_with(kubeconfig_cap: Option<Duration>) -> Self {
        let options = Options { delays: Delays::all(DELAY), kubeconfig_cap, ..Options::default() };
        Self::behind(|planes| Simulator::new(Options { planes, ..options }))
    }

    /// The file for `keelyard account add NAME --provider stackit-ske -f FILE`.
    pub fn account_json(&self) -> String {
        self.simulator.account_json(self.endpoint())
    }

    /// The cluster `demo` in the account `test`.
    pub fn cluster_yaml(&self) -> String {
        "name: demo
provider: stackit-ske
account: test
location: eu01-1
pools:
  - {name: workers, count: 2, max: 3, machineType: g2i.2}
"
        .to_owned()
    }

    /// A cluster of two nodes that was made elsewhere. Waits for its API server.
    pub fn seed_running(&self, name: &str) {
        self.simulator.seed_running(name);
        self.settle();
    }

    /// A cluster that somebody else is creating, until [`Simulator::finish_creating`].
    pub fn seed_creating(&self, name: &str) {
        self.simulator.seed_creating(name);
    }

    /// One of each: "legacy" and "pending".
    pub fn seed(&self) {
        self.seed_running("legacy");
        self.seed_creating("pending");
    }

    /// For a look inside. Drop it before deleting the cluster, whose programs run while it is held.
    #[track_caller]
    pub fn control_plane(&self, name: &str) -> Arc<ControlPlane> {
        self.settle();
        let id = self.simulator.alter(name, |cluster| cluster.plane_id());
        self.planes.control_plane(&id).expect("a cluster with an API server")
    }
}
