//! How a simulated project is set up.

use std::sync::Arc;
use std::time::Duration;

use crate::Metal;

#[derive(Clone)]
pub struct Options {
    /// May read and write. `Simulator::add_token` makes more.
    pub token: String,
    pub delays: Delays,
    pub quotas: Quotas,
    /// Both the largest burst and the refill.
    pub requests_per_hour: u32,
    /// The API's description does not say that an IP made with a server goes with it, so it can be made to stay.
    pub implicit_ips_survive: bool,
    /// Nor does it say whether a balancer whose public interface is off still shows its address, or null.
    pub private_balancers_show_address: bool,
    pub metal: Option<Arc<dyn Metal>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            token: format!("{:0<64}", "SimulatedHetznerToken"),
            delays: Delays::NONE,
            quotas: Quotas::default(),
            requests_per_hour: 3600,
            implicit_ips_survive: false,
            private_balancers_show_address: false,
            metal: None,
        }
    }
}

/// How long actions run. With no delay, an action is still `running` in the reply that starts it.
#[derive(Clone, Copy, Debug)]
pub struct Delays {
    pub create_server: Duration,
    /// After `create_server`, and for `poweron`.
    pub start_server: Duration,
    /// From the end of the `shutdown` action, which only presses the button, until the server is off.
    pub shutdown: Duration,
    pub delete_server: Duration,
    pub create_load_balancer: Duration,
    /// Every other action.
    pub other: Duration,
}

impl Delays {
    pub const NONE: Self = Self::all(Duration::ZERO);

    /// Plausible, but not measured at Hetzner.
    pub const REALISTIC: Self = Self {
        create_server: Duration::from_secs(15),
        start_server: Duration::from_secs(10),
        shutdown: Duration::from_secs(10),
        delete_server: Duration::from_secs(8),
        create_load_balancer: Duration::from_secs(5),
        other: Duration::from_secs(2),
    };

    pub const fn all(delay: Duration) -> Self {
        Self {
            create_server: delay,
            start_server: delay,
            shutdown: delay,
            delete_server: delay,
            create_load_balancer: delay,
            other: delay,
        }
    }
}

/// The most that a project may hold of each kind.
#[derive(Clone, Copy, Debug)]
pub struct Quotas {
    pub servers: usize,
    pub primary_ips: usize,
    pub floating_ips: usize,
    pub load_balancers: usize,
    pub networks: usize,
    pub firewalls: usize,
    pub placement_groups: usize,
    pub volumes: usize,
}

impl Default for Quotas {
    fn default() -> Self {
        Self {
            servers: 300,
            primary_ips: 600,
            floating_ips: 50,
            load_balancers: 50,
            networks: 50,
            firewalls: 50,
            placement_groups: 50,
            volumes: 300,
        }
    }
}
