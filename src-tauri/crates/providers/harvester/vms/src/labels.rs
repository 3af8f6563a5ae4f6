//! The marks on what Keelyard and others make on Harvester. `INPUTS` is an annotation here.

use keelyard_model::ClusterId;
pub use keelyard_provider_kit::labels::{CLUSTER, INPUTS, MACHINE, NAME, POOL, ROLE, read_role, role};

/// An annotation of the VMs that kube-vip runs on.
pub const VIRTUAL_IP: &str = "keelyard/virtual-ip";

pub const CREATOR: &str = "harvesterhci.io/creator";
pub const GUEST: &str = "guestcluster.harvesterhci.io/name";
pub const NODE_POOL: &str = "nodepool.harvesterhci.io/name";
/// On the balancers that a guest's cloud provider makes.
pub const GUEST_OF_BALANCER: &str = "cloudprovider.harvesterhci.io/cluster";

pub fn selector(id: &ClusterId) -> String {
    format!("{CLUSTER}={id}")
}
