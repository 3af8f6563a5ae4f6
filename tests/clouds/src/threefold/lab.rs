//! The simulated Grid, served, with real machines behind it.

use super::chain::ChainOptions;
use super::{Delays, Layout, Options, ServedGrid, Simulator};
use crate::labs::{MachineLab, Serving};

/// A workload is `ok` before its machine is up.
pub type ThreeFoldLab = MachineLab<Serving<Simulator, ServedGrid>>;

impl ThreeFoldLab {
    /// `None`, after naming the test as skipped, where machines cannot run.
    pub fn start() -> Option<Self> {
        Self::behind(false, |machines| {
            let simulator = Simulator::new(Options {
                delays: Delays { provision: Self::DELAY, proxy_lag: Self::DELAY },
                chain: ChainOptions { block_time: Self::DELAY, ..ChainOptions::default() },
                metal: Some(machines),
                ..Options::default()
            });
            Serving { served: simulator.serve(), simulator }
        })
    }

    /// The file for `keelyard account add NAME --provider threefold -f FILE`.
    pub fn account_json(&self) -> String {
        self.front.served.account_json()
    }

    /// The cluster "demo" of the account "test".
    pub fn cluster_yaml(&self) -> String {
        self.simulator().cluster_yaml()
    }

    /// Adds the Go client's cluster `legacy`, which has no machines, and stray contracts.
    pub fn seed(&self) {
        self.simulator().seed_cluster(Layout::Go, "legacy");
        self.simulator().seed_strays();
    }
}
