//! How a simulated project is set up.

use std::sync::Arc;
use std::time::Duration;

use crate::Metal;

#[derive(Clone)]
pub struct Options {
    pub delays: Delays,
    pub quotas: Quotas,
    /// STACKIT does not say whether a new security group lets all traffic out.
    pub groups_start_with_egress: bool,
    pub metal: Option<Arc<dyn Metal>>,
}

impl Default for Options {
    fn default() -> Self {
        Self { delays: Delays::NONE, quotas: Quotas::default(), groups_start_with_egress: true, metal: None }
    }
}

/// How long changes take. With no delay, a change is still under way in the reply that starts it.
#[derive(Clone, Copy, Debug)]
pub struct Delays {
    /// Until it is switched on. It is `ACTIVE` once the metal says that it is up.
    pub create_server: Duration,
    pub delete_server: Duration,
    /// Starting, stopping, rebooting and deallocating.
    pub power: Duration,
    /// Creating and deleting one.
    pub network: Duration,
    pub create_load_balancer: Duration,
    pub delete_load_balancer: Duration,
    /// Changing a load balancer.
    pub other: Duration,
}

impl Delays {
    pub const NONE: Self = Self::all(Duration::ZERO);

    /// Plausible, but not measured at STACKIT.
    pub const REALISTIC: Self = Self {
        create_server: Duration::from_secs(60),
        delete_server: Duration::from_secs(15),
        power: Duration::from_secs(15),
        network: Duration::from_secs(8),
        create_load_balancer: Duration::from_secs(180),
        delete_load_balancer: Duration::from_secs(60),
        other: Duration::from_secs(5),
    };

    pub const fn all(delay: Duration) -> Self {
        Self {
            create_server: delay,
            delete_server: delay,
            power: delay,
            network: delay,
            create_load_balancer: delay,
            delete_load_balancer: delay,
            other: delay,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Quotas {
    pub vcpu: u64,
    /// In MiB.
    pub ram: u64,
    pub volumes: u64,
    pub gigabytes: u64,
    pub public_ips: u64,
    pub networks: u64,
    pub nics: u64,
    pub security_groups: u64,
    pub security_group_rules: u64,
    pub load_balancers: u64,
}

impl Default for Quotas {
    fn default() -> Self {
        Self {
            vcpu: 1000,
            ram: 4_096_000,
            volumes: 400,
            gigabytes: 40_000,
            public_ips: 200,
            networks: 30,
            nics: 400,
            security_groups: 50,
            security_group_rules: 500,
            load_balancers: 20,
        }
    }
}
