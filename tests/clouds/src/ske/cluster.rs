//! One cluster, and the change that it is going through.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use super::catalogue::MACHINE_TYPES;
use super::rules::{kubelet_version, number};
use crate::kit::{items, text};
use crate::{NodePlan, PlanePlan};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Activity {
    Creating,
    Reconciling,
    Hibernating,
    Waking,
    Deleting,
}

#[derive(Clone, Copy)]
pub(super) struct Change {
    pub activity: Activity,
    pub began: Duration,
    pub takes: Duration,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Phase {
    #[default]
    Never,
    Preparing,
    Prepared,
    Completing,
    Completed,
}

#[derive(Default)]
pub(super) struct Rotation {
    pub phase: Phase,
    pub started: Option<Timestamp>,
    pub completed: Option<Timestamp>,
    pub count: u32,
}

#[derive(Default)]
pub(super) struct Cluster {
    /// Not part of the API, which knows only the name.
    pub serial: u32,
    pub name: String,
    /// The last order, with defaults.
    pub settings: Value,
    pub created: Timestamp,
    pub change: Option<Change>,
    /// Its creation makes no progress.
    pub is_held: bool,
    pub should_sleep: bool,
    pub is_hibernated: bool,
    /// The status error that a test asked for.
    pub fault: Option<String>,
    pub is_over_quota: bool,
    /// They lag behind `settings` while there is trouble.
    pub nodes: Vec<NodePlan>,
    pub rotation: Rotation,
    /// The pools that were given a field which no client knows, if the cluster was.
    pub marked_pools: Option<Vec<Value>>,
}

impl Cluster {
    pub fn plane_id(&self) -> String {
        format!("ske-{}", self.serial)
    }

    pub fn is(&self, activity: Activity) -> bool {
        self.change.is_some_and(|change| change.activity == activity)
    }

    pub fn trouble(&self) -> Option<&str> {
        self.fault.as_deref().or(self.is_over_quota.then_some("SKE_QUOTA_EXCEEDED"))
    }

    /// Any other change under way takes the new settings along, and lasts long enough for them.
    pub fn reconcile(&mut self, now: Duration, takes: Duration) {
        match &mut self.change {
            Some(change) => change.takes = change.takes.max(now.saturating_sub(change.began) + takes),
            None => self.change = Some(Change { activity: Activity::Reconciling, began: now, takes }),
        }
    }

    pub fn end_change(&mut self, clock: Timestamp) {
        self.change = None;
        self.is_hibernated = self.should_sleep;
        match self.rotation.phase {
            Phase::Preparing => self.rotation.phase = Phase::Prepared,
            Phase::Completing => {
                (self.rotation.phase, self.rotation.completed) = (Phase::Completed, Some(clock))
            }
            _ => {}
        }
    }

    pub fn plane(&self) -> Option<PlanePlan> {
        (!self.is_held && !self.is(Activity::Deleting)).then(|| PlanePlan {
            id: self.plane_id(),
            asleep: self.should_sleep,
            nodes: self.nodes.clone(),
            rotations: self.rotation.count,
        })
    }

    /// Each pool at its minimum: nothing here makes the autoscaler add more.
    pub fn ordered_nodes(&self) -> Vec<NodePlan> {
        let pools = items(&self.settings["nodepools"]).iter();
        pools
            .flat_map(|pool| (0..number(&pool["minimum"]) as usize).map(move |index| self.node(pool, index)))
            .collect()
    }

    fn node(&self, pool: &Value, index: usize) -> NodePlan {
        let (name, kind, zones) =
            (text(&pool["name"]), text(&pool["machine"]["type"]), items(&pool["availabilityZones"]));
        let (_, cores, memory_gib, _) =
            *MACHINE_TYPES.iter().find(|it| it.0 == kind).expect("a checked type");
        let own =
            pool["labels"].as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), text(value)));
        let set = [
            ("worker.gardener.cloud/pool", name),
            ("node.kubernetes.io/instance-type", kind),
            ("topology.kubernetes.io/zone", text(&zones[index % zones.len()])),
        ];
        NodePlan {
            name: format!("shoot--sim--{}-{name}-z{}-{}", self.name, index % zones.len() + 1, index + 1),
            cores,
            memory_gib,
            version: format!("v{}", text(kubelet_version(&self.settings, pool))),
            labels: own
                .chain(set)
                .map(|(key, value)| (key.to_owned(), value.to_owned()))
                .collect::<BTreeMap<_, _>>(),
        }
    }
}
