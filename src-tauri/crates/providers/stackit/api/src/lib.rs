//! STACKIT's accounts, its key flow, and requests to its services. Start at [`Client`].

pub mod account;
mod client;
mod key;
mod refusal;
mod token;

pub use client::{Api, Client, Service};
pub use refusal::{Refusal, is_capacity};
