//! Remembers since when each concern has stood, and whether the user has been told of it.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use keelyard_model::{Concern, ConcernKind, Result, Timestamp};
use keelyard_store::{Sighting, Store};

use super::finding::Finding;

/// A concern that is back within this time has never ended.
const SAME_SPELL: Duration = Duration::from_mins(1);
/// One that is back within this time is not told of again.
const REMEMBERED: Duration = Duration::from_mins(30);

pub(super) struct Ledger {
    sightings: HashMap<String, Sighting>,
    unsaved: HashSet<String>,
    /// Dropped here, but not yet in the store.
    forgotten: HashSet<String>,
}

impl Ledger {
    pub(super) async fn load(store: &Store) -> Result<Self> {
        Ok(Self { sightings: store.sightings().await?, unsaved: HashSet::new(), forgotten: HashSet::new() })
    }

    /// Dates the findings. A concern that is not among them has gone, unless its key `is_out_of_sight`.
    pub(super) fn enter(
        &mut self,
        findings: Vec<Finding>,
        is_out_of_sight: impl Fn(&str) -> bool,
        now: Timestamp,
    ) -> Vec<Concern> {
        let forgotten = self.sightings.extract_if(|_, sighting| has_been_gone(sighting, REMEMBERED, now));
        self.forgotten.extend(forgotten.map(|(key, _)| key));
        let concerns: Vec<_> = findings.into_iter().map(|finding| self.dated(finding, now)).collect();
        let present: HashSet<_> = concerns.iter().map(|concern| concern.key.as_str()).collect();
        for (key, sighting) in &mut self.sightings {
            if sighting.gone_at.is_none() && !present.contains(key.as_str()) && !is_out_of_sight(key) {
                sighting.gone_at = Some(now);
                self.unsaved.insert(key.clone());
            }
        }
        concerns
    }

    fn dated(&mut self, finding: Finding, now: Timestamp) -> Concern {
        let known = self.sightings.get(&finding.key).copied();
        let seen_since =
            known.filter(|known| !has_been_gone(known, SAME_SPELL, now)).map(|known| known.since);
        let since = match (finding.since, seen_since) {
            // Its pod may be ready for a moment in each round.
            (Some(told), Some(seen)) if finding.kind == ConcernKind::CrashLoop => told.min(seen),
            (told, seen) => told.or(seen).unwrap_or(now),
        };
        let notified = known.is_some_and(|known| known.notified);
        let sighting = Sighting { since, gone_at: None, notified };
        if known != Some(sighting) {
            self.sightings.insert(finding.key.clone(), sighting);
            self.unsaved.insert(finding.key.clone());
        }
        finding.since(since)
    }

    pub(super) fn is_told(&self, key: &str) -> bool {
        self.sightings.get(key).is_some_and(|sighting| sighting.notified)
    }

    pub(super) async fn save(&mut self, store: &Store) -> Result<()> {
        if self.unsaved.is_empty() && self.forgotten.is_empty() {
            return Ok(());
        }
        let mut change = store.change().await?;
        for key in &self.forgotten {
            change.save_sighting(key, None).await?;
        }
        for key in &self.unsaved {
            change.save_sighting(key, self.sightings.get(key)).await?;
        }
        change.commit().await?;
        self.unsaved.clear();
        self.forgotten.clear();
        Ok(())
    }

    /// Marks them as told, and gives those that no other process has told of. If that cannot be stored, all.
    pub(super) async fn claim(&mut self, store: &Store, concerns: Vec<Concern>) -> Vec<Concern> {
        for concern in &concerns {
            self.sightings.entry(concern.key.clone()).and_modify(|sighting| sighting.notified = true);
        }
        let claimed = async {
            let (mut change, mut ours) = (store.change().await?, Vec::new());
            for concern in &concerns {
                if change.claim_notification(&concern.key, concern.since).await? {
                    ours.push(concern.clone());
                }
            }
            change.commit().await.map(|()| ours)
        };
        claimed.await.unwrap_or(concerns)
    }
}

fn has_been_gone(sighting: &Sighting, time: Duration, now: Timestamp) -> bool {
    sighting.gone_at.is_some_and(|gone_at| gone_at < now - time)
}
