//! The project's clusters, and the passing of time.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::cluster::{Activity, Change, Cluster, Phase};
use super::error::{Refusal, Result, ensure};
use super::options::Options;
use super::{rules, shape, status};
use crate::kit::text;

pub(super) struct Project {
    pub options: Options,
    epoch: Timestamp,
    pub now: Duration,
    /// From when the service is enabled.
    pub enabled_at: Option<Duration>,
    pub clusters: BTreeMap<String, Cluster>,
    /// By name: until when the list shows a cluster as it was, or not at all.
    pub stale: BTreeMap<String, (Duration, Option<Value>)>,
    pub next_fault: Option<String>,
    pub kubeconfigs_issued: usize,
    made: u32,
    last_creation: Timestamp,
}

impl Project {
    pub fn new(options: Options) -> Self {
        Self {
            enabled_at: options.enabled.then_some(Duration::ZERO),
            options,
            epoch: Timestamp::now(),
            now: Duration::ZERO,
            clusters: BTreeMap::new(),
            stale: BTreeMap::new(),
            next_fault: None,
            kubeconfigs_issued: 0,
            made: 0,
            last_creation: Timestamp::UNIX_EPOCH,
        }
    }

    pub fn clock(&self) -> Timestamp {
        self.epoch + self.now
    }

    pub fn advance(&mut self, now: Duration) {
        self.now = self.now.max(now);
        let (now, clock, planes) = (self.now, self.clock(), &self.options.planes);
        self.stale.retain(|_, (until, _)| *until > now);
        self.clusters.retain(|_, cluster| {
            let is_due = !cluster.is_held && cluster.change.is_some_and(|it| it.began + it.takes <= now);
            if is_due && planes.is_settled(&cluster.plane_id()) {
                if cluster.is(Activity::Deleting) {
                    return false;
                }
                cluster.end_change(clock);
            }
            true
        });
        self.provision();
    }

    /// Gives clusters their nodes as far as the quota goes. One that lacks some gets them once there is room.
    pub fn provision(&mut self) {
        let mut used: usize = self.clusters.values().map(|cluster| cluster.nodes.len()).sum();
        for cluster in
            self.clusters.values_mut().filter(|it| it.fault.is_none() && !it.is(Activity::Deleting))
        {
            let (has, wants) = (cluster.nodes.len(), rules::least_nodes(&cluster.settings) as usize);
            let was_over_quota = cluster.is_over_quota;
            cluster.is_over_quota = wants > has && used - has + wants > self.options.max_nodes as usize;
            if cluster.is_over_quota {
                continue;
            }
            if was_over_quota {
                cluster.reconcile(self.now, self.options.delays.reconcile);
            }
            if cluster.change.is_some() {
                cluster.nodes = cluster.ordered_nodes();
                used = used - has + wants;
            }
        }
        self.options.planes.want(self.clusters.values().filter_map(Cluster::plane).collect());
    }

    pub fn cluster(&mut self, name: &str) -> Result<&mut Cluster> {
        self.clusters.get_mut(name).ok_or_else(|| Refusal::not_found("cluster"))
    }

    pub fn show(&self, name: &str) -> Option<Value> {
        self.clusters.get(name).map(|cluster| cluster.to_json(self.now))
    }

    pub fn list(&self) -> Value {
        let fresh = self.clusters.keys().filter(|name| !self.stale.contains_key(*name));
        let stale = self.stale.values().filter_map(|(_, shown)| shown.clone());
        json!({"items": fresh.filter_map(|name| self.show(name)).chain(stale).collect::<Value>()})
    }

