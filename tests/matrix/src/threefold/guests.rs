//! Stands in for sshd and k3s on the machines that the nodes have started.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use http::{Method, Request, StatusCode};
use keelyard_clouds::threefold::{Machine, Simulator};
use keelyard_k3s::{Shell, Web};
use keelyard_model::{Error, ErrorCode, Result, Secret, TerminalSize};
use keelyard_operations::Terminal;
use keelyard_ssh::{Hop, HostKey, Output, Route};
use keelyard_threefold::HostKeys;
use serde_json::{Value, json};

use crate::faults::refuse;
use crate::machines::{Keys, aim_of, patch};
use crate::{Effect, Faults};

#[derive(Clone)]
pub struct Guests {
    simulator: Simulator,
    faults: Faults,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// By the master's id and their own name.
    nodes: BTreeMap<(u64, String), Value>,
    /// A kubelet registers once, so a deleted Node stays away.
    joined: BTreeSet<u64>,
    requests: Vec<String>,
    is_cut_off: bool,
    host_key_changes: usize,
}

impl Guests {
    pub(super) fn new(simulator: Simulator, faults: Faults) -> Self {
        Self { simulator, faults, state: Arc::default() }
    }

    /// The Kubernetes Nodes of every master that still exists.
    pub fn nodes(&self) -> Vec<String> {
        self.catch_up();
        self.state().nodes.keys().map(|(_, name)| name.clone()).collect()
    }

    /// Each as `PATCH /api/v1/nodes/name`.
    pub fn requests(&self) -> Vec<String> {
        self.state().requests.clone()
    }

    pub fn set_reachable(&self, is_reachable: bool) {
        self.state().is_cut_off = !is_reachable;
    }

    pub fn replace_host_keys(&self) {
        self.state().host_key_changes += 1;
    }

    pub(super) fn describe(&self) -> Vec<String> {
        self.catch_up();
        let describe =
            |node: &Value| format!("Node {} {} {}", node["metadata"]["name"], node["spec"], node["status"]);
        self.state().nodes.values().map(describe).collect()
    }

    pub(super) fn catch_up(&self) {
        let (machines, state) = (self.simulator.machines(), &mut *self.state());
        state.nodes.retain(|(master, _), _| machines.iter().any(|it| it.id == *master));
        let running = || machines.iter().filter(|it| it.state == "ok");
        for master in running().filter(|it| is_master(it) && !it.seeded) {
            let members: Vec<_> = running().filter(|it| it.id == master.id || joins(it, master)).collect();
            for member in members.iter().filter(|it| state.joined.insert(it.id)) {
                let name = &member.env["K3S_NODE_NAME"];
                let node = json!({"metadata": {"name": name, "resourceVersion": "1"}, "spec": {}});
                state.nodes.entry((master.id, name.clone())).or_insert(node);
            }
            for ((_, name), node) in state.nodes.iter_mut().filter(|((id, _), _)| *id == master.id) {
                let is_up = members.iter().any(|it| it.env["K3S_NODE_NAME"] == *name);
                let status = if is_up { "True" } else { "Unknown" };
                node["status"] = json!({"conditions": [{"type": "Ready", "status": status}]});
            }
        }
    }

    fn reach(&self, host: &str) -> Result<Machine> {
        let deployments = self.simulator.deployments();
        let is_reported = |machine: &Machine| {
            let deployed = deployments.iter().filter(|it| it.contract_id == machine.contract_id);
            let workloads = deployed.flat_map(|it| it.json["workloads"].as_array().unwrap());
            let results =
                workloads.filter_map(|it| it["result"]["data"].as_object()).flat_map(|it| it.values());
            results.filter_map(Value::as_str).any(|address| address.split('/').next() == Some(host))
        };
        let found = self.simulator.machines().into_iter().find(|it| it.state == "ok" && is_reported(it));
        let found = found.filter(|_| !self.state().is_cut_off);
        found.map_or_else(|| refuse(ErrorCode::Unavailable, &format!("{host} does not answer")), Ok)
    }

    fn keys(&self, machine: &Machine) -> Keys {
        let host = Keys::invent(machine.id as usize * 1000 + self.state().host_key_changes);
        let lines = machine.env["SSH_KEY"].split(['\n', ',']).filter(|line| line.starts_with("ssh-"));
        Keys { host, staged: None, authorized: lines.map(str::to_owned).collect() }
    }

