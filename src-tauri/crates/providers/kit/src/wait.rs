//! Bounded waits.

use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result};
use tokio::time::sleep;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const MAX_FAILED_LOOKS: u32 = 5;

/// Before a retry: 1, 2, 4 … 64 seconds, and up to a quarter more.
pub async fn back_off(retries_so_far: u32) {
    sleep(Duration::from_secs(1 << retries_so_far.min(6)).mul_f64(1.0 + fastrand::f64() / 4.0)).await;
}

pub enum Look<T> {
    Done(T),
    /// How things stand, in full sentences. It is the error if they stay so.
    NotYet(String),
}

/// Looks after a second, then ever more slowly up to `interval`. Only the pauses count towards `limit`, so
/// a computer that slept has not used up its patience. A few transient errors in a row are passed over.
pub async fn poll<T, F>(limit: Duration, interval: Duration, mut look: impl FnMut() -> F) -> Result<T>
where
    F: Future<Output = Result<Look<T>>>,
{
    let (mut waited, mut pause, mut failed_looks) = (Duration::ZERO, FIRST_PAUSE.min(interval), 0);
    loop {
        match look().await {
            Ok(Look::Done(value)) => return Ok(value),
            // Not a transient error, or the journal would wait all over again.
            Ok(Look::NotYet(state)) if waited >= limit => {
                let message =
                    format!("{state} Keelyard has waited for {} minutes.", limit.as_secs().div_ceil(60));
                return Err(Error::new(
                    ErrorCode::Conflict,
                    message,
                    "Look at it in the provider's console, then retry.",
                ));
            }
            Ok(Look::NotYet(_)) => failed_looks = 0,
            Err(error) if error.is_transient() && failed_looks < MAX_FAILED_LOOKS => failed_looks += 1,
            Err(error) => return Err(error),
        }
        sleep(pause).await;
        waited += pause;
        pause = interval.min(pause.mul_f32(1.5));
    }
}
