//! The stand-in for Harvester, with real machines behind it.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use keelyard_testbed::{CloudMachine, Network, Relay};
use serde_json::json;

use super::{Delays, Host, Options, User};
use crate::machines::Machines;

/// Long enough that whoever does not wait for a change is found out.
const DELAY: Duration = Duration::from_millis(200);
const API_PORT: u16 = 6443;

/// Dropping it ends its machines, and panics if there are [problems](HarvesterLab::take_problems).
pub struct HarvesterLab {
    _for_guests: Relay,
    host: Host,
    machines: Arc<Machines>,
}

impl HarvesterLab {
    /// Where VMs become machines.
    pub const NAMESPACES: [&str; 3] = ["vms", "other-vms", "default"];

    /// `None`, after naming the test as skipped, where [`Network::start`] does.
    pub fn start() -> Option<Self> {
        let network = Network::start()?;
        Network::check_for_clouds().unwrap_or_else(|lack| panic!("{lack}"));
        let vip = Some(network.host_address());
        let host = Host::start(Options { delays: Delays::all(DELAY), vip, ..Options::default() });
        let for_guests = network.relay(API_PORT, host.plane().port());
        let machines = Arc::new(Machines::start_with(network, true));
        for namespace in Self::NAMESPACES {
            host.set_metal(namespace, machines.clone());
            host.follow(namespace);
        }
        Some(Self { _for_guests: for_guests, host, machines })
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    /// The API at Harvester's VIP, which the machines reach, and this computer too.
    pub fn guest_url(&self) -> String {
        format!("https://{}:{API_PORT}", self.machines.network().host_address())
    }

    /// An address of the VMs' network that nothing else is given, for kube-vip.
    pub fn free_address(&self) -> Ipv4Addr {
        self.machines.network().reserve_address()
    }

    /// Where the machines and the host download k3s from.
    pub fn mirror(&self) -> String {
        self.machines.network().mirror()
    }

    /// So that one mirror setting serves this lab and the one whose mirror has this address.
    pub fn mirror_also_at(&self, address: Ipv4Addr) {
        self.machines.network().mirror_also_at(address);
    }

    /// The file for `keelyard account add NAME --provider harvester -f FILE`. Its server is on loopback, which
    /// is no address for guests.
    pub fn account_json(&self) -> String {
        json!({"kubeconfig": self.host.kubeconfig(User::Admin)}).to_string()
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
        self.host.seed_foreign_guest("vms", "shop", 2);
        self.host.seed_csi_volume("vms", "stray-disk", None);
    }

    /// The machine of the newest VM with this name. Panics if no such VM has booted.
    #[track_caller]
    pub fn machine(&self, name: &str) -> Arc<CloudMachine> {
        self.settle();
        match self.machines.named(name) {
            Some(machine) => machine,
            None => panic!("no VM named {name} has a machine"),
        }
    }

    /// Waits until machines and balancers have caught up with what the controller has seen.
    pub fn settle(&self) {
        self.machines.settle();
    }

    /// What the testbed could not do since the last call, such as follow an unknown key in user data.
    pub fn take_problems(&self) -> Vec<String> {
        self.settle();
        let of_host = Self::NAMESPACES.into_iter().flat_map(|namespace| self.host.take_problems(namespace));
        of_host.chain(self.machines.take_problems()).collect()
    }
}

impl Drop for HarvesterLab {
    fn drop(&mut self) {
        Self::NAMESPACES.into_iter().for_each(|namespace| self.host.unfollow(namespace));
        self.machines.stop();
        let problems = self.take_problems();
        assert!(problems.is_empty() || thread::panicking(), "the lab had problems: {problems:#?}");
    }
}
