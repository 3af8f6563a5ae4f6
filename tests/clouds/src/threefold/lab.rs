//! The simulated Grid, served, with real machines behind it.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use keelyard_testbed::{CloudMachine, Network};

use super::chain::ChainOptions;
use super::{Delays, Layout, Options, ServedGrid, Simulator};
use crate::machines::Machines;

/// Long enough that whoever does not wait for a block or a workload is found out.
const DELAY: Duration = Duration::from_millis(200);

/// Dropping it ends its machines, and panics if there are [problems](ThreeFoldLab::take_problems).
pub struct ThreeFoldLab {
    served: ServedGrid,
    simulator: Simulator,
    machines: Arc<Machines>,
}

impl ThreeFoldLab {
    /// `None`, after naming the test as skipped, where [`Network::start`] does.
    pub fn start() -> Option<Self> {
        let network = Network::start()?;
        Network::check_for_clouds().unwrap_or_else(|lack| panic!("{lack}"));
        let machines = Arc::new(Machines::start(network));
        let simulator = Simulator::new(Options {
            delays: Delays { provision: DELAY, proxy_lag: DELAY },
            chain: ChainOptions { block_time: DELAY, ..ChainOptions::default() },
            metal: Some(machines.clone()),
            ..Options::default()
        });
        Some(Self { served: simulator.serve(), simulator, machines })
    }

    pub fn simulator(&self) -> &Simulator {
        &self.simulator
    }

    /// The file for `keelyard account add NAME --provider threefold -f FILE`.
    pub fn account_json(&self) -> String {
        self.served.account_json()
    }

    /// The cluster "demo" of the account "test".
    pub fn cluster_yaml(&self) -> String {
        self.simulator.cluster_yaml()
    }

    /// Adds the Go client's cluster `legacy`, which has no machines, and stray contracts.
    pub fn seed(&self) {
        self.simulator.seed_cluster(Layout::Go, "legacy");
        self.simulator.seed_strays();
    }

    /// The machine of the newest workload with this name. Panics if no such workload has booted.
    #[track_caller]
    pub fn machine(&self, name: &str) -> Arc<CloudMachine> {
        self.settle();
        match self.machines.named(name) {
            Some(machine) => machine,
            None => panic!("no workload named {name} has a machine"),
        }
    }

    /// Waits until the machines have caught up with the simulator. A workload is `ok` before its machine is up.
    pub fn settle(&self) {
        self.machines.settle();
    }

    /// What the testbed could not do since the last call, such as start a machine with a wrong entrypoint.
    pub fn take_problems(&self) -> Vec<String> {
        self.settle();
        self.machines.take_problems()
    }
}

impl Drop for ThreeFoldLab {
    fn drop(&mut self) {
        self.machines.stop();
        let problems = self.machines.take_problems();
        assert!(problems.is_empty() || thread::panicking(), "the lab had problems: {problems:#?}");
    }
}
