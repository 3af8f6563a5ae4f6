//! What a test can see and arrange, beyond the chain's own controls.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::chain::{Contract, Twin};
use super::mesh::Site;
use super::rmb::{E2eKey, sha256};
use super::{Kyc, Machine, NodeCall, Simulator, Spoil};
use crate::{Exchange, Topology};

/// A live contract.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// `machine`, `network` or else `contract`, by the type in its `deployment_data`.
    pub kind: &'static str,
    pub id: u64,
    pub name: String,
    /// The texts in its `deployment_data`, and `node`.
    pub labels: BTreeMap<String, String>,
    /// A network reserves nothing.
    pub billed: bool,
    pub node_id: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Deployed {
    pub node_id: u32,
    pub contract_id: u64,
    /// As `zos.deployment.get` gives it, but with the workloads in the order sent.
    pub json: Value,
}

impl Resource {
    fn of(contract: &Contract) -> Self {
        let data: Map<String, Value> = serde_json::from_slice(&contract.data).unwrap_or_default();
        let texts = data.iter().filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())));
        let mut labels: BTreeMap<_, _> = texts.collect();
        labels.insert("node".to_owned(), contract.node.to_string());
        let kind = match labels.get("type").map(String::as_str) {
            Some("kubernetes" | "vm") => "machine",
            Some("network") => "network",
            _ => "contract",
        };
        let name = labels.get("name").cloned().unwrap_or_default();
        let billed = kind != "network" || contract.public_ips > 0;
        Self { kind, id: contract.id, name, labels, billed, node_id: contract.node }
    }
}

impl Simulator {
    /// Every live contract of the twin, whether or not a node has its deployment.
    pub fn resources(&self) -> Vec<Resource> {
        let grid = self.grid();
        grid.chain.contracts().iter().filter(|it| it.twin == grid.twin()).map(Resource::of).collect()
    }

    /// The oldest first.
    pub fn deployments(&self) -> Vec<Deployed> {
        let mut all = Vec::new();
        for host in self.grid().hosts.values() {
            all.extend(host.hosted.iter().map(|((_, contract_id), hosted)| Deployed {
                node_id: host.id,
                contract_id: *contract_id,
                json: json!(hosted.deployment),
            }));
        }
        all.sort_by_key(|deployed| deployed.contract_id);
        all
    }

    pub fn machines(&self) -> Vec<Machine> {
        self.grid().machines()
    }

    pub fn topology(&self) -> Topology {
        self.grid().topology()
    }

    /// Whether the peers connect every pair of the network's nodes. The error says where a packet is lost.
    pub fn check_network(&self, name: &str) -> Result<(), String> {
        self.grid().check_network(name, None)
    }

    /// The same, with the holder of this `wg-quick` file as one more member.
    pub fn check_wireguard_file(&self, name: &str, text: &str) -> Result<(), String> {
        self.grid().check_network(name, Some(Site::of_file(text)?))
    }

    /// Every frame between the relay and its clients, in both directions.
    pub fn envelopes(&self) -> Vec<Vec<u8>> {
        self.grid().relay.frames.clone()
    }

    pub fn calls(&self) -> Vec<NodeCall> {
        self.grid().calls.clone()
    }

    pub fn requests(&self) -> Vec<Exchange> {
        self.web.requests()
    }

    /// An offline node does nothing. Once back, it takes the requests that have not expired.
    pub fn set_online(&self, node_id: u32, online: bool) {
        let mut grid = self.grid();
        grid.host(node_id).online = online;
        grid.plans.outdated = true;
        let now = grid.now;
        grid.advance(now);
    }

    /// A silent node runs, and the grid proxy calls it up, but the relay does not reach it.
    pub fn set_silent(&self, node_id: u32, silent: bool) {
        let mut grid = self.grid();
        grid.host(node_id).silent = silent;
        grid.deliver_queued();
    }

    /// Fails the `nth` workload from now, counted from 1 over all nodes.
    pub fn fail_workload(&self, nth: usize, message: &str) {
        assert!(nth > 0, "workloads are counted from 1");
        self.grid().faults.workloads.add_nth(|_| true, nth - 1, message.to_owned());
    }

    /// Fails the next workload of that name.
    pub fn fail_workload_named(&self, name: &str, message: &str) {
        self.grid().faults.workloads.add(name, 1, message.to_owned());
    }

    /// Applies to the next reply to that command.
    pub fn spoil_reply(&self, command: &str, spoil: Spoil) {
        self.grid().faults.replies.add(command, 1, spoil);
    }

    pub fn set_kyc(&self, kyc: Kyc) {
        self.grid().kyc = kyc;
    }

    /// Another tool has published its own key on the twin.
    pub fn make_pk_stale(&self) {
        self.change_twin(|twin| twin.pk = Some(E2eKey::new(sha256(b"another tool")).public()));
    }

    /// The twin names another relay, so replies do not arrive.
    pub fn make_relay_stale(&self) {
        self.change_twin(|twin| twin.relay = Some("relay.elsewhere.invalid".to_owned()));
    }

    fn change_twin(&self, change: impl FnOnce(&mut Twin)) {
        let grid = self.grid();
        let mut twin = grid.chain.twin(grid.twin()).expect("the user's twin");
        change(&mut twin);
        grid.chain.put_twin(twin);
    }

    pub fn set_proxy_lag(&self, lag: Duration) {
        self.grid().options.delays.proxy_lag = lag;
    }

    /// Paths that start so, such as `/proxy`, get this status until it is `None` again.
    pub fn fail_http(&self, path_start: &str, status: Option<u16>) {
        let faults = &mut self.grid().faults.http;
        match status {
            Some(status) => faults.insert(path_start.to_owned(), status),
            None => faults.remove(path_start),
        };
    }

    /// Ends every connection to the relay and the chain.
    pub fn drop_connections(&self) {
        self.grid().relay.drop_sessions();
        self.cuts.send_replace(());
    }
}
