//! Waiting for a condition.

use std::thread::sleep;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(90);

/// Polls until `probe` gives a value, and panics naming `what` after 90 seconds.
#[track_caller]
pub fn eventually<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    match poll(probe) {
        Some(value) => value,
        None => panic!("waited {PATIENCE:?} in vain for: {what}"),
    }
}

pub(crate) fn poll<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    let mut pause = Duration::from_millis(20);
    loop {
        let found = probe();
        if found.is_some() || started.elapsed() > PATIENCE {
            return found;
        }
        sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(300));
    }
}