    fn serve(&self, master: u64, request: &Request<Vec<u8>>) -> (StatusCode, Value) {
        self.catch_up();
        let (state, path) = (&mut *self.state(), request.uri().path());
        state.requests.push(format!("{} {path}", request.method()));
        if request.uri().query().is_some() {
            let listed = state.nodes.iter().filter(|((id, _), _)| *id == master && path == "/api/v1/nodes");
            return (StatusCode::OK, json!({"metadata": {}, "items": Vec::from_iter(listed.map(|it| it.1))}));
        }
        let key = (master, path.trim_start_matches("/api/v1/nodes/").to_owned());
        let node = match *request.method() {
            Method::DELETE => state.nodes.remove(&key),
            Method::PATCH => state.nodes.get_mut(&key).map(|node| {
                patch(node, &serde_json::from_slice(request.body()).unwrap());
                node.clone()
            }),
            _ => state.nodes.get(&key).cloned(),
        };
        node.map_or((StatusCode::NOT_FOUND, Value::Null), |node| (StatusCode::OK, node))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

fn is_master(machine: &Machine) -> bool {
    machine.env.get("K3S_URL").is_some_and(String::is_empty)
}

fn joins(worker: &Machine, master: &Machine) -> bool {
    worker.network == master.network
        && worker.env.get("K3S_URL") == Some(&format!("https://{}:6443", master.private_ip))
        && worker.env.get("K3S_TOKEN") == master.env.get("K3S_TOKEN")
}

fn authority(master: &Machine) -> String {
    format!("ca-{}", master.id)
}

#[async_trait]
impl HostKeys for Guests {
    async fn learn(&self, _jumps: &[Hop], host: &str, _port: u16) -> Result<HostKey> {
        let (guests, host) = (self.clone(), host.to_owned());
        self.faults
            .call(Effect::Reads, move |_| HostKey::parse(&guests.keys(&guests.reach(&host)?).host))
            .await
    }
}

#[async_trait]
impl Shell for Guests {
    async fn run(&self, route: &Route, script: &str, _: &[u8], _: Duration, _: usize) -> Result<Output> {
        assert!(script.contains("cat /etc/rancher/k3s/k3s.yaml"), "these machines cannot run {script}");
        let (guests, hop) = (self.clone(), route.target.clone());
        let read = move |_| {
            let machine = guests.reach(&hop.host)?;
            guests.keys(&machine).admit(&hop)?;
            if !is_master(&machine) {
                return Ok(Output {
                    code: 1,
                    stdout: Vec::new(),
                    stderr: "No such file or directory".into(),
                });
            }
            let cluster = json!({"server": "https://127.0.0.1:6443", "certificate-authority-data": authority(&machine)});
            let user = json!({"client-certificate-data": "certificate", "client-key-data": "admin-key"});
            let file = json!({"clusters": [{"cluster": cluster}], "users": [{"user": user}]});
            Ok(Output { code: 0, stdout: file.to_string().into(), stderr: String::new() })
        };
        self.faults.call(Effect::Reads, read).await
    }

    async fn terminal(&self, _: &Route, _: TerminalSize) -> Result<Terminal> {
        Err(Error::internal("these machines have no terminal"))
    }
}

#[async_trait]
impl Web for Guests {
    async fn kubernetes(
        &self,
        kubeconfig: &Secret,
        request: Request<Vec<u8>>,
    ) -> Result<(StatusCode, Value)> {
        let (cluster, effect) = aim_of(kubeconfig, &request);
        let guests = self.clone();
        let serve = move |_| {
            let server = url::Url::parse(cluster["server"].as_str().unwrap()).unwrap();
            let master = guests.reach(server.host_str().unwrap().trim_matches(['[', ']']))?;
            if cluster["certificate-authority-data"] != authority(&master) {
                return refuse(ErrorCode::Untrusted, "another cluster's certificate");
            }
            Ok(guests.serve(master.id, &request))
        };
        self.faults.call(effect, serve).await
    }

    async fn fetch(&self, url: &str) -> Result<Option<String>> {
        Err(Error::internal(format!("nothing serves {url}")))
    }
}
