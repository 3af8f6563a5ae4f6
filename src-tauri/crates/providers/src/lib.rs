//! The places where Keelyard creates clusters. Start at [`all`].

pub mod hetzner;
pub mod local;
pub mod ssh;

use std::sync::Arc;

use keelyard_k3s::K3s;
use keelyard_operations::Provider;

pub use local::install_kubernetes_programs;

/// Every provider, in the order that the wizard offers them.
pub fn all() -> Vec<Arc<dyn Provider>> {
    vec![
        Arc::new(local::Local::new(local::Sources::from_environment())),
        Arc::new(K3s::new(hetzner::Hetzner::default())),
        Arc::new(K3s::new(keelyard_stackit::Stackit::default())),
        Arc::new(keelyard_ske::Ske::default()),
        Arc::new(keelyard_alibaba::Alibaba::default()),
        Arc::new(K3s::new(keelyard_harvester::Harvester::default())),
        Arc::new(keelyard_threefold::ThreeFold::default()),
        Arc::new(K3s::new(ssh::OwnMachines::default())),
    ]
}
