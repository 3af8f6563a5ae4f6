//! Spaces out step starts on one account, across all of this process's operations.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

#[derive(Default)]
pub(crate) struct Pace {
    next_start: Mutex<HashMap<Option<String>, Instant>>,
}

impl Pace {
    pub(crate) async fn wait_turn(&self, account: Option<&str>, interval: Duration) {
        let turn = {
            let mut next_start = self.next_start.lock().unwrap_or_else(PoisonError::into_inner);
            let next = next_start.entry(account.map(str::to_owned)).or_insert_with(Instant::now);
            let turn = Instant::now().max(*next);
            *next = turn + interval;
            turn
        };
        tokio::time::sleep_until(turn).await;
    }
}
