//! What a test may choose.

use std::net::Ipv4Addr;
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// For every namespace without delays of its own.
    pub delays: Delays,
    /// The longest life that a TokenRequest gets. kube-apiserver takes no less than an hour.
    pub token_cap: Option<Duration>,
    /// For the ConfigMap `vip` and the certificate, in place of loopback. The caller serves its port 6443.
    pub vip: Option<Ipv4Addr>,
}

impl Options {
    pub(super) fn vip(&self) -> String {
        self.vip.unwrap_or(Ipv4Addr::LOCALHOST).to_string()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Delays {
    /// From a new VM to its instance.
    pub provision: Duration,
    /// From the instance to `Running`.
    pub start: Duration,
    /// From `Running` to the guest agent's first report.
    pub agent: Duration,
    /// For an instance to end.
    pub stop: Duration,
    /// For a load balancer to get its address.
    pub address: Duration,
}

impl Delays {
    pub const NONE: Self = Self::all(Duration::ZERO);

    /// Plausible, but not measured on a Harvester.
    pub const REALISTIC: Self = Self {
        provision: Duration::from_secs(10),
        start: Duration::from_secs(15),
        agent: Duration::from_secs(30),
        stop: Duration::from_secs(10),
        address: Duration::from_secs(3),
    };

    pub const fn all(delay: Duration) -> Self {
        Self { provision: delay, start: delay, agent: delay, stop: delay, address: delay }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum User {
    Admin,
    /// May do anything in `vms` and in added namespaces, and look at the shared images and networks.
    Owner,
    /// May read everything but Secrets.
    Viewer,
}

impl User {
    pub(super) const ALL: [Self; 3] = [Self::Admin, Self::Owner, Self::Viewer];

    /// As the control plane knows the user.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Admin => "admin",
            Self::Owner => "alice",
            Self::Viewer => "bob",
        }
    }
}

/// What keeps an accepted VM from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Unschedulable,
    /// It is halted, and stays so after `heal` until it is started.
    OverQuota,
    CrashLoop,
}
