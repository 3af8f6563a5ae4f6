//! What only an open window stores, written as the window writes it but at fixed times.

use std::time::Duration;

use keelyard_model::{ClusterStatus, Health, Mute};
use keelyard_store::{Sighting, Store};

use crate::contents::last_sampled;

pub async fn fill(store: &Store) {
    let hub = store.cluster_named("hub").await.unwrap().unwrap().cluster;
    let (status, mutes) = (hub.status.unwrap(), store.mutes().await.unwrap());
    let before = |hours| last_sampled() - Duration::from_hours(hours);
    let mut change = store.change().await.unwrap();
    // An age for each length into which samples are merged.
    for (hours, health) in [
        (1, Health::Healthy),
        (12, Health::Degraded),
        (72, Health::Unreachable),
        (480, Health::NeedsSignIn),
        (2400, Health::Stopped),
    ] {
        for at in [before(hours), before(hours) + Duration::from_secs(30)] {
            let status = ClusterStatus { health, observed_at: Some(at), ..status.clone() };
            change.save_sample(&hub.id, &status, at).await.unwrap();
        }
    }
    change.thin_samples(last_sampled()).await.unwrap();

    let Some(Mute::Concern { key }) = mutes.last() else { panic!("no concern is muted") };
    assert!(change.claim_notification(key, before(2)).await.unwrap());
    let gone = Sighting { since: before(72), gone_at: Some(before(71)), notified: false };
    change.save_sighting(&format!("{key}/gone"), Some(&gone)).await.unwrap();
    change.commit().await.unwrap();
}
