//! Samples the watched clusters' figures, and gives them back.

use std::collections::HashSet;
use std::time::Duration;

use keelyard_model::{ClusterId, Result, Sample, Timestamp};
use keelyard_store::SAMPLE_SECONDS;

use crate::App;

/// Several to a sample, so that none is missed and a new cluster's first comes soon.
const TICK: Duration = Duration::from_secs(5);
/// A tick that is this late, by the wall clock, means that the computer has slept.
const SLEPT_SECONDS: i64 = 25;
/// After sleep, a watch may repeat what it knew until it finds its connection dead.
const SETTLE_SECONDS: i64 = 45;
const THIN_SECONDS: i64 = 600;

/// What this process has done about one sample's stretch of time.
#[derive(Default)]
struct Round {
    number: i64,
    waiting: HashSet<ClusterId>,
}

impl App {
    /// The samples of the last `seconds`, oldest first. Asks no cluster.
    pub async fn history(&self, id: &ClusterId, seconds: u32) -> Result<Vec<Sample>> {
        self.store.cluster(id).await?;
        self.store.samples(id, seconds, Timestamp::now()).await
    }

    pub(crate) async fn keep_history(self) {
        let mut round = Round::default();
        let mut last_tick = Timestamp::now().as_second();
        let (mut settled_at, mut thinned_in) = (last_tick, None);
        loop {
            tokio::time::sleep(TICK).await;
            let now = Timestamp::now();
            let second = now.as_second();
            if !(0..SLEPT_SECONDS).contains(&(second - last_tick)) {
                settled_at = second + SETTLE_SECONDS;
            }
            last_tick = second;
            if second < settled_at || !self.store.is_unlocked() {
                continue;
            }
            let period = Some(second / THIN_SECONDS);
            let must_thin = std::mem::replace(&mut thinned_in, period) != period;
            if let Err(error) = self.sample(&mut round, now, must_thin).await {
                tracing::warn!(%error, "history was not stored");
            }
        }
    }

    async fn sample(&self, round: &mut Round, now: Timestamp, must_thin: bool) -> Result<()> {
        let number = now.as_second() / SAMPLE_SECONDS;
        if round.number != number {
            let waiting = self.records().await?.into_iter().map(|record| record.cluster.id).collect();
            *round = Round { number, waiting };
        }
        let mut statuses = Vec::new();
        round.waiting.retain(|id| {
            let Some(snapshot) = self.live.snapshot(id) else { return true };
            statuses.push((id.clone(), snapshot.status));
            false
        });
        if statuses.is_empty() && !must_thin {
            return Ok(());
        }
        let mut change = self.store.change().await?;
        for (id, status) in &statuses {
            change.save_sample(id, status, now).await?;
        }
        if must_thin {
            change.thin_samples(now).await?;
        }
        change.commit().await
    }
}
