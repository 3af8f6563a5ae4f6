//! Harvester's accounts, API and scoped credentials.

mod account;
mod address;
mod api;
mod client;
mod credential;
mod found;
mod identity;
pub mod kinds;
mod link;
mod object;
mod refusal;
mod rights;

pub use account::{account_expiry, account_fields, platform_addresses};
pub use api::{Api, Propagation};
pub use client::Client;
pub use credential::{Credentials, GUEST_LABEL, Holdings, MIN_LIFETIME_SECONDS, Part, guest_terms};
pub use identity::Identity;
pub use kinds::{Kind, is_label};
pub use link::{Direct, Link};
pub use object::{Object, says};
pub use refusal::unless_forbidden;
pub use rights::{Right, refuse_missing};
