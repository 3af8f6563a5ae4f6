//! The marks on what Keelyard makes. The cluster's id alone says whose a thing is.

use keelyard_model::{ClusterId, Role};

pub const CLUSTER: &str = "keelyard/cluster";
/// Only for people, and for another computer's survey.
pub const NAME: &str = "keelyard/name";
/// On a VM, and on the disks and the Secret that were made for it.
pub const MACHINE: &str = "keelyard/machine";
pub const POOL: &str = "keelyard/pool";
pub const ROLE: &str = "keelyard/role";
/// An annotation of a VM: what its pool asked for, besides its size.
pub const INPUTS: &str = "keelyard/inputs";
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

pub fn role(role: Role) -> &'static str {
    match role {
        Role::ControlPlane => "control-plane",
        Role::Worker => "worker",
    }
}

pub fn read_role(label: &str) -> Option<Role> {
    [Role::ControlPlane, Role::Worker].into_iter().find(|known| role(*known) == label)
}
