//! A project's hourly requests, which the cluster's own controllers spend too.
//!
//! While over half of the budget is left, requests go at once. Below that, Keelyard takes at most
//! half of what flows back in, after a short burst that keeps the window responsive.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http::HeaderMap;
use tokio::time::{Instant, sleep_until};

const HOUR: Duration = Duration::from_secs(3600);
const BURST: u32 = 20;
/// A limit far below the documented one must not make a request wait for minutes.
const LONGEST_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Budget(Mutex<Option<Known>>);

struct Known {
    limit: u32,
    remaining: u32,
    seen_at: Instant,
    /// When the slowed requests so far will have been earned.
    earned_at: Instant,
}

impl Budget {
    pub async fn wait_turn(&self) {
        // Whoever waits has booked nothing, so a dropped request delays no other.
        while let Some(time) = self.try_to_spend() {
            sleep_until(time).await;
        }
    }

    pub fn learn(&self, headers: &HeaderMap) {
        let number = |name| headers.get(name)?.to_str().ok()?.parse::<u32>().ok();
        let Some((limit @ 1.., remaining)) = number("ratelimit-limit").zip(number("ratelimit-remaining"))
        else {
            return;
        };
        let (mut known, now) = (self.known(), Instant::now());
        let earned_at = known.as_ref().map_or(now, |known| known.earned_at);
        *known = Some(Known { limit, remaining, seen_at: now, earned_at });
    }

    /// Gives the time to ask again, if the request must wait.
    fn try_to_spend(&self) -> Option<Instant> {
        let (mut known, now) = (self.known(), Instant::now());
        let known = known.as_mut()?;
        let refill = HOUR / known.limit;
        let refilled = (now - known.seen_at).div_duration_f64(refill);
        let left = f64::from(known.remaining) + refilled;
        if left < f64::from(known.limit) / 2.0 {
            let interval = LONGEST_INTERVAL.min(refill * 2);
            let debt = known.earned_at.saturating_duration_since(now);
            // The last requests are not for a burst to take.
            let credit = interval * BURST.min(left as u32 / 2);
            if debt > credit {
                return Some(now + (debt - credit).min(interval));
            }
            known.earned_at = now + debt + interval;
        }
        known.remaining = known.remaining.saturating_sub(1);
        None
    }

    fn known(&self) -> MutexGuard<'_, Option<Known>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
