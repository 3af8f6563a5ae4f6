//! The journal, on a real database, driving a provider whose every step can be made to misbehave.
#![allow(clippy::unwrap_used)]

mod applying;
mod destroying;
mod recovering;
mod secret_settings;
mod yard;
