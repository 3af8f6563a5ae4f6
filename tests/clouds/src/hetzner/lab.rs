//! The Hetzner simulator, served, with real machines behind it.

use serde_json::json;

use super::{Delays, Options, Quotas, Simulator};
use crate::labs::{MachineLab, Serving};

pub type HetznerLab = MachineLab<Serving<Simulator>>;

impl HetznerLab {
    /// `None`, after naming the test as skipped, where machines cannot run.
    pub fn start() -> Option<Self> {
        // Together they fit into the network's 245 public addresses.
        let quotas = Quotas {
            servers: 150,
            primary_ips: 180,
            floating_ips: 10,
            load_balancers: 20,
            networks: 30,
            ..Quotas::default()
        };
        let options = Options { delays: Delays::all(Self::DELAY), quotas, ..Options::default() };
        Self::behind(false, |machines| {
            let simulator = Simulator::new(Options { metal: Some(machines), ..options });
            Serving { served: simulator.serve(), simulator }
        })
    }

    pub fn token(&self) -> String {
        self.simulator().token()
    }

    /// The file for `keelyard account add NAME --provider hetzner -f FILE`.
    pub fn account_json(&self) -> String {
        json!({"token": self.token(), "endpoint": self.endpoint()}).to_string()
    }

    /// The cluster "demo" of the account "test".
    pub fn cluster_yaml(&self) -> String {
        format!(
            "name: demo
provider: hetzner
account: test
location: fsn1
pools:
  - {{name: servers, role: control-plane, count: 3, machineType: cx23}}
  - {{name: workers, role: worker, count: 3, machineType: cx23}}
settings:
  mirror: {}
",
            self.mirror()
        )
    }

    /// Adds a kops cluster and billed leftovers, which have no machines.
    pub fn seed(&self) {
        self.simulator().seed_kops("shop.k8s.local", 4);
        self.simulator().seed_strays();
    }
}
