//! While the window is open, looks at each cloud cluster about once an hour, one at a time.

use std::collections::HashMap;
use std::time::Duration;

use keelyard_model::{ClusterId, Result, Timestamp};
use keelyard_store::ClusterRecord;

use crate::{App, within};

const PERIOD: Duration = Duration::from_hours(1);
const AFTER_A_FAILURE: Duration = Duration::from_mins(10);
/// Before each look, so that a large fleet leaves its accounts' request budgets to others.
const PAUSE: Duration = Duration::from_secs(5);
const OBSERVE_PATIENCE: Duration = Duration::from_mins(2);

/// By the wall clock, which goes on while the computer sleeps.
type Schedule = HashMap<ClusterId, Timestamp>;

impl App {
    pub(crate) async fn keep_costs_fresh(self) {
        let mut schedule = Schedule::new();
        let mut seen = None;
        loop {
            tokio::time::sleep(PAUSE).await;
            if self.store.is_unlocked()
                && let Err(error) = self.look_at_next(&mut schedule, &mut seen).await
            {
                tracing::warn!(%error, "costs could not be refreshed");
                tokio::time::sleep(AFTER_A_FAILURE).await;
            }
        }
    }

    /// `seen` is the registry's revision for which the schedule was made.
    async fn look_at_next(&self, schedule: &mut Schedule, seen: &mut Option<i64>) -> Result<()> {
        let revision = Some(self.store.revisions().await?.registry);
        if revision != *seen {
            *schedule = self.rescheduled(schedule).await?;
            *seen = revision;
        }
        let next =
            schedule.iter_mut().filter(|(_, due)| **due <= Timestamp::now()).min_by_key(|(_, due)| **due);
        let Some((id, due)) = next else { return Ok(()) };
        let has_answered = self.refresh_cost(id).await;
        if has_answered && let Ok(record) = self.store.cluster(id).await {
            self.note_what_controllers_made(&record).await?;
        }
        *due = Timestamp::now() + if has_answered { PERIOD } else { AFTER_A_FAILURE };
        Ok(())
    }

    async fn rescheduled(&self, old: &Schedule) -> Result<Schedule> {
        let mut schedule = Schedule::new();
        for record in self.store.clusters().await?.iter().filter(|record| self.is_at_cloud(record)) {
            let due = match old.get(record.id()) {
                Some(due) => *due,
                None => self.first_due(record).await?,
            };
            schedule.insert(record.id().clone(), due);
        }
        Ok(schedule)
    }

    async fn first_due(&self, record: &ClusterRecord) -> Result<Timestamp> {
        let now = Timestamp::now();
        Ok(self.cost_read_at(record).await?.map_or(now, |at| at.min(now) + PERIOD))
    }

    /// Observing records a cluster's balancers and volumes, so that they are found once it is silent.
    async fn note_what_controllers_made(&self, record: &ClusterRecord) -> Result<()> {
        if record.spec.is_none() || self.nodes_now(record).await.is_none() {
            return Ok(());
        }
        // An operation ends by observing.
        if let Some(latest) = self.store.latest_operation(record.id()).await?
            && self.journal.operation(&latest.id).await?.state.is_active()
        {
            return Ok(());
        }
        if let Err(error) = within(OBSERVE_PATIENCE, "The cluster", self.journal.observe(record)).await {
            tracing::warn!(cluster = %record.id(), code = ?error.code, "a cluster was not observed");
        }
        Ok(())
    }
}
