//! Bounded waiting for a condition.

use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result};
use tokio::time::{Instant, sleep};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// The most that one look counts for, so that a computer that slept has not used up its patience.
const LONGEST_LOOK: Duration = Duration::from_secs(30);

/// What a look returns while the condition does not hold. It is the error if it never does.
pub fn not_yet(message: impl Into<String>, action: impl Into<String>) -> Error {
    Error::new(ErrorCode::Unavailable, message, action)
}

/// Looks until that succeeds or fails for good. A transient error that outlasts the limit is given
/// as a conflict, so that the journal does not wait all over again.
pub async fn until<T, F>(limit: Duration, mut look: impl FnMut() -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let (mut waited, mut pause) = (Duration::ZERO, FIRST_PAUSE);
    loop {
        let began = Instant::now();
        match look().await {
            Err(error) if error.is_transient() && waited >= limit => {
                return Err(Error { code: ErrorCode::Conflict, ..error });
            }
            Err(error) if error.is_transient() => {}
            outcome => return outcome,
        }
        waited += began.elapsed().min(LONGEST_LOOK) + pause;
        sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause.mul_f32(1.5));
    }
}

/// `who` begins the sentence "… did not answer".
pub async fn within<T>(limit: Duration, who: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| {
        let message = format!("{who} did not answer within {} seconds.", limit.as_secs());
        Err(Error::new(ErrorCode::TimedOut, message, "Check that it is running and can be reached."))
    })
}
