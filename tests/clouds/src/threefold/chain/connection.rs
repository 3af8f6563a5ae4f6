//! One WebSocket's JSON-RPC frames, and its subscriptions.

use serde_json::{Value, json};

use super::node::FullNode;
use super::rpc::bytes;
use super::{Chain, Outcome, RpcError, to_hex};

pub struct Names {
    pub start: &'static str,
    pub stop: &'static str,
    notice: &'static str,
}

const fn names(start: &'static str, stop: &'static str, notice: &'static str) -> Names {
    Names { start, stop, notice }
}

pub const SUBSCRIPTIONS: &[Names] = &[
    names("chain_subscribeNewHeads", "chain_unsubscribeNewHeads", "chain_newHead"),
    names("chain_subscribeNewHead", "chain_unsubscribeNewHead", "chain_newHead"),
    names("chain_subscribeAllHeads", "chain_unsubscribeAllHeads", "chain_allHead"),
    names("chain_subscribeFinalizedHeads", "chain_unsubscribeFinalizedHeads", "chain_finalizedHead"),
    names("state_subscribeRuntimeVersion", "state_unsubscribeRuntimeVersion", "state_runtimeVersion"),
    names("state_subscribeStorage", "state_unsubscribeStorage", "state_storage"),
    names("author_submitAndWatchExtrinsic", "author_unwatchExtrinsic", "author_extrinsicUpdate"),
];

pub struct Connection {
    chain: Chain,
    subscriptions: Vec<Subscription>,
}

struct Subscription {
    id: String,
    notice: &'static str,
    topic: Topic,
}

/// What is watched, and how much of it was told.
enum Topic {
    Heads { finalized: bool, next: u32 },
    Version { told: Value },
    Storage { keys: Value, told: Value },
    Extrinsic { place: usize, told: Vec<Value> },
}

impl Connection {
    pub(super) fn new(chain: Chain) -> Self {
        Self { chain, subscriptions: vec![] }
    }

    /// The frames to send for this one: its reply, then any news.
    pub fn answer(&mut self, text: &str) -> Vec<String> {
        let reply = match serde_json::from_str(text) {
            Ok(Value::Array(batch)) => batch.iter().map(|request| self.reply(request)).collect(),
            Ok(request) => self.reply(&request),
            Err(_) => frame(&Value::Null, Err(RpcError::new(-32700, "Parse error"))),
        };
        std::iter::once(reply.to_string()).chain(self.news()).collect()
    }

    /// The frames that subscriptions owe by now.
    pub fn news(&mut self) -> Vec<String> {
        let (mut node, mut frames) = (self.chain.now(), vec![]);
        for Subscription { id, notice, topic } in &mut self.subscriptions {
            frames.extend(topic.news(&mut node).into_iter().map(|result| {
                let params = json!({"subscription": id, "result": result});
                json!({"jsonrpc": "2.0", "method": notice, "params": params}).to_string()
            }));
        }
        frames
    }

    fn reply(&mut self, request: &Value) -> Value {
        let result = match request["method"].as_str() {
            Some(method) if request["jsonrpc"] == "2.0" => self.call(method, &request["params"]),
            _ => Err(RpcError::new(-32600, "Invalid request")),
        };
        frame(&request["id"], result)
    }

    fn call(&mut self, method: &str, params: &Value) -> Result<Value, RpcError> {
        let mut node = self.chain.now();
        let Some(names) = SUBSCRIPTIONS.iter().find(|names| [names.start, names.stop].contains(&method))
        else {
            return node.call(method, params);
        };
        node.methods_called.insert(method.into());
        if method == names.stop {
            let before = self.subscriptions.len();
            self.subscriptions.retain(|subscription| params[0] != subscription.id);
            return Ok(json!(self.subscriptions.len() < before));
        }
        let topic = match names.notice {
            "author_extrinsicUpdate" => {
                Topic::Extrinsic { place: node.submit(bytes(&params[0])?)?, told: vec![] }
            }
            "state_runtimeVersion" => Topic::Version { told: Value::Null },
            "state_storage" => {
                let best = node.best;
                node.change_set(best, &params[0])?;
                Topic::Storage { keys: params[0].clone(), told: Value::Null }
            }
            "chain_finalizedHead" => Topic::Heads { finalized: true, next: node.finalized() },
            _ => Topic::Heads { finalized: false, next: node.best },
        };
        let id = uuid::Uuid::new_v4().simple().to_string();
        self.subscriptions.push(Subscription { id: id.clone(), notice: names.notice, topic });
        Ok(json!(id))
    }
}

impl Topic {
    fn news(&mut self, node: &mut FullNode) -> Vec<Value> {
        match self {
            Self::Heads { finalized, next } => {
                let last = if *finalized { node.finalized() } else { node.best };
                let first = std::mem::replace(next, last + 1).max(node.oldest_state());
                (first..=last).map(|number| node.block(number).header()).collect()
            }
            Self::Version { told } => {
                let version = node.runtime_version(node.best);
                if std::mem::replace(told, version.clone()) == version { vec![] } else { vec![version] }
            }
            Self::Storage { keys, told } => {
                let set = node.change_set(node.best, keys).expect("the keys were checked");
                if std::mem::replace(told, set["changes"].clone()) == *told { vec![] } else { vec![set] }
            }
            Self::Extrinsic { place, told } => {
                let mut statuses = statuses(node, *place);
                statuses.retain(|status| !told.contains(status));
                told.extend(statuses.clone());
                statuses
            }
        }
    }
}

fn statuses(node: &mut FullNode, place: usize) -> Vec<Value> {
    match node.pool.seen[place].outcome {
        Outcome::Pending if node.ready().any(|waiting| waiting.place == place) => vec![json!("ready")],
        Outcome::Pending => vec![json!("future")],
        Outcome::Dropped => vec![json!("dropped")],
        Outcome::Succeeded { block, .. } | Outcome::Failed { block, .. } => {
            let hash = to_hex(node.block(block).hash);
            let finalized = (block <= node.finalized()).then(|| json!({"finalized": hash}));
            [json!("ready"), json!({"inBlock": hash})].into_iter().chain(finalized).collect()
        }
    }
}

fn frame(id: &Value, result: Result<Value, RpcError>) -> Value {
    match result {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(RpcError { code, message, data }) => {
            let mut error = json!({"code": code, "message": message});
            if let Some(data) = data {
                error["data"] = data;
            }
            json!({"jsonrpc": "2.0", "id": id, "error": error})
        }
    }
}
