//! What needs the user's attention, across the fleet.

mod alerts;
mod expiry;
mod finding;
mod ledger;
mod stored;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use keelyard_model::{
    AppEvent, Attention, Cluster, ClusterId, Concern, ConcernKind, Health, Mute, Result, Timestamp,
};
use keelyard_monitor::Snapshot;
use tokio::sync::broadcast::error::TryRecvError;
use tokio::sync::{broadcast, watch};

use self::expiry::Unsealed;
use self::ledger::Ledger;
use self::stored::Stored;
use crate::App;

const TICK: Duration = Duration::from_millis(250);
/// Time alone brings expiry dates nearer and notifications due.
const LOOK_AT_LEAST_EVERY: Duration = Duration::from_secs(1);
const AFTER_A_FAILURE: Duration = Duration::from_secs(5);

pub(crate) struct Concerns {
    current: watch::Sender<Attention>,
    alerts: broadcast::Sender<Vec<Concern>>,
}

impl Default for Concerns {
    fn default() -> Self {
        Self { current: watch::Sender::default(), alerts: broadcast::Sender::new(8) }
    }
}

impl App {
    /// Gravest first. Asks nobody, and is empty before `go_live`.
    pub fn attention(&self) -> Attention {
        self.attention.current.borrow().clone()
    }

    /// While the vault is locked no cluster is asked, so an empty list says nothing.
    pub fn is_watching(&self) -> bool {
        self.store.is_unlocked()
    }

    /// Also wakes when `is_watching` changes.
    pub fn watch_attention(&self) -> watch::Receiver<Attention> {
        self.attention.current.subscribe()
    }

    /// Each message is worth one notification. No concern is in two, and none is muted.
    pub fn alerts(&self) -> broadcast::Receiver<Vec<Concern>> {
        self.attention.alerts.subscribe()
    }

    pub async fn mute(&self, mute: &Mute, muted: bool) -> Result<()> {
        let mut change = self.store.change().await?;
        if let Mute::Cluster { id } = mute {
            change.cluster(id).await?;
        }
        change.save_mute(mute, muted).await?;
        change.commit().await
    }

    /// Asks these clusters now, and adds all that is stored. No cloud is asked for leftovers.
    pub async fn attention_now(&self, clusters: &[Cluster]) -> Result<Attention> {
        let ids = clusters.iter().map(|cluster| &cluster.id);
        let snapshots: HashMap<_, _> = ids.zip(self.snapshots_now(clusters).await?).collect();
        let stored = self.read_stored(&mut Unsealed::new()).await?;
        let mut ledger = Ledger::load(&self.store).await?;
        let attention = assess(&stored, |id| snapshots.get(id).cloned(), &mut ledger);
        self.save_ledger(&mut ledger).await;
        Ok(attention)
    }

    pub(crate) async fn keep_attention(self) {
        loop {
            let Err(error) = self.follow_concerns().await;
            tracing::warn!(%error, "concerns could not be read");
            tokio::time::sleep(AFTER_A_FAILURE).await;
        }
    }

    async fn follow_concerns(&self) -> Result<std::convert::Infallible> {
        let mut events = self.subscribe();
        let (mut unsealed, mut waiting) = (Unsealed::new(), alerts::Waiting::default());
        let mut ledger = Ledger::load(&self.store).await?;
        let mut stored = self.read_stored(&mut unsealed).await?;
        let mut was_watching = false;
        loop {
            if std::mem::replace(&mut was_watching, self.is_watching()) != was_watching {
                self.attention.current.send_modify(|_| {});
            }
            let attention = assess(&stored, |id| self.live.snapshot(id), &mut ledger);
            let untold = attention.concerns.iter().filter(|concern| !ledger.is_told(&concern.key));
            let due = waiting.due(untold, Instant::now());
            if *self.attention.current.borrow() != attention {
                self.attention.current.send_replace(attention);
                self.announce(AppEvent::AttentionChanged);
            }
            self.save_ledger(&mut ledger).await;
            if !due.is_empty() {
                // The muted ones count as told, so that unmuting brings no flood.
                let mut news = ledger.claim(&self.store, due).await;
                news.retain(|concern| !concern.muted);
                if !news.is_empty() {
                    let _ = self.attention.alerts.send(news);
                }
            }
            if has_store_changed_after_a_pause(&mut events).await {
                stored = self.read_stored(&mut unsealed).await?;
            }
        }
    }

    /// On a full disk the concerns must still be shown.
    async fn save_ledger(&self, ledger: &mut Ledger) {
        if let Err(error) = ledger.save(&self.store).await {
            tracing::debug!(%error, "concerns were not stored");
        }
    }
}

/// Returns once there is a reason to look again.
async fn has_store_changed_after_a_pause(events: &mut broadcast::Receiver<AppEvent>) -> bool {
    let started = Instant::now();
    let (mut in_store, mut in_cluster) = (false, false);
    while !in_store && !in_cluster && started.elapsed() < LOOK_AT_LEAST_EVERY {
        tokio::time::sleep(TICK).await;
        loop {
            match events.try_recv() {
                Ok(AppEvent::RegistryChanged | AppEvent::OperationsChanged | AppEvent::VaultChanged)
                | Err(TryRecvError::Lagged(_)) => in_store = true,
                Ok(AppEvent::Statuses { .. }) => in_cluster = true,
                Ok(_) => {}
                Err(_) => break,
            }
        }
    }
    in_store
}

fn assess(
    stored: &Stored,
    snapshot: impl Fn(&ClusterId) -> Option<Snapshot>,
    ledger: &mut Ledger,
) -> Attention {
    let now = Timestamp::now();
    let mut findings = stored.findings.clone();
    let (mut unseen, mut stopped) = (HashSet::new(), HashSet::new());
    let mut unheard = 0;
    for cluster in &stored.clusters {
        let snapshot = snapshot(&cluster.id);
        unheard += usize::from(snapshot.is_none());
        match snapshot.as_ref().map(|snapshot| snapshot.status.health) {
            Some(Health::Healthy | Health::Degraded) => false,
            Some(Health::Stopped) => stopped.insert(&cluster.id),
            _ => unseen.insert(cluster.id.as_str()),
        };
        // An operation is expected to silence a cluster and its nodes for a while.
        let is_expected = |kind| {
            matches!(kind, ConcernKind::Unreachable | ConcernKind::NodeNotReady)
                && stored.changing.contains(&cluster.id)
        };
        let found = snapshot.iter().flat_map(|snapshot| finding::in_snapshot(cluster, snapshot));
        findings.extend(found.filter(|finding| !is_expected(finding.kind)));
    }
    let expiring = stored.expiries.iter().flatten().filter_map(|expiry| expiry.finding(now));
    findings
        .extend(expiring.filter(|finding| finding.cluster.as_ref().is_none_or(|id| !stopped.contains(id))));

    let is_out_of_sight = |key: &str| {
        stored.expiries.is_none() || key.split_once('/').is_some_and(|(id, _)| unseen.contains(id))
    };
    let mut concerns = ledger.enter(findings, is_out_of_sight, now);
    for concern in &mut concerns {
        concern.muted = stored.mutes.iter().any(|mute| match mute {
            Mute::All => true,
            Mute::Cluster { id } => concern.cluster.as_ref() == Some(id),
            Mute::Concern { key } => concern.key == *key,
        });
    }
    concerns.sort_by(|a, b| (a.kind, &a.place, &a.key).cmp(&(b.kind, &b.place, &b.key)));
    Attention { concerns, mutes: stored.mutes.clone(), unheard }
}
