use keelyard_model::*;
use keelyard_store::{MAX_SAMPLES, Store};

use crate::{add, sql, unlocked};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
/// A midnight.
const START: i64 = 20_000 * DAY;

fn time(offset: i64) -> Timestamp {
    Timestamp::from_second(START + offset).unwrap()
}

fn status(health: Health, observed: i64, used: Option<i64>) -> ClusterStatus {
    let mut status = ClusterStatus::silent(health, "", None);
    status.observed_at = Some(time(observed));
    status.figures.resources.cpu_millis = Usage { requested: Some(700), used, ..Usage::default() };
    status
}

async fn save(store: &Store, id: &ClusterId, samples: impl IntoIterator<Item = (i64, ClusterStatus)>) {
    let mut change = store.change().await.unwrap();
    for (at, status) in samples {
        change.save_sample(id, &status, time(at)).await.unwrap();
    }
    change.commit().await.unwrap();
}

async fn thinned(store: &Store, id: &ClusterId, now: i64) -> Vec<Sample> {
    let mut change = store.change().await.unwrap();
    change.thin_samples(time(now)).await.unwrap();
    change.commit().await.unwrap();
    store.samples(id, u32::MAX, time(now)).await.unwrap()
}

fn healthy(at: i64) -> (i64, ClusterStatus) {
    (at, status(Health::Healthy, at, Some(100)))
}

/// Start, length, health and use.
fn brief(samples: &[Sample]) -> Vec<(i64, u32, Health, Option<i64>)> {
    samples.iter().map(|it| (it.at.as_second() - START, it.seconds, it.health, it.cpu_millis.used)).collect()
}

#[tokio::test]
async fn samples_are_fresh_single_and_quiet_and_go_with_their_cluster() {
    let folder = tempfile::tempdir().unwrap();
    let (store, second_window) = (unlocked(folder.path()).await, unlocked(folder.path()).await);
    let (record, other) = (add(&store, "a", "token").await, add(&store, "b", "token").await);
    let (id, revisions) = (record.id(), store.revisions().await.unwrap());
    let out_of_date = (150, status(Health::Healthy, 10, Some(100)));
    let with_last_figures = (40, status(Health::Unreachable, 35, Some(100)));
    save(&store, id, [healthy(3), with_last_figures, out_of_date]).await;
    save(&second_window, id, [healthy(7)]).await;
    save(&store, other.id(), [healthy(90)]).await;

    let samples = thinned(&store, id, 200).await;
    assert_eq!(brief(&samples), [(0, 30, Health::Healthy, Some(100)), (30, 30, Health::Unreachable, None)]);
    assert_eq!(samples[1].cpu_millis, Usage::default());
    assert_eq!(store.samples(id, 150, time(200)).await.unwrap(), samples[1..]);
    assert_eq!(store.revisions().await.unwrap(), revisions);

    let mut change = store.change().await.unwrap();
    change.delete_cluster(id).await.unwrap();
    change.commit().await.unwrap();
    save(&store, id, [healthy(210)]).await;
    assert_eq!(sql(&folder.path().join("keelyard.db"), "SELECT count(*) FROM samples").await, Some(1));
}

#[tokio::test]
async fn thinning_keeps_gaps_the_worst_health_and_the_mean_of_what_was_known() {
    let folder = tempfile::tempdir().unwrap();
    let store = unlocked(folder.path()).await;
    let id = &add(&store, "a", "token").await.cluster.id;
    let mixed = [
        (Health::Healthy, Some(100)),
        (Health::Unreachable, None),
        (Health::Degraded, Some(300)),
        (Health::Healthy, None),
    ];
    let mixed = (2..).zip(mixed).map(|(slot, (health, used))| (slot * 30, status(health, slot * 30, used)));
    save(&store, id, mixed).await;
    let back = 2 * DAY + 90;
    save(&store, id, [(back, status(Health::Healthy, back, None))]).await;

    for now in [3, 5, 20, 100].map(|days| days * DAY) {
        let samples = thinned(&store, id, now).await;
        assert_eq!(
            brief(&samples),
            [(60, 120, Health::Unreachable, Some(200)), (back, 30, Health::Healthy, None)]
        );
        assert_eq!((samples[0].cpu_millis.requested, samples[0].pods), (Some(700), Usage::default()));
    }
    assert_eq!(thinned(&store, id, 400 * DAY).await, []);
}

#[tokio::test]
async fn more_than_a_year_stays_within_the_bound() {
    let folder = tempfile::tempdir().unwrap();
    let store = unlocked(folder.path()).await;
    let id = &add(&store, "a", "token").await.cluster.id;
    // Often enough at each age to fill every stretch that is kept of it, which is the worst case.
    let end = 400 * DAY - 30;
    let mut now = 0;
    while now < end {
        let (pace, until) = match end - now {
            left if left > 12 * DAY => (2 * HOUR, now + 2 * DAY),
            left if left > 2 * DAY => (HOUR / 2, now + DAY),
            left if left > 4 * HOUR => (150, now + HOUR),
            _ => (30, (now + 600).min(end)),
        };
        save(&store, id, (now..until).step_by(pace as usize).map(healthy)).await;
        now = until;
        let mut change = store.change().await.unwrap();
        change.thin_samples(time(now)).await.unwrap();
        change.commit().await.unwrap();
    }
    // The next thinning is ten minutes away.
    save(&store, id, (end..end + 600).step_by(30).map(healthy)).await;

    let rows =
        sql(&folder.path().join("keelyard.db"), "SELECT count(*) FROM samples").await.unwrap() as usize;
    assert!((MAX_SAMPLES - 80..=MAX_SAMPLES).contains(&rows), "{rows}");
    let samples = brief(&store.samples(id, u32::MAX, time(end + 600)).await.unwrap());
    assert_eq!((samples.len(), (end - samples[0].0) / DAY), (rows, 365));
    assert!(samples.windows(2).all(|pair| pair[0].0 + i64::from(pair[0].1) <= pair[1].0));
    assert!(samples.iter().all(|sample| sample.3 == Some(100)));
}
