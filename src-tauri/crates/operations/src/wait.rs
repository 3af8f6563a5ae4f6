//! Bounded waits. None counts the time for which the computer slept.
//!
//! | For | Use |
//! |---|---|
//! | a cloud that answers, and is at work | [`poll`] |
//! | a machine or cluster that may not answer yet | [`until`] |
//! | something that may never come, which is no error | [`look_until`] |

use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result};
use tokio::time::{Instant, sleep};

const MAX_FAILED_LOOKS: u32 = 5;
/// The most that one look of [`until`] counts for.
const LONGEST_LOOK: Duration = Duration::from_secs(30);

/// For [`look_until`], at a server that is shutting down. After the last, it is deleted as it is.
pub const SHUTDOWN_PAUSES: [u64; 9] = [2, 3, 4, 5, 6, 10, 10, 10, 10];

/// Pauses that grow by half, and their sum.
struct Pauses {
    next: Duration,
    longest: Duration,
    waited: Duration,
}

impl Pauses {
    fn between(first: Duration, longest: Duration) -> Self {
        Self { next: first.min(longest), longest, waited: Duration::ZERO }
    }

    async fn wait(&mut self) {
        sleep(self.next).await;
        self.waited += self.next;
        self.next = self.longest.min(self.next.mul_f32(1.5));
    }
}

pub enum Look<T> {
    Done(T),
    /// How things stand, in full sentences. It is the error if they stay so.
    NotYet(String),
}

/// Looks at once and after a second, then ever more slowly up to `interval`. Only the pauses count towards
/// `limit`. A few transient errors in a row are passed over.
pub async fn poll<T, F>(limit: Duration, interval: Duration, mut look: impl FnMut() -> F) -> Result<T>
where
    F: Future<Output = Result<Look<T>>>,
{
    let (mut pauses, mut failed_looks) = (Pauses::between(Duration::from_secs(1), interval), 0);
    loop {
        match look().await {
            Ok(Look::Done(value)) => return Ok(value),
            // Not a transient error, or the journal would wait all over again.
            Ok(Look::NotYet(state)) if pauses.waited >= limit => {
                let message =
                    format!("{state} Keelyard has waited for {} minutes.", limit.as_secs().div_ceil(60));
                return Err(Error::conflict(message, "Look at it in the provider's console, then retry."));
            }
            Ok(Look::NotYet(_)) => failed_looks = 0,
            Err(error) if error.is_transient() && failed_looks < MAX_FAILED_LOOKS => failed_looks += 1,
            Err(error) => return Err(error),
        }
        pauses.wait().await;
    }
}

/// What a look of [`until`] returns while the condition does not hold. It is the error if it never does.
pub fn not_yet(message: impl Into<String>, action: impl Into<String>) -> Error {
    Error::new(ErrorCode::Unavailable, message, action)
}

/// Looks until that succeeds or fails for good. A transient error that outlasts the limit is given
/// as a conflict, so that the journal does not wait all over again.
pub async fn until<T, F>(limit: Duration, mut look: impl FnMut() -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let mut pauses = Pauses::between(Duration::from_millis(250), Duration::from_secs(2));
    loop {
        let began = Instant::now();
        match look().await {
            Err(error) if error.is_transient() && pauses.waited >= limit => {
                return Err(Error { code: ErrorCode::Conflict, ..error });
            }
            Err(error) if error.is_transient() => {}
            outcome => return outcome,
        }
        pauses.waited += began.elapsed().min(LONGEST_LOOK);
        pauses.wait().await;
    }
}

/// Looks at once, and after each of the `pauses` in seconds, until `is_done`. Gives what it saw last.
pub async fn look_until<T, F>(
    pauses: &[u64],
    mut look: impl FnMut() -> F,
    is_done: impl Fn(&T) -> bool,
) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    for &pause in pauses {
        let seen = look().await?;
        if is_done(&seen) {
            return Ok(seen);
        }
        sleep(Duration::from_secs(pause)).await;
    }
    look().await
}

/// `who` begins the sentence "… did not answer".
pub async fn within<T>(limit: Duration, who: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| {
        let message = format!("{who} did not answer within {} seconds.", limit.as_secs());
        Err(Error::new(ErrorCode::TimedOut, message, "Check that it is running and can be reached."))
    })
}
