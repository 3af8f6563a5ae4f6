//! Keeps the window current: watches every cluster, and notices what other processes change.

mod supervisor;

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use keelyard_model::{Cluster, ClusterId, ClusterStatus, Node, Result};
use keelyard_monitor::Snapshot;
use tokio::task::JoinSet;

use crate::status::with_last_figures;
use crate::{App, locked};

/// The latest word from each watched cluster.
#[derive(Default)]
pub(crate) struct Live {
    latest: Mutex<Latest>,
    tasks: tokio::sync::Mutex<JoinSet<()>>,
}

#[derive(Default)]
struct Latest {
    snapshots: HashMap<ClusterId, Snapshot>,
    changed: HashSet<ClusterId>,
}

impl Live {
    pub(crate) fn overlay(&self, mut cluster: Cluster) -> Cluster {
        if let Some(snapshot) = locked(&self.latest).snapshots.get(&cluster.id) {
            cluster.status = Some(snapshot.status.clone());
        }
        cluster
    }

    pub(crate) fn snapshot(&self, id: &ClusterId) -> Option<Snapshot> {
        locked(&self.latest).snapshots.get(id).cloned()
    }

    pub(crate) fn has_heard_from(&self, id: &ClusterId) -> bool {
        locked(&self.latest).snapshots.contains_key(id)
    }

    /// `cluster` gives the stored status, which stands in for the last one until there is a newer.
    fn publish(&self, cluster: &Cluster, mut snapshot: Snapshot) {
        let mut latest = locked(&self.latest);
        let health = snapshot.status.health;
        let last = latest.snapshots.get(&cluster.id).map(|last| &last.status).or(cluster.status.as_ref());
        if last.is_none_or(|last| last.health != health) {
            tracing::info!(cluster = %cluster.id, health = health.as_str(), "health changed");
        }
        snapshot.status = with_last_figures(snapshot.status, last);
        latest.snapshots.insert(cluster.id.clone(), snapshot);
        latest.changed.insert(cluster.id.clone());
    }

    fn take_changes(&self) -> Vec<(ClusterId, ClusterStatus)> {
        let Latest { snapshots, changed } = &mut *locked(&self.latest);
        changed
            .drain()
            .filter_map(|id| snapshots.get(&id).map(|snapshot| (id, snapshot.status.clone())))
            .collect()
    }

    pub(crate) async fn stop(&self) {
        self.tasks.lock().await.shutdown().await;
    }

    fn retain(&self, is_watched: impl Fn(&ClusterId) -> bool) {
        locked(&self.latest).snapshots.retain(|id, _| is_watched(id));
    }
}

impl App {
    /// Starts watching in the background, until `close`.
    pub async fn go_live(&self) -> Result<()> {
        self.store.verify().await?;
        allow_many_connections();
        let mut tasks = self.live.tasks.lock().await;
        tasks.spawn(supervisor::supervise(self.clone()));
        tasks.spawn(self.clone().watch_sources());
        tasks.spawn(self.clone().keep_costs_fresh());
        tasks.spawn(self.clone().keep_attention());
        tasks.spawn(self.clone().keep_history());
        Ok(())
    }

    /// `None` while they are not known; the status says why.
    pub fn nodes(&self, id: &ClusterId) -> Option<Vec<Node>> {
        let nodes = locked(&self.live.latest).snapshots.get(id)?.nodes.clone();
        nodes.map(|nodes| nodes.to_vec())
    }
}

/// Each cluster takes a few sockets, and a desktop session may allow as few as 256.
fn allow_many_connections() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        // macOS refuses more than this, whatever it reports as the maximum.
        const WANTED: u64 = 10_240;
        let limit = getrlimit(Resource::Nofile);
        let wanted = limit.maximum.map_or(WANTED, |maximum| maximum.min(WANTED));
        if limit.current.is_some_and(|current| current < wanted)
            && let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit })
        {
            tracing::warn!(%error, "the limit on open files was not raised");
        }
    }
}
