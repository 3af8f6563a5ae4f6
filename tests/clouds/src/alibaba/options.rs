//! How a simulated account is set up.

use std::time::Duration;

use crate::Planes;

#[derive(Clone)]
pub struct Options {
    pub delays: Delays,
    /// Of cluster lists. A larger `page_size` is lowered to it without an error.
    pub max_page_size: usize,
    /// Kubeconfigs end after this at the latest, whatever was asked for.
    pub kubeconfig_cap: Option<Duration>,
    pub planes: Planes,
}

impl Default for Options {
    fn default() -> Self {
        Self { delays: Delays::NONE, max_page_size: 3, kubeconfig_cap: None, planes: Planes::default() }
    }
}

/// How long changes take. With no delay, a change is done by the next call.
#[derive(Clone, Copy, Debug)]
pub struct Delays {
    /// Making or deleting a VPC or vSwitch. A deleted cluster also holds its vSwitches for this long.
    pub network: Duration,
    pub create_cluster: Duration,
    /// Making, resizing or deleting a node pool.
    pub scale: Duration,
    pub upgrade: Duration,
    pub delete_cluster: Duration,
    /// Every other task. A cluster also shows as `deleted` for this long.
    pub other: Duration,
}

impl Delays {
    pub const NONE: Self = Self::all(Duration::ZERO);

    /// Plausible, but not measured at Alibaba Cloud.
    pub const REALISTIC: Self = Self {
        network: Duration::from_secs(8),
        create_cluster: Duration::from_secs(15 * 60),
        scale: Duration::from_secs(3 * 60),
        upgrade: Duration::from_secs(10 * 60),
        delete_cluster: Duration::from_secs(6 * 60),
        other: Duration::from_secs(5),
    };

    pub const fn all(delay: Duration) -> Self {
        Self {
            network: delay,
            create_cluster: delay,
            scale: delay,
            upgrade: delay,
            delete_cluster: delay,
            other: delay,
        }
    }
}
