//! What every simulator needs, whichever vendor it plays.

mod exchange;
mod faults;
mod json;
mod resource;
mod serve;
mod simulator;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use exchange::query_pairs;
pub use exchange::{Exchange, LogEntry};
pub(crate) use faults::Faults;
pub(crate) use json::{has_fit_body, items, json_response, labels, text};
pub use resource::Resource;
pub use serve::Served;
pub use simulator::{Api, Arrival, Simulator};

/// A test that has failed must not hide its cause behind a poisoned lock.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Pages count from 1.
pub(crate) fn page_of<T>(all: Vec<T>, number: usize, size: usize) -> impl Iterator<Item = T> {
    all.into_iter().skip((number - 1).saturating_mul(size)).take(size)
}
