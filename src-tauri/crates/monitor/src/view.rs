//! All that is known about a cluster that answers, and the status that follows from it.

use std::sync::Arc;

use keelyard_model::quantity::Quantity;
use keelyard_model::{
    ClusterStatus, Error, ErrorCode, Figures, Health, NamespaceView, Node, NodeCounts, Resources, Result,
    Timestamp, Usage,
};

use crate::metrics::{Metrics, Used};
use crate::nodes::Nodes;
use crate::object::sum_known;
use crate::pods::{Load, Pods};
use crate::probe::Server;
use crate::storage::StorageClasses;
use crate::troubles::Trouble;
use crate::{health, troubles};

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub status: ClusterStatus,
    /// Sorted by name; `None` if they could not be read.
    pub nodes: Option<Arc<Vec<Node>>>,
    /// Gravest first.
    pub troubles: Arc<Vec<Trouble>>,
}

impl Snapshot {
    /// Of a cluster that gives no rows.
    pub fn silent(status: ClusterStatus) -> Self {
        Self { status, nodes: None, troubles: Arc::default() }
    }
}

/// Whether asking again would only start another sign-in.
pub fn awaits_sign_in(error: &Error) -> bool {
    matches!(error.code, ErrorCode::NeedsSignIn | ErrorCode::NeedsConsent)
}

/// Whether the failure lies with the credential, and so with every request.
pub fn needs_the_user(error: &Error) -> bool {
    awaits_sign_in(error) || error.code == ErrorCode::Unauthorized
}

#[derive(Default)]
pub enum Reading<T> {
    #[default]
    Pending,
    Known(T),
    Forbidden,
    /// The cluster does not serve this API.
    Absent,
    Failed(Error),
}

impl<T> Reading<T> {
    pub fn known(&self) -> Option<&T> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    fn failure(&self) -> Option<&Error> {
        if let Self::Failed(error) = self { Some(error) } else { None }
    }

    pub fn is_pending(&self) -> bool {
        matches!(self, Self::Pending)
    }

    pub fn is_forbidden(&self) -> bool {
        matches!(self, Self::Forbidden)
    }
}

impl<T> From<Result<T>> for Reading<T> {
    fn from(result: Result<T>) -> Self {
        match result {
            Ok(value) => Self::Known(value),
            Err(error) if error.code == ErrorCode::Forbidden => Self::Forbidden,
            Err(error) if error.code == ErrorCode::NotFound => Self::Absent,
            Err(error) => Self::Failed(error),
        }
    }
}

#[derive(Default)]
pub struct View {
    pub server: Server,
    pub nodes: Reading<Nodes>,
    pub pods: Reading<Pods>,
    pub storage_classes: Reading<StorageClasses>,
    pub node_metrics: Reading<Metrics>,
    /// The context's namespace, which is read only when `pods` is forbidden.
    pub namespace: String,
    pub namespace_pods: Reading<Pods>,
    pub namespace_metrics: Reading<Metrics>,
}

impl View {
    /// Whether any list but the metrics has yet to arrive.
    pub fn is_loading(&self) -> bool {
        let pods = if self.pods.is_forbidden() { &self.namespace_pods } else { &self.pods };
        self.nodes.is_pending() || pods.is_pending() || self.storage_classes.is_pending()
    }

    /// A list that could not be read, with its name in words. Metrics are optional and do not count.
    pub fn first_failure(&self) -> Option<(&'static str, &Error)> {
        let lists = [
            ("nodes", self.nodes.failure()),
            ("pods", self.pods.failure().or(self.namespace_pods.failure())),
            ("storage classes", self.storage_classes.failure()),
        ];
        lists.into_iter().find_map(|(what, failure)| Some((what, failure?)))
    }

