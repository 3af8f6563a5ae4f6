//! The [`Provider`] trait, and the [`Journal`] that runs, resumes and undoes its plans.

mod cloud;
mod issuer;
mod journal;
mod memory;
mod pace;
mod planning;
mod provider;
mod removals;
mod report;
mod resuming;
mod run;
mod spec_secrets;
mod starting;
mod steps;
mod stored_vault;
pub mod vault;
pub mod wait;

pub use cloud::{Adoption, Cloud, FoundAccount};
pub use issuer::{GUEST_NOTE, GuestNote, GuestOrder, Issued, Issuer, ROTATE_CREDENTIAL};
pub use journal::{Host, Journal, created_spec};
pub use memory::Memory;
pub use provider::*;
pub use run::Run;
pub use spec_secrets::SpecSecrets;
pub use stored_vault::{provider_secret_name, spec_secret_name};
