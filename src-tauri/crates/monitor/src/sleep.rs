//! Notices that the computer has slept, after which every socket may be dead and every row old.

use std::time::{Duration, SystemTime};

const TICK: Duration = Duration::from_millis(500);
/// Well above any stall of a busy computer. Probes cover a shorter sleep.
const SHORTEST_SLEEP: Duration = Duration::from_secs(10);

/// Resolves when the wall clock has leapt. Timers cannot tell, as on most systems they sleep too.
pub async fn woken() {
    let mut before = SystemTime::now();
    loop {
        tokio::time::sleep(TICK).await;
        let now = SystemTime::now();
        if now.duration_since(before).is_ok_and(|gap| gap > SHORTEST_SLEEP) {
            return;
        }
        before = now;
    }
}
