//! How a simulated project is set up.

use std::time::Duration;

use crate::Planes;

#[derive(Clone)]
pub struct Options {
    pub delays: Delays,
    pub planes: Planes,
    /// Whether the service is enabled already, which it is not in a new project.
    pub enabled: bool,
    /// The project's quota. An order beyond it is accepted, and the cluster then stays unhealthy.
    pub max_nodes: u32,
    /// Kubeconfigs end after this at the latest, and say so. The real service gives at least ten minutes.
    pub kubeconfig_cap: Option<Duration>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            delays: Delays::NONE,
            planes: Planes::default(),
            enabled: false,
            max_nodes: 100,
            kubeconfig_cap: None,
        }
    }
}

/// How long changes take at least. With no delay, one is still under way in the reply that starts it.
#[derive(Clone, Copy, Debug)]
pub struct Delays {
    pub enable: Duration,
    /// In its middle third the cluster is `STATE_UNHEALTHY`.
    pub create: Duration,
    /// An update, a trigger, or a step of a credentials rotation.
    pub reconcile: Duration,
    pub hibernate: Duration,
    pub wake: Duration,
    pub delete: Duration,
}

impl Delays {
    pub const NONE: Self = Self::all(Duration::ZERO);

    /// Plausible, but not measured at STACKIT.
    pub const REALISTIC: Self = Self {
        enable: Duration::from_secs(40),
        create: Duration::from_secs(9 * 60),
        reconcile: Duration::from_secs(4 * 60),
        hibernate: Duration::from_secs(3 * 60),
        wake: Duration::from_secs(5 * 60),
        delete: Duration::from_secs(7 * 60),
    };

    pub const fn all(delay: Duration) -> Self {
        Self { enable: delay, create: delay, reconcile: delay, hibernate: delay, wake: delay, delete: delay }
    }
}
