//! A computer to run the app on, its window, and the steps that several tests share.

mod clouds;
mod computer;
mod desktop;
pub mod find;
pub mod kubeconfigs;
mod looks;
mod steps;
mod window;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use computer::{Computer, succeed};
pub use window::Window;

/// Held for a whole test: a window and its API servers keep two cores busy, and deadlines are asserted.
pub fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}
