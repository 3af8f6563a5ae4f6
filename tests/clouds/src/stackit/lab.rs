//! The STACKIT simulator, served, with real machines behind it.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use keelyard_testbed::{CloudMachine, Network};

use super::{Delays, Options, Simulator};
use crate::Served;
use crate::machines::Machines;

/// Long enough that whoever does not wait for a change is found out.
const DELAY: Duration = Duration::from_millis(200);

/// Dropping it ends its machines, and panics if there are [problems](StackitLab::take_problems).
pub struct StackitLab {
    served: Served,
    simulator: Simulator,
    machines: Arc<Machines>,
}

impl StackitLab {
    /// `None`, after naming the test as skipped, where [`Network::start`] does.
    pub fn start() -> Option<Self> {
        let network = Network::start()?;
        Network::check_for_clouds().unwrap_or_else(|lack| panic!("{lack}"));
        let machines = Arc::new(Machines::start(network));
        // The default quotas of public IPs and networks fit into the network's 245 addresses.
        let options =
            Options { delays: Delays::all(DELAY), metal: Some(machines.clone()), ..Options::default() };
        let simulator = Simulator::new(options);
        Some(Self { served: simulator.serve(), simulator, machines })
    }

    pub fn simulator(&self) -> &Simulator {
        &self.simulator
    }

    /// Such as `http://127.0.0.1:40000`.
    pub fn endpoint(&self) -> &str {
        self.served.endpoint()
    }

    /// Where the machines and the host download k3s from.
    pub fn mirror(&self) -> String {
        self.machines.network().mirror()
    }

    /// So that one mirror setting serves this lab and the one whose mirror has this address.
    pub fn mirror_also_at(&self, address: Ipv4Addr) {
        self.machines.network().mirror_also_at(address);
    }

    /// The file for `keelyard account add NAME --provider stackit -f FILE`.
    pub fn account_json(&self) -> String {
        self.simulator.account_json(self.endpoint())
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
        self.simulator.seed_strays();
    }

    /// The source address that security groups see when the host connects.
    pub fn host_address(&self) -> Ipv4Addr {
        self.machines.network().host_address()
    }

    /// The machine of the newest server with this name. Panics if no such server has booted.
    #[track_caller]
    pub fn machine(&self, name: &str) -> Arc<CloudMachine> {
        self.settle();
        match self.machines.named(name) {
            Some(machine) => machine,
            None => panic!("no server named {name} has a machine"),
        }
    }

    /// Waits until machines, security groups and balancers have caught up with the simulator.
    pub fn settle(&self) {
        self.machines.settle();
    }

    /// What the testbed could not do since the last call, such as follow an unknown key in user data.
    pub fn take_problems(&self) -> Vec<String> {
        self.settle();
        self.machines.take_problems()
    }
}

impl Drop for StackitLab {
    fn drop(&mut self) {
        self.machines.stop();
        let problems = self.machines.take_problems();
        assert!(problems.is_empty() || thread::panicking(), "the lab had problems: {problems:#?}");
    }
}
