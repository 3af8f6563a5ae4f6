//! The Kubernetes API with k3s's member controller, and the release mirror.

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use http::{Method, Request, StatusCode};
use keelyard_k3s::Web;
use keelyard_matrix::Effect;
use keelyard_model::{Error, ErrorCode, Result, Secret};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{MIRROR, Machine, STABLE_ADDRESS, State, World};

/// Small, so that every list of nodes has several pages.
const PAGE: usize = 3;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Etcd {
    pub ca: String,
    pub token: String,
    pub agent_token: String,
    pub members: BTreeSet<String>,
    /// By path. A pod's `budget` is one that forbids its eviction.
    pub objects: BTreeMap<String, Value>,
}

pub fn checksum(url: &str) -> String {
    hex::encode(Sha256::digest(url))
}

pub fn describe_node(node: &Value) -> String {
    let taints: Vec<_> =
        node["spec"]["taints"].as_array().into_iter().flatten().map(|taint| &taint["key"]).collect();
    let (metadata, cordoned, ready) =
        (&node["metadata"], &node["spec"]["unschedulable"], &node["status"]["conditions"]);
    format!("node {} {} {taints:?} cordoned {cordoned} {ready}", metadata["name"], metadata["labels"])
}

#[async_trait]
impl Web for World {
    async fn kubernetes(
        &self,
        kubeconfig: &Secret,
        request: Request<Vec<u8>>,
    ) -> Result<(StatusCode, Value)> {
        let cluster =
            serde_json::from_str::<Value>(kubeconfig.expose()).unwrap()["clusters"][0]["cluster"].take();
        let effect = if request.method() == Method::GET { Effect::Reads } else { Effect::Changes };
        self.call(effect, move |state, _| {
            let mut servers = state.servers_at(cluster["server"].as_str().unwrap()).into_iter();
            let index = servers.find(|index| cluster["certificate-authority-data"] == state.etcds[*index].ca);
            let silent = || Error::new(ErrorCode::Unavailable, "The connection was refused.", "Wait.");
            Ok(state.serve(index.ok_or_else(silent)?, &request))
        })
        .await
    }

    async fn fetch(&self, url: &str) -> Result<Option<String>> {
        let mut state = self.state();
        state.fetches += 1;
        let path = url.strip_prefix(MIRROR).unwrap_or_else(|| panic!("{url} is not at the mirror"));
        if state.channels.is_empty() {
            return Err(Error::new(ErrorCode::Unavailable, "The mirror is down.", "Wait."));
        }
        if path == "/v1-release/channels" {
            let channels = state.channels.iter().map(|(id, latest)| json!({"id": id, "latest": latest}));
            return Ok(Some(
                json!({"data": Vec::from_iter(channels.chain([json!({"id": "v1.99"})]))}).to_string(),
            ));
        }
        let (folder, list) = url.rsplit_once('/').unwrap();
        let program = if list == "sha256sum-amd64.txt" { "k3s" } else { "k3s-arm64" };
        let line = |file: &str| format!("{}  {file}\n", checksum(&format!("{folder}/{file}")));
        Ok((!folder.contains(".99")).then(|| line("k3s-airgap-images.tar") + &line(program)))
    }
}

impl State {
    /// The etcd clusters, with quorum, of the servers that the address leads to and that are certified for it.
    pub fn servers_at(&self, url: &str) -> Vec<usize> {
        let host = url.strip_prefix("https://").and_then(|url| url.strip_suffix(":6443")).unwrap_or_default();
        let is_there = |(address, machine): &(&String, &Machine)| {
            let is_certified =
                machine.config["tls-san"].as_array().is_some_and(|names| names.contains(&json!(host)));
            is_certified && (host == STABLE_ADDRESS || host == *address)
        };
        let serving = |(_, machine): (_, &Machine)| machine.etcd.filter(|index| machine.serves(*index));
        self.machines
            .iter()
            .filter(is_there)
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
        self.machines.values().any(|machine| machine.serves(index) && machine.node() == node)
    }

    fn object(&self, index: usize, path: &str) -> Option<Value> {
        let mut object = self.etcds[index].objects.get(path)?.clone();
        if let Some(node) = path.strip_prefix("/api/v1/nodes/") {
            let status = if self.is_up(index, node) { "True" } else { "Unknown" };
            object["status"]["conditions"] = json!([{"type": "Ready", "status": status}]);
        }
        Some(object)
    }

    fn serve(&mut self, index: usize, request: &Request<Vec<u8>>) -> (StatusCode, Value) {
        let (full_path, body) =
            (request.uri().path(), serde_json::from_slice(request.body()).unwrap_or(Value::Null));
        if let Some(query) = request.uri().query() {
            return (StatusCode::OK, self.list(index, full_path, query));
        }
        if let Some((_, node)) = full_path.split_once("/kube-node-lease/leases/") {
            let is_heard = self.is_up(index, node)
                && !self.machines.values().any(|machine| machine.is_mute && machine.node() == node);
            let renewed = if is_heard { self.next_serial() } else { 0 };
            return (StatusCode::OK, json!({"spec": {"renewTime": renewed.to_string()}}));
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
        let objects = &mut self.etcds[index].objects;
        match (request.method().as_str(), object["budget"].as_str()) {
            ("GET", _) => {}
            ("POST", Some(budget)) => {
                let message =
                    format!("The disruption budget {budget} needs 1 healthy pods and has 1 currently");
                let causes = json!([{"reason": "DisruptionBudget", "message": message}]);
                return (StatusCode::TOO_MANY_REQUESTS, json!({"details": {"causes": causes}}));
            }
            ("POST" | "DELETE", _) => drop(objects.remove(path)),
            _ => {
                merge(&mut object, &body);
                objects.insert(path.into(), object.clone());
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

fn merge(object: &mut Value, patch: &Value) {
    let Some(fields) = patch.as_object() else { return *object = patch.clone() };
    for (key, value) in fields {
        match object.as_object_mut() {
            Some(object) if value.is_null() => drop(object.shift_remove(key)),
            _ => merge(&mut object[key], value),
        }
    }
}
