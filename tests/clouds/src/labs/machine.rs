//! A cloud with real machines behind it.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use keelyard_testbed::{CloudMachine, Network};

use crate::Served;
use crate::machines::Machines;

/// What clients talk to.
pub trait Front {
    /// After this it orders nothing more of the machines.
    fn stop(&self) {}

    fn take_problems(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A simulator on loopback.
pub struct Serving<Simulator, Server = Served> {
    pub(crate) served: Server,
    pub(crate) simulator: Simulator,
}

impl<Simulator, Server> Front for Serving<Simulator, Server> {}

/// Dropping it ends its machines, and panics if there are [problems](MachineLab::take_problems).
pub struct MachineLab<F: Front> {
    pub(crate) front: F,
    pub(crate) machines: Arc<Machines>,
}

impl<F: Front> MachineLab<F> {
    /// Long enough that whoever does not wait for a change is found out.
    pub(crate) const DELAY: Duration = Duration::from_millis(200);

    /// `None`, after naming the test as skipped, where [`Network::start`] does. With `disables_root`, as on a
    /// distribution's own cloud image, the user data must open root's login.
    pub(crate) fn behind(disables_root: bool, front: impl FnOnce(Arc<Machines>) -> F) -> Option<Self> {
        let network = Network::start()?;
        Network::check_for_clouds().unwrap_or_else(|lack| panic!("{lack}"));
        let machines = Arc::new(Machines::start(network, disables_root));
        Some(Self { front: front(machines.clone()), machines })
    }

    /// Where the machines and the host download k3s from.
    pub fn mirror(&self) -> String {
        self.machines.network().mirror()
    }

    /// So that one mirror setting serves this lab and the one whose mirror has this address.
    pub fn mirror_also_at(&self, address: Ipv4Addr) {
        self.machines.network().mirror_also_at(address);
    }

    /// The source address that firewalls see when the host connects.
    pub fn host_address(&self) -> Ipv4Addr {
        self.machines.network().host_address()
    }

    /// The newest with this name. Panics if none has booted.
    #[track_caller]
    pub fn machine(&self, name: &str) -> Arc<CloudMachine> {
        self.settle();
        match self.machines.named(name) {
            Some(machine) => machine,
            None => panic!("no machine named {name} has booted"),
        }
    }

    /// Waits until machines, firewalls and balancers have caught up with the cloud, which they follow a moment
    /// after.
    pub fn settle(&self) {
        self.machines.settle();
    }

    /// What the testbed could not do since the last call, such as follow an unknown key in user data.
    pub fn take_problems(&self) -> Vec<String> {
        self.settle();
        [self.front.take_problems(), self.machines.take_problems()].concat()
    }
}

impl<Simulator, Server> MachineLab<Serving<Simulator, Server>> {
    pub fn simulator(&self) -> &Simulator {
        &self.front.simulator
    }
}

impl<Simulator> MachineLab<Serving<Simulator>> {
    /// Such as `http://127.0.0.1:40000/v1`.
    pub fn endpoint(&self) -> &str {
        self.front.served.endpoint()
    }
}

impl<F: Front> Drop for MachineLab<F> {
    fn drop(&mut self) {
        self.front.stop();
        self.machines.stop();
        super::assert_none(&self.take_problems());
    }
}
