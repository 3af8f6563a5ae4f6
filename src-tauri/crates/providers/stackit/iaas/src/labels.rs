//! The marks on what Keelyard makes at STACKIT. Its services disagree on what a label may hold, so these keep
//! to `[a-z0-9-]`.

use keelyard_operations::Subject;
use keelyard_provider_kit::labels::under;
pub use keelyard_provider_kit::labels::{API, read_role, role, stem};
use serde_json::Value;

pub const PREFIX: &str = "keelyard-";
pub const CLUSTER: &str = "keelyard-cluster";
/// Only for people, in the Portal and in another computer's survey.
pub const NAME: &str = "keelyard-name";
/// On a server, and on the NIC, address and boot disk that were made for it.
pub const MACHINE: &str = "keelyard-machine";
pub const POOL: &str = "keelyard-pool";
pub const ROLE: &str = "keelyard-role";
pub const INPUTS: &str = "keelyard-inputs";
/// On a server: the id of the NIC at which the cluster knows it. STACKIT lists NICs in any order.
pub const NIC: &str = "keelyard-nic";
/// On a server and on the boot disk that was made for it: [`DELETE`] or [`KEEP`].
pub const BOOT_DISK: &str = "keelyard-boot-disk";
pub const DELETE: &str = "delete";
pub const KEEP: &str = "keep";
/// On the address that leads to the Kubernetes API: the settings that cannot change.
pub const ACCESS: &str = "keelyard-access";
pub const NETWORK: &str = "keelyard-network";
pub const OWN_NETWORK: &str = "own";

pub fn of(subject: &Subject, more: &[(&str, &str)]) -> Value {
    under([CLUSTER, NAME], subject, more)
}
