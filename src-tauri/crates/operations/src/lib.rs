//! The [`Provider`] trait, and the journal that runs, resumes and undoes its plans.

mod provider;

pub use provider::*;
