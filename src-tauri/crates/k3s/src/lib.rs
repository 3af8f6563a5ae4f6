//! From reachable machines to a k3s cluster, over SSH.

mod supplier;

pub use supplier::{Holdings, Host, Slot, Supplier, Terms};
