//! TFChain: a Substrate node's JSON-RPC, with real SCALE, over the few pallets that a deployment needs.

mod blocks;
mod calls;
mod connection;
mod controls;
mod dispatch;
mod extrinsic;
mod keys;
mod node;
mod options;
mod pool;
mod records;
mod rpc;
mod runtime;
mod schema;
mod state;
mod storage;
mod values;

use std::sync::{Arc, Mutex, MutexGuard};

pub use connection::Connection;
pub use keys::{AccountId, KeyType, Signer, account_of, address, verify};
pub use options::{ChainOptions, Layout};
pub use pool::{Extrinsic, Fate, Outcome};
pub use records::{Cause, Contract, ContractState, Farm, Node, Prices, PublicConfig, PublicIp, Twin};
pub use rpc::RpcError;
use serde_json::Value;

use crate::kit::lock;
use node::FullNode;

/// The units in one TFT.
pub const TFT: u128 = 10_000_000;

type Hash = [u8; 32];

/// A handle on one chain; clones share it.
#[derive(Clone)]
pub struct Chain(Arc<Mutex<FullNode>>);

impl Chain {
    pub fn new(options: ChainOptions) -> Self {
        Self(Arc::new(Mutex::new(FullNode::new(options))))
    }

    /// One JSON-RPC call. Subscriptions need a [`Connection`].
    pub fn call(&self, method: &str, params: &Value) -> Result<Value, RpcError> {
        self.now().call(method, params)
    }

    pub fn connect(&self) -> Connection {
        Connection::new(self.clone())
    }

    /// The node, once it has made the blocks that are due.
    fn now(&self) -> MutexGuard<'_, FullNode> {
        let mut node = lock(&self.0);
        node.catch_up();
        node
    }
}

fn to_hex(bytes: impl AsRef<[u8]>) -> String {
    format!("0x{}", hex::encode(bytes))
}
