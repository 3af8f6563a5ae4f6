//! The stand-in for Harvester, with real machines behind it.

use std::net::Ipv4Addr;

use keelyard_testbed::Relay;
use serde_json::json;

use super::{Delays, Host, Options, User};
use crate::labs::{Front, MachineLab};

const API_PORT: u16 = 6443;

pub type HarvesterLab = MachineLab<Relayed>;

/// The host, whose API the guests reach too.
pub struct Relayed {
    _for_guests: Relay,
    host: Host,
}

impl Front for Relayed {
    fn stop(&self) {
        HarvesterLab::NAMESPACES.into_iter().for_each(|namespace| self.host.unfollow(namespace));
    }

    fn take_problems(&self) -> Vec<String> {
        HarvesterLab::NAMESPACES
            .into_iter()
            .flat_map(|namespace| self.host.take_problems(namespace))
            .collect()
    }
}

impl HarvesterLab {
    /// Where VMs become machines.
    pub const NAMESPACES: [&str; 3] = ["vms", "other-vms", "default"];

    /// `None`, after naming the test as skipped, where machines cannot run.
    pub fn start() -> Option<Self> {
        Self::behind(true, |machines| {
            let vip = Some(machines.network().host_address());
            let host = Host::start(Options { delays: Delays::all(Self::DELAY), vip, ..Options::default() });
            let for_guests = machines.network().relay(API_PORT, host.plane().port());
            for namespace in Self::NAMESPACES {
                host.set_metal(namespace, machines.clone());
                host.follow(namespace);
            }
            Relayed { _for_guests: for_guests, host }
        })
    }

    pub fn host(&self) -> &Host {
        &self.front.host
    }

    /// The API at Harvester's VIP, which the machines reach, and this computer too.
    pub fn guest_url(&self) -> String {
        format!("https://{}:{API_PORT}", self.host_address())
    }

    /// An address of the VMs' network that nothing else is given, for kube-vip.
    pub fn free_address(&self) -> Ipv4Addr {
        self.machines.network().reserve_address()
    }

    /// The file for `keelyard account add NAME --provider harvester -f FILE`. Its server is on loopback, which
    /// is no address for guests.
    pub fn account_json(&self) -> String {
        json!({"kubeconfig": self.host().kubeconfig(User::Admin)}).to_string()
    }

    /// The cluster "demo" of the account "test".
    pub fn cluster_yaml(&self) -> String {
        format!(
            "name: demo
provider: harvester
account: test
pools:
  - {{name: cp, role: control-plane, count: 3, settings: {{cores: 2, memoryGib: 4, diskGib: 40}}}}
  - {{name: workers, role: worker, count: 3, settings: {{cores: 2, memoryGib: 4, diskGib: 40}}}}
settings:
  namespace: vms
  network: default/vlan10
  image: default/debian-12
  mirror: {}
",
            self.mirror()
        )
    }

    /// Adds another tool's guest and a disk that no VM has. Neither has a machine.
    pub fn seed(&self) {
        self.host().seed_foreign_guest("vms", "shop", 2);
        self.host().seed_csi_volume("vms", "stray-disk", None);
    }
}
