//! What cloud providers share: the way to an API, bounded waits, and reading accounts and settings.

pub mod account;
pub mod cache;
pub mod form;
pub mod groups;
pub mod settings;
mod transport;
pub mod vault;
pub mod wait;

pub use transport::{Https, Transport};
