//! What a test can see and do behind the client's back.

use std::time::Duration;

use serde_json::{Value, json};

use super::cluster::{Activity, Cluster, Phase};
use super::shape::FUTURE_FIELD;
use super::simulator::Simulator;
use crate::Resource;
use crate::kit::{items, labels};
use crate::stackit::{Identity, PROJECT_ID};

impl Simulator {
    pub fn identity(&self) -> Identity {
        self.timeless().identity.clone()
    }

    pub fn project_id(&self) -> &'static str {
        PROJECT_ID
    }

    /// The file for `keelyard account add NAME --provider stackit-ske -f FILE`.
    pub fn account_json(&self, endpoint: &str) -> String {
        self.identity().account_json(endpoint)
    }

    /// Clusters only: machines and disks come and go with them. The id, which the API does not show, differs
    /// between clusters that had the same name.
    pub fn resources(&self) -> Vec<Resource> {
        let project = &self.state().project;
        let describe = |cluster: &Cluster| Resource {
            kind: "cluster",
            id: cluster.plane_id(),
            name: cluster.name.clone(),
            labels: labels(&cluster.settings["labels"]),
            billed: true,
            json: project.show(&cluster.name).unwrap_or_default(),
        };
        project.clusters.values().map(describe).collect()
    }

    pub fn kubeconfigs_issued(&self) -> usize {
        self.state().project.kubeconfigs_issued
    }

    /// As a GET would show it.
    pub fn cluster(&self, name: &str) -> Option<Value> {
        self.state().project.show(name)
    }

    /// Acts as somebody in the portal: the service is enabled, and nothing is logged. `path` is like `clusters/shop`.
    pub fn call(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let project = &mut self.state().project;
        project.enabled_at = Some(Duration::ZERO);
        let path: Vec<_> = path.trim_start_matches('/').split('/').collect();
        let outcome = project.clusters_call(method, &path, &body, Duration::ZERO);
        outcome.unwrap_or_else(|refusal| (refusal.status, refusal.body()))
    }

    /// A valid order, with a pool `default` of two nodes, and settings that a careless update would lose.
    pub fn sample_cluster() -> Value {
        json!({
            "kubernetes": {"version": "1.33.5"},
            "labels": {"team": "platform"},
            "maintenance": {
                "autoUpdate": {"kubernetesVersion": false, "machineImageVersion": true},
                "timeWindow": {"start": "2000-01-01T03:00:00Z", "end": "2000-01-01T05:00:00Z"},
            },
            "nodepools": [{
                "name": "default", "availabilityZones": ["eu01-1"], "minimum": 2, "maximum": 3,
                "maxSurge": 1, "maxUnavailable": 0, "allowSystemComponents": true, "labels": {"tier": "web"},
                "machine": {"type": "g2i.2", "image": {"name": "flatcar", "version": "4230.2.4"}},
                "volume": {"size": 40, "type": "storage_premium_perf2"},
            }],
        })
    }

    /// The sample cluster, made elsewhere. It is healthy as soon as its API server is up.
    #[track_caller]
    pub fn seed_running(&self, name: &str) {
        self.seed_creating(name);
        self.finish_creating(name);
    }

    /// The sample cluster, made elsewhere. It stays `STATE_CREATING` until `finish_creating`.
    #[track_caller]
    pub fn seed_creating(&self, name: &str) {
        let project = &mut self.state().project;
        assert!(!project.clusters.contains_key(name), "there is a cluster named {name} already");
        super::rules::check_name(name, "name", 11).expect("a valid name");
        project.enabled_at = Some(Duration::ZERO);
        let for_the_client = project.next_fault.take();
        project.put(name, &Self::sample_cluster()).expect("the sample is valid");
        project.next_fault = for_the_client;
        project.cluster(name).expect("the new cluster").is_held = true;
    }

    #[track_caller]
    pub fn finish_creating(&self, name: &str) {
        self.alter(name, |cluster| {
            let change = cluster.change.as_mut().filter(|change| change.activity == Activity::Creating);
            change.expect("a cluster that is being created").takes = Duration::ZERO;
            cluster.is_held = false;
        });
    }

    /// Gives the cluster, its `kubernetes` and each pool a field that is in no specification.
    #[track_caller]
    pub fn add_unknown_fields(&self, name: &str) {
        self.alter(name, |cluster| {
            let settings = &mut cluster.settings;
            settings[FUTURE_FIELD] = future_value();
            settings["kubernetes"][FUTURE_FIELD] = future_value();
            let pools = settings["nodepools"].as_array_mut().into_iter().flatten();
            let mark = |pool: &mut Value| {
                pool[FUTURE_FIELD] = future_value();
                pool["name"].clone()
            };
            cluster.marked_pools = Some(pools.map(mark).collect());
        });
    }

    /// Whether every update since has sent those fields back, but for pools that it removed.
    #[track_caller]
    pub fn kept_unknown_fields(&self, name: &str) -> bool {
        self.alter(name, |cluster| {
            let marked = cluster.marked_pools.as_ref().expect("call add_unknown_fields first");
            let settings = &cluster.settings;
            let pools = items(&settings["nodepools"]).iter().filter(|pool| marked.contains(&pool["name"]));
            pools
                .chain([settings, &settings["kubernetes"]])
                .all(|object| object[FUTURE_FIELD] == future_value())
        })
    }

    /// Answers the `nth` such request from now (1 is the next) with an error, and does not carry it out.
    #[track_caller]
    pub fn fail_request(&self, method: &str, path_end: &str, nth: usize, status: u16) {
        assert!(nth > 0, "the next request is number 1");
        let (start, end) = (format!("{method} "), path_end.to_owned());
        let aims_at = move |call: &str| call.starts_with(&start) && call.ends_with(&end);
        self.state().faults.add_nth(aims_at, nth - 1, status);
    }

    /// The next create or update ends `STATE_UNHEALTHY` with this status error, until `heal` or another update.
    pub fn fail_next_change(&self, code: &str) {
        self.state().project.next_fault = Some(code.to_owned());
    }

    #[track_caller]
    pub fn heal(&self, name: &str) {
        let now = self.state().project.now;
        self.alter(name, |cluster| {
            cluster.fault = None;
            cluster.reconcile(now, Duration::ZERO);
        });
    }

    pub fn set_max_nodes(&self, nodes: u32) {
        self.state().project.options.max_nodes = nodes;
    }

    /// Both steps at once. Earlier kubeconfigs stop working, and the cluster reconciles until its API server is back.
    #[track_caller]
    pub fn rotate_credentials(&self, name: &str) {
        let (now, clock) = {
            let state = self.state();
            (state.project.now, state.project.clock())
        };
        self.alter(name, |cluster| {
            let rotation = &mut cluster.rotation;
            (rotation.phase, rotation.started, rotation.count) =
                (Phase::Completing, Some(clock), rotation.count + 1);
            cluster.reconcile(now, Duration::ZERO);
        });
    }

    #[track_caller]
    pub(super) fn alter<T>(&self, name: &str, change: impl FnOnce(&mut Cluster) -> T) -> T {
        let project = &mut self.state().project;
        let Ok(cluster) = project.cluster(name) else { panic!("there is no cluster named {name}") };
        let result = change(cluster);
        project.provision();
        result
    }
}

fn future_value() -> Value {
    json!({"mode": "strict", "weights": [1, 2]})
}
