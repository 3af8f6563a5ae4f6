//! The simulator as a client meets it.

use std::sync::MutexGuard;
use std::time::Duration;

use http::{Request, Response};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::catalogue::{self, MNEMONIC, RELAY_HOST, SEED_HEX};
use super::chain::{Chain, KeyType, RpcError};
use super::faults::Faults;
use super::grid::Grid;
use super::options::Options;
use crate::kit::{self, Api, Arrival, Exchange};

/// One grid. Clones share it. Time is tokio's and is read at each call, so paused time works.
#[derive(Clone)]
pub struct Simulator {
    chain: Chain,
    pub(super) web: kit::Simulator<Grid>,
    /// Tells the chain's sockets to hang up.
    pub(super) cuts: watch::Sender<()>,
}

impl Simulator {
    pub fn new(options: Options) -> Self {
        let chain = Chain::new(options.chain.clone());
        let grid = Grid::new(options, chain.clone());
        Self { chain, web: kit::Simulator::around(grid), cuts: watch::Sender::new(()) }
    }

    /// The state, brought up to the present.
    pub(super) fn grid(&self) -> MutexGuard<'_, Grid> {
        self.web.state()
    }

    pub fn chain(&self) -> &Chain {
        drop(self.grid());
        &self.chain
    }

    pub fn rpc(&self, method: &str, params: &Value) -> Result<Value, RpcError> {
        self.chain().call(method, params)
    }

    /// Answers `/proxy`, `/kyc` and `/hub`.
    pub fn handle(&self, request: Request<Vec<u8>>) -> Response<Vec<u8>> {
        self.web.handle(request)
    }

    pub fn seed_hex(&self) -> &'static str {
        SEED_HEX
    }

    /// The twin of `account_json`.
    pub fn twin_id(&self) -> u32 {
        self.grid().twin()
    }

    /// Both of the mnemonic's accounts have a twin that is funded and verified.
    pub fn twin_of(&self, key_type: KeyType) -> u32 {
        catalogue::user_twin(key_type)
    }

    pub fn node_twin(&self, node_id: u32) -> u32 {
        self.grid().host(node_id).twin
    }

    /// For use in the process: nothing listens at its URLs. `ServedGrid` has its own.
    pub fn account_json(&self) -> String {
        let socket = format!("ws://{RELAY_HOST}:1");
        self.account_at(&format!("{socket}/ws"), &socket, &format!("http://{RELAY_HOST}:1"))
    }

    pub(super) fn account_at(&self, chain: &str, relay: &str, web: &str) -> String {
        let account = json!({
            "mnemonic": MNEMONIC,
            "keyType": key_type_name(self.grid().options.key_type),
            "network": "custom",
            "chain": chain,
            "relay": relay,
            "proxy": format!("{web}/proxy"),
            "kyc": format!("{web}/kyc"),
            "hub": format!("{web}/hub"),
        });
        account.to_string()
    }

    pub fn cluster_yaml(&self) -> String {
        "name: demo
provider: threefold
account: test
settings: {}
pools:
  - {name: master, role: control-plane, count: 1, settings: {cores: 2, memoryGib: 4, diskGib: 20, publicIpv4: true}}
  - {name: workers, role: worker, count: 2, settings: {cores: 2, memoryGib: 4, diskGib: 20}}
"
        .to_owned()
    }
}

pub(super) fn key_type_name(key_type: KeyType) -> &'static str {
    match key_type {
        KeyType::Sr25519 => "sr25519",
        KeyType::Ed25519 => "ed25519",
    }
}

impl Api for Grid {
    type Entry = Exchange;

    fn catch_up(&mut self, now: Duration) {
        self.advance(now);
    }

    fn respond(&mut self, arrival: &Arrival) -> Response<Vec<u8>> {
        self.answer_http(arrival.sent)
    }

    fn clear_faults(&mut self) {
        self.faults = Faults::default();
    }
}