    pub fn put(&mut self, name: &str, order: &Value) -> Result<()> {
        let before = self.clusters.get(name);
        if before.is_some_and(|cluster| cluster.is(Activity::Deleting)) {
            return Err(Refusal::not_now("the cluster is being deleted"));
        }
        let settings = rules::accept(order, before.map(|cluster| &cluster.settings))?;
        let (fault, delays) = (self.next_fault.take(), self.options.delays);
        if let Some(cluster) = self.clusters.get_mut(name) {
            (cluster.settings, cluster.fault) = (settings, fault);
            cluster.reconcile(self.now, delays.reconcile);
            return Ok(());
        }
        self.made += 1;
        // Only this tells a cluster from an earlier one of its name, and no real one comes and goes in a second.
        self.last_creation = self.clock().max(self.last_creation + Duration::from_secs(1));
        let cluster = Cluster {
            serial: self.made,
            name: name.to_owned(),
            settings,
            created: self.last_creation,
            change: Some(Change { activity: Activity::Creating, began: self.now, takes: delays.create }),
            fault,
            ..Cluster::default()
        };
        self.clusters.insert(name.to_owned(), cluster);
        Ok(())
    }

    pub fn delete(&mut self, name: &str) -> Result<()> {
        let change =
            Change { activity: Activity::Deleting, began: self.now, takes: self.options.delays.delete };
        let cluster = self.cluster(name)?;
        if !cluster.is(Activity::Deleting) {
            (cluster.change, cluster.is_held) = (Some(change), false);
        }
        Ok(())
    }

    fn established(&mut self, name: &str) -> Result<&mut Cluster> {
        match self.cluster(name)? {
            cluster if cluster.is(Activity::Creating) => {
                Err(Refusal::not_now("the cluster is being created"))
            }
            cluster if cluster.is(Activity::Deleting) => {
                Err(Refusal::not_now("the cluster is being deleted"))
            }
            cluster => Ok(cluster),
        }
    }

    pub fn set_asleep(&mut self, name: &str, asleep: bool) -> Result<()> {
        let (began, delays) = (self.now, self.options.delays);
        let cluster = self.established(name)?;
        if cluster.should_sleep != asleep {
            let (activity, takes) = if asleep {
                (Activity::Hibernating, delays.hibernate)
            } else {
                (Activity::Waking, delays.wake)
            };
            (cluster.should_sleep, cluster.change) = (asleep, Some(Change { activity, began, takes }));
        }
        Ok(())
    }

    pub fn reconcile(&mut self, name: &str) -> Result<()> {
        let (now, takes) = (self.now, self.options.delays.reconcile);
        self.established(name)?.reconcile(now, takes);
        Ok(())
    }

    pub fn start_rotation(&mut self, name: &str) -> Result<()> {
        let clock = self.clock();
        let rotation = &mut self.established(name)?.rotation;
        if !matches!(rotation.phase, Phase::Never | Phase::Completed) {
            return Err(Refusal::not_now("a credentials rotation is under way"));
        }
        (rotation.phase, rotation.started) = (Phase::Preparing, Some(clock));
        self.reconcile(name)
    }

    pub fn complete_rotation(&mut self, name: &str) -> Result<()> {
        let rotation = &mut self.established(name)?.rotation;
        if rotation.phase != Phase::Prepared {
            return Err(Refusal::not_now("no credentials rotation is prepared"));
        }
        (rotation.phase, rotation.count) = (Phase::Completing, rotation.count + 1);
        self.reconcile(name)
    }

    pub fn kubeconfig(&mut self, name: &str, order: &Value) -> Result<Value> {
        shape::KUBECONFIG.check(order, "body")?;
        let seconds = order.get("expirationSeconds").map_or("3600", text).parse().unwrap_or(0);
        ensure((600..=15_552_000).contains(&seconds), "expirationSeconds", "must be from 600 to 15552000")?;
        let lifetime = Duration::from_secs(seconds).min(self.options.kubeconfig_cap.unwrap_or(Duration::MAX));
        let id = self.established(name)?.plane_id();
        let minted = self.options.planes.kubeconfig(&id, name, lifetime);
        let minted = minted.ok_or_else(|| Refusal::not_now("the cluster has no API server"))?;
        self.kubeconfigs_issued += 1;
        Ok(json!({"kubeconfig": minted.text, "expirationTimestamp": status::time(minted.expires)}))
    }
}
