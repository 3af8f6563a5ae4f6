//! What cloud providers share: the way to an API, its pages and retries, waits, labels, accounts and settings.

pub mod account;
pub mod cache;
pub mod form;
pub mod groups;
pub mod labels;
pub mod rest;
pub mod retry;
pub mod settings;
mod transport;

pub use keelyard_access::paging;
pub use keelyard_operations::{vault, wait};
pub use transport::{Https, Transport};
