use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use keelyard_clouds::threefold::chain::{self as simulated, ChainOptions, Farm, Layout, Node, PublicIp, TFT};
use keelyard_model::{Error, ErrorCode, Result};
use keelyard_tfchain::{Call, Chain, ChainLink, Chains, Done, Identity, KeyType, Outcome, RpcError, Ticket};
use serde_json::Value;

pub const MNEMONIC: &str = "bottom drive obey lake curtain smoke basket hold race lonely fit walk";
pub const NODE: u32 = 11;
pub const SUBMIT: &str = "author_submitExtrinsic";

pub fn vectors(part: &str) -> Value {
    let all = include_str!("../../../../../../../tests/vectors/threefold.json");
    serde_json::from_str::<Value>(all).unwrap()[part].take()
}

pub fn cases(list: &Value) -> &[Value] {
    list.as_array().filter(|cases| !cases.is_empty()).unwrap()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn user() -> Arc<Identity> {
    Identity::parse(MNEMONIC, KeyType::Sr25519).unwrap()
}

pub fn hash(serial: u32) -> String {
    format!("{serial:032x}")
}

pub fn create(serial: u32) -> Call {
    Call::CreateContract { node_id: NODE, hash: hash(serial), data: "{}".into(), public_ips: 0 }
}

#[track_caller]
pub fn created(outcome: &Outcome) -> u64 {
    match outcome {
        Ok(Done::Created(id)) => *id,
        other => panic!("{other:?}"),
    }
}

/// The outcomes, and each ticket that was recorded.
pub async fn write(chain: &Chain, signer: &Identity, calls: &[Call]) -> (Result<Vec<Outcome>>, Vec<Ticket>) {
    let mut tickets = Vec::new();
    let record = |ticket| {
        tickets.push(ticket);
        async { Ok(()) }
    };
    (chain.write(signer, calls, record).await, tickets)
}

/// The way to a simulated chain with one node and the user's twin, in this process.
pub struct Line {
    pub simulator: simulated::Chain,
    pub calls: Mutex<Vec<(String, Value)>>,
    /// Calls to this method have their effect, and give no answer.
    pub unanswered: Mutex<Option<&'static str>>,
    /// Answers given once each, in place of the chain's.
    pub stale: Mutex<Vec<(&'static str, Value)>>,
}

impl Line {
    pub fn new(layout: Layout) -> Arc<Self> {
        let simulator = simulated::Chain::new(ChainOptions { layout, ..ChainOptions::default() });
        let farmer = simulator.add_twin([7; 32], None, None);
        let ip = PublicIp { ip: "203.0.113.5/24".into(), gateway: "203.0.113.1".into(), contract: 0 };
        simulator.put_farm(Farm { id: 1, twin: farmer, ips: vec![ip], ..Farm::default() });
        simulator.put_node(Node { id: NODE, farm: 1, twin: farmer, ..Node::default() });
        simulator.add_twin(user().account_id().0, None, None);
        simulator.set_balance(user().account_id().0, 100 * TFT);
        let (calls, unanswered, stale) = Default::default();
        Arc::new(Self { simulator, calls, unanswered, stale })
    }

    /// Each is as another process's.
    pub fn client(self: &Arc<Self>) -> Chain {
        Chains::new(self.clone()).at("ws://127.0.0.1:1")
    }

    /// The first parameter of each call to `method`.
    pub fn asked(&self, method: &str) -> Vec<String> {
        let calls = self.calls.lock().unwrap();
        calls.iter().filter(|(it, _)| it == method).map(|(_, params)| text(&params[0]).into()).collect()
    }
}

#[async_trait]
impl ChainLink for Line {
    async fn call(&self, _: &str, method: &str, params: Value) -> Result<Result<Value, RpcError>> {
        self.calls.lock().unwrap().push((method.into(), params.clone()));
        if let Some((_, answer)) = self.stale.lock().unwrap().pop_if(|(it, _)| *it == method) {
            return Ok(Ok(answer));
        }
        let answer = self.simulator.call(method, &params);
        if *self.unanswered.lock().unwrap() == Some(method) {
            return Err(Error::new(ErrorCode::TimedOut, "No answer.", "Try again."));
        }
        Ok(answer.map_err(|it| RpcError { code: it.code, message: it.message, data: it.data }))
    }
}
