//! The SKE simulator, served, with real API servers behind it.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use keelyard_testbed::ControlPlane;

use super::{Delays, Options, Simulator};
use crate::{Planes, Served};

/// Long enough that whoever does not wait for a change is found out.
const DELAY: Duration = Duration::from_millis(600);

/// Needs no root. Dropping it ends its clusters, and panics if one of them failed.
pub struct SkeLab {
    served: Served,
    simulator: Simulator,
    planes: Planes,
}

impl SkeLab {
    pub fn start() -> Self {
        Self::start_with(None)
    }

    /// Kubeconfigs end after `kubeconfig_cap` at the latest.
    pub fn start_with(kubeconfig_cap: Option<Duration>) -> Self {
        let planes = Planes::real();
        let simulator = Simulator::new(Options {
            delays: Delays::all(DELAY),
            planes: planes.clone(),
            kubeconfig_cap,
            ..Options::default()
        });
        Self { served: simulator.serve(), simulator, planes }
    }

    pub fn simulator(&self) -> &Simulator {
        &self.simulator
    }

    /// Such as `http://127.0.0.1:40000`.
    pub fn endpoint(&self) -> &str {
        self.served.endpoint()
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

    /// Waits until the API servers have caught up with the simulator.
    pub fn settle(&self) {
        self.planes.settle();
    }

    /// For a look inside. Drop it before deleting the cluster, whose programs run while it is held.
    #[track_caller]
    pub fn control_plane(&self, name: &str) -> Arc<ControlPlane> {
        self.settle();
        let id = self.simulator.alter(name, |cluster| cluster.plane_id());
        self.planes.control_plane(&id).expect("a cluster with an API server")
    }

    /// Why clusters failed, since the last call.
    pub fn take_problems(&self) -> Vec<String> {
        self.planes.take_problems()
    }
}

impl Drop for SkeLab {
    fn drop(&mut self) {
        self.planes.stop();
        let problems = self.take_problems();
        assert!(problems.is_empty() || thread::panicking(), "the lab had problems: {problems:#?}");
    }
}
