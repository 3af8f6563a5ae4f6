//! The Hetzner simulator, served, with real machines behind it.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use keelyard_testbed::{CloudMachine, Network};
use serde_json::json;

use crate::Served;
use crate::hetzner::{Delays, Options, Quotas, Simulator};
use crate::machines::Machines;

/// Long enough that whoever does not wait for an action is found out.
const DELAY: Duration = Duration::from_millis(200);

/// Dropping it ends its machines, and panics if there are [problems](HetznerLab::take_problems).
pub struct HetznerLab {
    served: Served,
    simulator: Simulator,
    machines: Arc<Machines>,
}

impl HetznerLab {
    /// `None`, after naming the test as skipped, where [`Network::start`] does.
    pub fn start() -> Option<Self> {
        let network = Network::start()?;
        Network::check_for_clouds().unwrap_or_else(|lack| panic!("{lack}"));
        let machines = Arc::new(Machines::start(network));
        // Together they fit into the network's 245 public addresses.
        let quotas = Quotas {
            servers: 150,
            primary_ips: 180,
            floating_ips: 10,
            load_balancers: 20,
            networks: 30,
            ..Quotas::default()
        };
        let simulator = Simulator::new(Options {
            delays: Delays::all(DELAY),
            quotas,
            metal: Some(machines.clone()),
            ..Options::default()
        });
        Some(Self { served: simulator.serve(), simulator, machines })
    }

    pub fn simulator(&self) -> &Simulator {
        &self.simulator
    }

    /// Such as `http://127.0.0.1:40000/v1`.
    pub fn endpoint(&self) -> &str {
        self.served.endpoint()
    }

    pub fn token(&self) -> String {
        self.simulator.token()
    }

    /// Where the machines and the host download k3s from.
    pub fn mirror(&self) -> String {
        self.machines.network().mirror()
    }

    /// So that one mirror setting serves this lab and the one whose mirror has this address.
    pub fn mirror_also_at(&self, address: Ipv4Addr) {
        self.machines.network().mirror_also_at(address);
    }

    /// The file for `keelyard account add NAME --provider hetzner -f FILE`.
    pub fn account_json(&self) -> String {
        json!({"token": self.token(), "endpoint": self.endpoint()}).to_string()
    }

    /// The source address that firewalls see when the host connects.
    pub fn host_address(&self) -> Ipv4Addr {
        self.machines.network().host_address()
    }

    /// The machine of the server with this name. Panics if no such server has booted.
    #[track_caller]
    pub fn machine(&self, name: &str) -> Arc<CloudMachine> {
        self.settle();
        match self.machines.named(name) {
            Some(machine) => machine,
            None => panic!("no server named {name} has a machine"),
        }
    }

    /// Waits until machines, firewalls and balancers have caught up with the simulator. Only a boot is awaited
    /// by its action; the rest follows a moment after.
    pub fn settle(&self) {
        self.machines.settle();
    }

    /// What the testbed could not do since the last call, such as follow an unknown key in user data.
    pub fn take_problems(&self) -> Vec<String> {
        self.settle();
        self.machines.take_problems()
    }
}

impl Drop for HetznerLab {
    fn drop(&mut self) {
        self.machines.stop();
        let problems = self.machines.take_problems();
        assert!(problems.is_empty() || thread::panicking(), "the lab had problems: {problems:#?}");
    }
}
