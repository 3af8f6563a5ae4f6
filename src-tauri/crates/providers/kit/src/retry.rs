//! When a failed request is sent again. A write is repeated only if it is known to have had no effect.
//! Otherwise its step looks first.

use std::time::Duration;

use tokio::time::sleep;

#[derive(Clone, Copy, Debug)]
pub enum Failure {
    /// The cloud turned it away for now, as for a rate limit or a lock.
    TurnedAway,
    /// A transient failure of a read, or of a request that was never sent.
    Harmless,
    Final,
}

/// Counts the repeats of one request.
#[derive(Default)]
pub struct Retries(u32);

impl Retries {
    /// Waits and gives `true` if the request is to be sent again.
    pub async fn allow(&mut self, failure: Failure) -> bool {
        let bound = match failure {
            Failure::TurnedAway => 5,
            // Each of these may have waited for its deadline.
            Failure::Harmless => 2,
            Failure::Final => 0,
        };
        if self.0 >= bound {
            return false;
        }
        back_off(self.0).await;
        self.0 += 1;
        true
    }
}

/// Before a retry: 1, 2, 4 … 64 seconds, and up to a quarter more.
pub async fn back_off(retries_so_far: u32) {
    sleep(Duration::from_secs(1 << retries_so_far.min(6)).mul_f64(1.0 + fastrand::f64() / 4.0)).await;
}
