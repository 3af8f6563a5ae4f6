//! Samples of each cluster's figures, merged into longer ones as they age. They raise no revision.

use keelyard_model::{ClusterId, ClusterStatus, Health, Resources, Result, Sample, Timestamp, Usage};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::errors::{Explain, damaged};
use crate::{Change, Store};

/// The length of a new sample. They start at its multiples, so every process means the same ones.
pub const SAMPLE_SECONDS: i64 = 30;
/// What `TIERS` leaves of one cluster, if thinned every ten minutes.
pub const MAX_SAMPLES: usize = 1250;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
/// A step, and the age until which it is kept. Each step divides the next.
const TIERS: [(i64, i64); 5] =
    [(SAMPLE_SECONDS, 2 * HOUR), (300, 26 * HOUR), (HOUR, 8 * DAY), (4 * HOUR, 32 * DAY), (DAY, 366 * DAY)];
/// A watch confirms its figures about every 30 seconds.
const FRESH_SECONDS: i64 = 75;
/// The position is stored.
const BEST_TO_WORST: [Health; 5] =
    [Health::Healthy, Health::Stopped, Health::Degraded, Health::NeedsSignIn, Health::Unreachable];

/// Each figure is the mean over the time in which it was known.
macro_rules! merge {
    ($($figure:literal),*) => {
        concat!(
            "INSERT OR IGNORE INTO samples
             SELECT ?2, min(at), cluster_id, max(at + seconds) - min(at), max(health)",
            $(", CAST(round(sum(1.0 * seconds * ", $figure, ") / sum(seconds * (", $figure, " NOT NULL))) AS INTEGER)",)*
            " FROM samples WHERE step = ?1 AND at < ?3 GROUP BY cluster_id, at / ?2"
        )
    };
}

const MERGE: &str = merge!(
    "cpu_capacity",
    "cpu_allocatable",
    "cpu_requested",
    "cpu_used",
    "memory_capacity",
    "memory_allocatable",
    "memory_requested",
    "memory_used",
    "pods_capacity",
    "pods_allocatable",
    "pods_requested",
    "pods_used"
);

impl Store {
    /// Those that reach into the `seconds` before `now`, oldest first.
    pub async fn samples(&self, id: &ClusterId, seconds: u32, now: Timestamp) -> Result<Vec<Sample>> {
        let rows = sqlx::query(
            "SELECT samples.* FROM json_each(?1) AS steps CROSS JOIN samples
             WHERE step = steps.value AND at > ?2 - steps.value AND at <= ?3
                 AND cluster_id = ?4 AND at + seconds > ?2
             ORDER BY at",
        )
        .bind(format!("{:?}", TIERS.map(|(step, _)| step)))
        .bind(now.as_second() - i64::from(seconds))
        .bind(now.as_second())
        .bind(id.as_str())
        .fetch_all(&self.pool);
        rows.await.explained()?.iter().map(read).collect()
    }
}

impl Change {
    /// A silent cluster gives its health alone, and a status that is out of date gives nothing. The first
    /// sample of a stretch stays. Does nothing if the cluster has gone in the meantime.
    pub async fn save_sample(
        &mut self,
        id: &ClusterId,
        status: &ClusterStatus,
        now: Timestamp,
    ) -> Result<()> {
        let now = now.as_second();
        let is_fresh = status.observed_at.is_some_and(|at| (now - at.as_second()).abs() <= FRESH_SECONDS);
        let resources = match status.health {
            Health::Healthy | Health::Degraded if is_fresh => status.figures.resources,
            Health::Healthy | Health::Degraded => return Ok(()),
            Health::Stopped | Health::NeedsSignIn | Health::Unreachable => Resources::default(),
        };
        let rank = (0..).zip(BEST_TO_WORST).find_map(|(rank, one)| (one == status.health).then_some(rank));
        let mut query = sqlx::query(
            "INSERT OR IGNORE INTO samples
             SELECT ?1, ?2, id, ?1, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16
             FROM clusters WHERE id = ?3",
        )
        .bind(SAMPLE_SECONDS)
        .bind(floor(now, SAMPLE_SECONDS))
        .bind(id.as_str())
        .bind::<Option<i64>>(rank);
        for usage in [resources.cpu_millis, resources.memory_bytes, resources.pods] {
            query = query.bind(usage.capacity).bind(usage.allocatable).bind(usage.requested).bind(usage.used);
        }
        query.execute(&mut *self.transaction).await.map(drop).explained()
    }

    /// A merged sample reaches from its first part to its last, so only a gap within one step is lost.
    pub async fn thin_samples(&mut self, now: Timestamp) -> Result<()> {
        for (position, (step, age)) in TIERS.into_iter().enumerate() {
            let mut before = now.as_second() - age;
            if let Some(&(longer, _)) = TIERS.get(position + 1) {
                // Only whole stretches, so that none is merged twice.
                before = floor(before, longer);
                let merge = sqlx::query(MERGE).bind(step).bind(longer).bind(before);
                merge.execute(&mut *self.transaction).await.explained()?;
            }
            let delete = sqlx::query("DELETE FROM samples WHERE step = ? AND at < ?").bind(step).bind(before);
            delete.execute(&mut *self.transaction).await.explained()?;
        }
        Ok(())
    }
}

fn floor(time: i64, step: i64) -> i64 {
    time - time.rem_euclid(step)
}

fn read(row: &SqliteRow) -> Result<Sample> {
    let usage = |resource: &str| -> Result<Usage> {
        let part = |part: &str| row.try_get(format!("{resource}_{part}").as_str()).explained();
        Ok(Usage {
            capacity: part("capacity")?,
            allocatable: part("allocatable")?,
            requested: part("requested")?,
            used: part("used")?,
        })
    };
    let rank: u8 = row.try_get("health").explained()?;
    Ok(Sample {
        at: Timestamp::from_second(row.try_get("at").explained()?).map_err(|_| damaged())?,
        seconds: row.try_get("seconds").explained()?,
        health: *BEST_TO_WORST.get(usize::from(rank)).ok_or_else(damaged)?,
        cpu_millis: usage("cpu")?,
        memory_bytes: usage("memory")?,
        pods: usage("pods")?,
    })
}
