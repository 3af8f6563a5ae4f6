//! The Alibaba Cloud simulator, served, with real API servers behind it.

use std::sync::Arc;
use std::time::Duration;

use keelyard_testbed::{ControlPlane, eventually};

use super::simulator::State;
use super::{Delays, Options, REGION, Seed, Simulator};
use crate::labs::ManagedLab;

/// Long enough that whoever does not wait for a task is found out.
const DELAY: Duration = Duration::from_millis(300);

pub type AlibabaLab = ManagedLab<State>;

impl AlibabaLab {
    pub fn start() -> Self {
        Self::start_with(None)
    }

    /// Kubeconfigs end after `kubeconfig_cap` at the latest.
    pub fn start_with(kubeconfig_cap: Option<Duration>) -> Self {
        let options = Options { delays: Delays::all(DELAY), kubeconfig_cap, ..Options::default() };
        Self::behind(|planes| Simulator::new(Options { planes, ..options }))
    }

    /// The file for `keelyard account add NAME --provider alibaba -f FILE`.
    pub fn account_json(&self) -> String {
        self.simulator.account_json(self.endpoint())
    }

    /// The spec of "demo", with two workers, for the account "test".
    pub fn cluster_yaml(&self) -> String {
        format!(
            "name: demo\nprovider: alibaba\naccount: test\nlocation: {REGION}a\npools:\n  - name: workers\n    \
             count: 2\n    settings:\n      cores: 4\n      memoryGb: 8\n"
        )
    }

    /// A cluster that was made elsewhere. Waits for its API server, and gives its id.
    pub fn seed_running(&self, name: &str) -> String {
        let id = self.simulator.seed_cluster(name);
        eventually("the seeded cluster to run", || {
            let clusters = self.simulator.clusters();
            clusters.iter().any(|it| it["cluster_id"] == id && it["state"] == "running").then_some(())
        });
        id
    }

    /// One that is still being created, until `Simulator::finish_creations`.
    pub fn seed_creating(&self, name: &str) -> String {
        self.simulator.seed_cluster_with(name, Seed { creating: true, ..Seed::default() })
    }

    /// One of each: "legacy" and "pending".
    pub fn seed(&self) {
        self.seed_running("legacy");
        self.seed_creating("pending");
    }

    /// The API server of the cluster with this name. The cluster cannot be deleted while the result is held.
    #[track_caller]
    pub fn control_plane(&self, name: &str) -> Arc<ControlPlane> {
        let cluster = self.simulator.clusters().into_iter().find(|it| it["name"] == name);
        let plane = cluster.and_then(|it| self.planes.control_plane(it["cluster_id"].as_str()?));
        plane.unwrap_or_else(|| panic!("no cluster named {name} has an API server"))
    }
}
