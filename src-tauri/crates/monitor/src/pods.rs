//! The unfinished pods: a running total for each node, and those that may be in trouble.

use std::collections::HashMap;
use std::sync::Arc;

use keelyard_model::Result;

use crate::feed::Store;
use crate::namespace;
use crate::requests::Pod;
use crate::suspects::Suspects;

const UNFINISHED: &str = "fieldSelector=status.phase%21%3DSucceeded%2Cstatus.phase%21%3DFailed";

pub fn cluster_path() -> String {
    format!("/api/v1/pods?{UNFINISHED}")
}

pub fn namespace_path(name: &str) -> Result<String> {
    Ok(format!("/api/v1/{}/pods?{UNFINISHED}", namespace::segment(name)?))
}

/// What some pods ask for. The sums are wide, so that taking a pod away undoes adding it exactly.
#[derive(Clone, Copy, Default)]
pub struct Load {
    pub cpu_millis: i128,
    pub memory_bytes: i128,
    pub gpu_devices: i128,
    pub pods: i128,
    pub running: i128,
}

impl Load {
    fn shift(&mut self, row: &Row, sign: i128) {
        self.cpu_millis += sign * i128::from(row.cpu_millis);
        self.memory_bytes += sign * i128::from(row.memory_bytes);
        self.gpu_devices += sign * i128::from(row.gpu_devices);
        self.pods += sign;
        self.running += sign * i128::from(row.running);
    }
}

#[derive(PartialEq)]
struct Row {
    node: Arc<str>,
    cpu_millis: i64,
    memory_bytes: i64,
    gpu_devices: i64,
    running: bool,
}

#[derive(Default)]
pub struct Pods {
    rows: HashMap<Box<str>, Row>,
    by_node: HashMap<Arc<str>, Load>,
    total: Load,
    pub suspects: Suspects,
}

impl Pods {
    pub fn total(&self) -> Load {
        self.total
    }

    pub fn on(&self, node: &str) -> Load {
        self.by_node.get(node).copied().unwrap_or_default()
    }

    pub fn by_node(&self) -> impl Iterator<Item = (&str, Load)> {
        self.by_node.iter().map(|(node, load)| (&**node, *load))
    }

    fn shift(&mut self, row: &Row, sign: i128) {
        self.total.shift(row, sign);
        let load = self.by_node.entry(row.node.clone()).or_default();
        load.shift(row, sign);
        if load.pods == 0 {
            self.by_node.remove(&row.node);
        }
    }

    fn unplace(&mut self, key: &str) -> bool {
        self.rows.remove(key).inspect(|old| self.shift(old, -1)).is_some()
    }
}

fn key(pod: &Pod) -> Box<str> {
    format!("{}/{}", pod.metadata.namespace, pod.metadata.name).into()
}

impl Store for Pods {
    type Object = Pod;

    fn put(&mut self, pod: Pod) -> bool {
        let node = pod.spec.node_name.as_str();
        // Proxies that stand in for an API server do not all honour field selectors.
        if matches!(pod.status.phase.as_str(), "Succeeded" | "Failed") {
            return self.remove(pod);
        }
        let key = key(&pod);
        let is_news = self.suspects.put(&key, &pod);
        if node.is_empty() {
            return self.unplace(&key) || is_news;
        }
        let row = Row {
            node: self.by_node.get_key_value(node).map_or_else(|| node.into(), |(name, _)| name.clone()),
            cpu_millis: pod.request("cpu").milli(),
            memory_bytes: pod.request("memory").whole(),
            gpu_devices: pod.gpu_request(),
            running: pod.status.phase == "Running",
        };
        if self.rows.get(&key) == Some(&row) {
            return is_news;
        }
        self.shift(&row, 1);
        if let Some(old) = self.rows.insert(key, row) {
            self.shift(&old, -1);
        }
        true
    }

    fn remove(&mut self, pod: Pod) -> bool {
        let key = key(&pod);
        self.suspects.remove(&key) | self.unplace(&key)
    }
}