    pub fn snapshot(&self, checked_at: Timestamp) -> Snapshot {
        let nodes = self.nodes.known().map(|nodes| self.loaded(nodes));
        let count = |counts: fn(&Node) -> bool| {
            u32::try_from(nodes.as_ref()?.iter().filter(|node| counts(node)).count()).ok()
        };
        let figures = Figures {
            version: self.server.version.clone(),
            nodes: NodeCounts {
                control_plane: count(|node| node.control_plane),
                workers: count(|node| !node.control_plane),
                ready: count(|node| node.ready),
            },
            storage_classes: self.storage_classes.known().map(|names| names.0.iter().cloned().collect()),
            resources: self.totals(nodes.as_deref()),
            not_allowed: self.not_allowed(),
            confined: self.confined(),
        };
        let (reason, action) = health::complaint(self).map(|found| (found.reason, found.action)).unzip();
        let health = if reason.is_some() { Health::Degraded } else { Health::Healthy };
        let status =
            ClusterStatus { health, reason, action, figures, checked_at, observed_at: Some(checked_at) };
        Snapshot { status, nodes: nodes.map(Arc::new), troubles: Arc::new(troubles::find(self, checked_at)) }
    }

    /// The nodes, with what is requested and used on each.
    fn loaded(&self, nodes: &Nodes) -> Vec<Node> {
        let rows = nodes.0.iter().map(|(name, row)| {
            let mut node = row.node.clone();
            if let Some(pods) = self.pods.known() {
                set_load(&mut node.resources, pods.on(name));
                node.resources.gpus.requested =
                    node.resources.gpus.requested.map(|devices| row.gpus.cards(devices));
            }
            if let Some(used) = self.node_metrics.known().and_then(|metrics| metrics.0.get(name)) {
                set_used(&mut node.resources, *used);
            }
            node
        });
        rows.collect()
    }

    fn totals(&self, nodes: Option<&[Node]>) -> Resources {
        let size = |of: fn(&Resources) -> Usage| {
            let usages = || nodes.map(|nodes| nodes.iter().map(|node| of(&node.resources)));
            Usage {
                capacity: usages().and_then(|all| sum_known(all.map(|usage| usage.capacity))),
                allocatable: usages().and_then(|all| sum_known(all.map(|usage| usage.allocatable))),
                ..Usage::default()
            }
        };
        let mut totals = Resources {
            cpu_millis: size(|node| node.cpu_millis),
            memory_bytes: size(|node| node.memory_bytes),
            pods: size(|node| node.pods),
            gpus: size(|node| node.gpus),
        };
        let rows = self.nodes.known().map(|nodes| &nodes.0);
        if let Some(pods) = self.pods.known() {
            set_load(&mut totals, pods.total());
            totals.gpus.requested = sum_known(pods.by_node().map(|(name, load)| {
                let devices = narrow(load.gpu_devices);
                Some(rows.and_then(|rows| rows.get(name)).map_or(devices, |row| row.gpus.cards(devices)))
            }));
        }
        if let Some(metrics) = self.node_metrics.known() {
            // A sample outlives its node until the next poll.
            let current =
                metrics.0.iter().filter(|(name, _)| rows.is_none_or(|rows| rows.contains_key(*name)));
            set_used(&mut totals, Used::sum(current.map(|(_, used)| *used)));
        }
        totals
    }

    fn not_allowed(&self) -> Vec<String> {
        let lists = [
            ("nodes", self.nodes.is_forbidden()),
            ("pods", self.pods.is_forbidden()),
            ("storageclasses", self.storage_classes.is_forbidden()),
            ("metrics", self.node_metrics.is_forbidden()),
        ];
        lists.into_iter().filter(|(_, forbidden)| *forbidden).map(|(name, _)| name.into()).collect()
    }

    fn confined(&self) -> Option<NamespaceView> {
        let mut resources = Resources::default();
        set_load(&mut resources, self.namespace_pods.known()?.total());
        if let Some(metrics) = self.namespace_metrics.known() {
            set_used(&mut resources, Used::sum(metrics.0.values().copied()));
        }
        Some(NamespaceView { namespace: self.namespace.clone(), resources })
    }
}

fn narrow(sum: i128) -> i64 {
    i64::try_from(sum).unwrap_or(i64::MAX)
}

fn set_load(resources: &mut Resources, load: Load) {
    resources.cpu_millis.requested = Some(narrow(load.cpu_millis));
    resources.memory_bytes.requested = Some(narrow(load.memory_bytes));
    resources.gpus.requested = Some(narrow(load.gpu_devices));
    resources.pods.requested = Some(narrow(load.pods));
    resources.pods.used = Some(narrow(load.running));
}

fn set_used(resources: &mut Resources, used: Used) {
    resources.cpu_millis.used = used.cpu.map(Quantity::milli);
    resources.memory_bytes.used = used.memory.map(Quantity::whole);
}
