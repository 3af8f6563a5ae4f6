//! The STACKIT simulator, served, with real machines behind it.

use super::{Delays, Options, Simulator};
use crate::labs::{MachineLab, Serving};

pub type StackitLab = MachineLab<Serving<Simulator>>;

impl StackitLab {
    /// `None`, after naming the test as skipped, where machines cannot run.
    pub fn start() -> Option<Self> {
        // The default quotas of public IPs and networks fit into the network's 245 addresses.
        let options = Options { delays: Delays::all(Self::DELAY), ..Options::default() };
        Self::behind(false, |machines| {
            let simulator = Simulator::new(Options { metal: Some(machines), ..options });
            Serving { served: simulator.serve(), simulator }
        })
    }

    /// The file for `keelyard account add NAME --provider stackit -f FILE`.
    pub fn account_json(&self) -> String {
        self.simulator().account_json(self.endpoint())
    }

    /// The cluster "demo" of the account "test".
    pub fn cluster_yaml(&self) -> String {
        format!(
            "name: demo
provider: stackit
account: test
location: eu01-1
pools:
  - {{name: servers, role: control-plane, count: 1, machineType: g2i.1}}
  - {{name: workers, role: worker, count: 1, machineType: g2i.1}}
settings:
  mirror: {}
",
            self.mirror()
        )
    }

    /// Adds other people's resources, which have no machines.
    pub fn seed(&self) {
        self.simulator().seed_strays();
    }
}
