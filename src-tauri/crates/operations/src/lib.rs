//! The [`Provider`] trait, and the [`Journal`] that runs, resumes and undoes its plans.

mod cloud;
mod journal;
mod memory;
mod pace;
mod planning;
mod provider;
mod report;
mod run;
mod steps;
mod vault;

pub use cloud::{Adoption, Cloud, FoundAccount};
pub use journal::{Host, Journal, created_spec};
pub use memory::Memory;
pub use provider::*;
pub use run::Run;
pub use vault::provider_secret_name;
