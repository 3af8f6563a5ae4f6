//! What cloud providers share: the way to an API, bounded waits, and reading accounts and settings.

pub mod account;
pub mod form;
pub mod settings;
mod transport;
pub mod wait;

pub use transport::{Https, Transport};
