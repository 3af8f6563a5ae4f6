//! Pauses between attempts, spread out so that many clusters do not ask in step.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(500);

/// For questions whose answer changes only when a person acts, such as a refused permission.
pub const RARELY: Duration = Duration::from_secs(300);
pub const FIRST_RECHECK: Duration = Duration::from_secs(5);

pub struct Backoff {
    first: Duration,
    next: Duration,
    growth: u32,
    cap: Duration,
}

impl Backoff {
    pub fn up_to(cap: Duration) -> Self {
        Self { first: FIRST, next: FIRST, growth: 2, cap }
    }

    /// Slows quickly to [`RARELY`]. Not at once, since an API server that is starting refuses everyone.
    pub fn after_refusal(first: Duration) -> Self {
        Self { first, next: first, growth: 6, cap: RARELY }
    }

    pub fn reset(&mut self) {
        self.next = self.first;
    }

    pub async fn wait(&mut self) {
        let period = self.next;
        self.next = (period * self.growth).min(self.cap);
        pause(period).await;
    }
}

/// Sleeps for between three quarters of `period` and all of it.
pub async fn pause(period: Duration) {
    tokio::time::sleep(period.mul_f64(1.0 - fastrand::f64() / 4.0)).await;
}
