//! The [`Provider`] trait, and the [`Journal`] that runs, resumes and undoes its plans.

mod journal;
mod pace;
mod provider;
mod report;
mod run;
mod steps;
mod vault;

pub use journal::{Host, Journal, created_spec};
pub use provider::*;
pub use run::Run;
