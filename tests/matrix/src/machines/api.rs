//! The Kubernetes API with k3s's member controller.

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use http::{Method, Request, StatusCode};
use keelyard_k3s::Web;
use keelyard_model::{Error, ErrorCode, Result, Secret};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{Machine, Machines, State, objects};
use crate::Effect;

/// Small, so that every list of nodes has several pages.
const PAGE: usize = 3;
/// In the names of the add-ons that take Nodes on.
const CONTROLLERS: [&str; 2] = ["cloud-controller", "harvester-cloud-provider"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Etcd {
    pub ca: String,
    pub token: String,
    pub agent_token: String,
    pub members: BTreeSet<String>,
    /// By path. A pod's `budget` is one that forbids its eviction.
    pub objects: BTreeMap<String, Value>,
}

pub fn describe_node(node: &Value) -> String {
    let taints: Vec<_> =
        node["spec"]["taints"].as_array().into_iter().flatten().map(|taint| &taint["key"]).collect();
    let (metadata, cordoned, ready) =
        (&node["metadata"], &node["spec"]["unschedulable"], &node["status"]["conditions"]);
    format!("node {} {} {taints:?} cordoned {cordoned} {ready}", metadata["name"], metadata["labels"])
}

/// The kubeconfig's entry for its cluster, and what the request does there.
pub fn aim_of(kubeconfig: &Secret, request: &Request<Vec<u8>>) -> (Value, Effect) {
    let mut kubeconfig: Value = serde_json::from_str(kubeconfig.expose()).unwrap();
    let effect = if request.method() == Method::GET { Effect::Reads } else { Effect::Changes };
    (kubeconfig["clusters"][0]["cluster"].take(), effect)
}

#[async_trait]
impl Web for Machines {
    async fn kubernetes(
        &self,
        kubeconfig: &Secret,
        request: Request<Vec<u8>>,
    ) -> Result<(StatusCode, Value)> {
        let (cluster, effect) = aim_of(kubeconfig, &request);
        self.spend(|delays| delays.request).await;
        self.call(effect, move |state| {
            let mut servers = state.servers_at(None, cluster["server"].as_str().unwrap()).into_iter();
            let index = servers.find(|index| cluster["certificate-authority-data"] == state.etcds[*index].ca);
            let silent = || Error::new(ErrorCode::Unavailable, "The connection was refused.", "Wait.");
            Ok(state.serve(index.ok_or_else(silent)?, &request))
        })
        .await
    }

    async fn fetch(&self, url: &str) -> Result<Option<String>> {
        self.state().fetch(url)
    }
}

impl State {
    /// The etcd clusters, with quorum, of the servers that the address leads to and that are certified for it.
    pub fn servers_at(&self, from: Option<&str>, url: &str) -> Vec<usize> {
        let host = url.strip_prefix("https://").and_then(|url| url.strip_suffix(":6443")).unwrap_or_default();
        let is_certified = |machine: &&Machine| {
            machine.config["tls-san"].as_array().is_some_and(|names| names.contains(&json!(host)))
        };
        let serving = |machine: &Machine| machine.etcd.filter(|index| machine.serves(*index));
        self.leads_to(from, host, 6443)
            .iter()
            .filter_map(|key| self.machines.get(key))
            .filter(is_certified)
            .filter_map(serving)
            .filter(|index| self.has_quorum(*index))
            .collect()
    }

    pub fn healthy_members(&self, index: usize) -> usize {
        self.etcds[index].members.iter().filter(|member| self.is_up(index, member)).count()
    }

    pub fn has_quorum(&self, index: usize) -> bool {
        self.healthy_members(index) > self.etcds[index].members.len() / 2
    }

    pub fn nodes(&self, index: usize) -> Vec<Value> {
        let paths = self.etcds[index].objects.keys().filter(|path| path.starts_with("/api/v1/nodes/"));
        paths.filter_map(|path| self.object(index, path)).collect()
    }

    fn is_up(&self, index: usize, node: &str) -> bool {
        self.kubelet(index, node).is_some()
    }

    fn kubelet(&self, index: usize, node: &str) -> Option<&Machine> {
        self.machines.values().find(|machine| machine.serves(index) && machine.node() == node)
    }

    fn heartbeat(&mut self, index: usize, node: &str) -> u128 {
        let period = self.delays.heartbeat.as_millis();
        match self.kubelet(index, node).filter(|machine| !machine.is_mute).map(|machine| machine.active_at) {
            None => 0,
            Some(Some(since)) if period > 0 => 1 + since.elapsed().as_millis() / period,
            Some(_) => self.next_serial() as u128,
        }
    }

    fn object(&self, index: usize, path: &str) -> Option<Value> {
        let mut object = self.etcds[index].objects.get(path)?.clone();
        if let Some(node) = path.strip_prefix("/api/v1/nodes/") {
            let status = match self.kubelet(index, node).map(|machine| machine.active_at) {
                None => "Unknown",
                Some(Some(since)) if Instant::now() < since + self.delays.join => "False",
                Some(_) => "True",
            };
            object["status"]["conditions"] = json!([{"type": "Ready", "status": status}]);
            if self
                .kubelet(index, node)
                .is_some_and(|machine| machine.config["kubelet-arg"].to_string().contains("external"))
            {
                let is_controller = |path: &String| CONTROLLERS.iter().any(|name| path.contains(name));
                let is_taken_on = !self.charts_fail && self.etcds[index].add_ons().any(is_controller);
                objects::set_uninitialized(&mut object, !is_taken_on);
            }
        }
        Some(object)
    }

    fn serve(&mut self, index: usize, request: &Request<Vec<u8>>) -> (StatusCode, Value) {
        let (full_path, body) =
            (request.uri().path(), serde_json::from_slice(request.body()).unwrap_or(Value::Null));
        if let Some(query) = request.uri().query().filter(|_| request.method() == Method::GET) {
            return (StatusCode::OK, self.list(index, full_path, query));
        }
        if let Some((_, node)) = full_path.split_once("/kube-node-lease/leases/") {
            return (StatusCode::OK, json!({"spec": {"renewTime": self.heartbeat(index, node).to_string()}}));
        }
        if request.method() == Method::POST && !full_path.ends_with("/eviction") {
            return self.etcds[index].create(full_path, body);
        }
        let path = full_path.trim_end_matches("/eviction");
        let Some(mut object) = self.object(index, path) else { return (StatusCode::NOT_FOUND, Value::Null) };
        let node = path.strip_prefix("/api/v1/nodes/").unwrap_or_default();
        let expels = *request.method() == Method::DELETE
            || body["metadata"]["annotations"]["etcd.k3s.cattle.io/remove"] == "true";
        if expels && self.etcds[index].members.remove(node) {
            assert!(self.has_quorum(index), "removing {node} lost the quorum");
            for machine in
                self.machines.values_mut().filter(|machine| machine.serves(index) && machine.node() == node)
            {
                assert_eq!(machine.program, None, "{node} would restart, and join again or found a cluster");
                machine.running = None;
            }
            object["metadata"]["annotations"]["etcd.k3s.cattle.io/removed-node-name"] = json!(node);
        }
        let stored = &mut self.etcds[index].objects;
        match (request.method().as_str(), object["budget"].as_str()) {
            ("GET", _) => {}
            ("POST", Some(budget)) => {
                let message =
                    format!("The disruption budget {budget} needs 1 healthy pods and has 1 currently");
                let causes = json!([{"reason": "DisruptionBudget", "message": message}]);
                return (StatusCode::TOO_MANY_REQUESTS, json!({"details": {"causes": causes}}));
            }
            ("POST" | "DELETE", _) => drop(stored.remove(path)),
            _ => {
                objects::patch(&mut object, &body);
                stored.insert(path.into(), object.clone());
            }
        }
        (StatusCode::OK, object)
    }

    fn list(&self, index: usize, path: &str, query: &str) -> Value {
        let parameters: BTreeMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).collect();
        let node =
            parameters.get("fieldSelector").and_then(|selector| selector.strip_prefix("spec.nodeName="));
        let folder = format!("/{}/", path.rsplit('/').next().unwrap());
        let is_later = |path: &str| parameters.get("continue").is_none_or(|last| path > &**last);
        let listed = self.etcds[index].objects.iter().filter(|(path, object)| {
            path.contains(&folder)
                && is_later(path)
                && node.is_none_or(|node| object["spec"]["nodeName"] == node)
        });
        let paths: Vec<_> = listed.map(|(path, _)| path).take(PAGE).collect();
        let items: Vec<_> = paths.iter().filter_map(|path| self.object(index, path)).collect();
        json!({"metadata": {"continue": paths.get(PAGE - 1)}, "items": items})
    }
}
