//! A chain at an address, and what is remembered between calls to it.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex};

use keelyard_model::{Error, ErrorCode, Result, text};
use keelyard_provider_kit::retry::back_off;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use subxt::config::substrate::NumberOrHex;
use subxt::utils::H256;
use tokio::sync::OwnedMutexGuard;

use crate::runtime::{Runtime, Runtimes, locked};
use crate::{AccountId, Block, ChainLink, RpcError, WebSocketLink};

const READ_RETRIES: u32 = 2;

/// One for the whole process, since it makes each account's writes take turns.
#[derive(Clone)]
pub struct Chains(Arc<Shared>);

type Turn = Arc<tokio::sync::Mutex<()>>;

struct Shared {
    link: Arc<dyn ChainLink>,
    runtimes: Runtimes,
    turns: Mutex<HashMap<(H256, AccountId), Turn>>,
    newest: Mutex<HashMap<(Arc<str>, H256), Head>>,
}

impl Chains {
    pub fn new(link: Arc<dyn ChainLink>) -> Self {
        let (runtimes, turns, newest) = Default::default();
        Self(Arc::new(Shared { link, runtimes, turns, newest }))
    }

    pub fn at(&self, url: &str) -> Chain {
        Chain { shared: self.0.clone(), url: url.into() }
    }
}

impl Default for Chains {
    fn default() -> Self {
        Self::new(Arc::new(WebSocketLink::default()))
    }
}

#[derive(Clone)]
pub struct Chain {
    shared: Arc<Shared>,
    url: Arc<str>,
}

/// A finalized block.
#[derive(Clone, Copy)]
pub(crate) struct Head {
    pub number: u64,
    pub hash: H256,
}

impl Chain {
    /// In hex, with `0x`. It tells one network from another.
    pub async fn genesis(&self) -> Result<String> {
        Ok(to_hex(self.block_hash(0).await?))
    }

    pub async fn finalized(&self) -> Result<Block> {
        let genesis = self.block_hash(0).await?;
        self.open(genesis, self.head(genesis).await?).await
    }

    pub(crate) async fn open(&self, genesis: H256, head: Head) -> Result<Block> {
        Ok(Block::new(Runtime::open(self, self.shared.runtimes.clone(), genesis, head).await?))
    }

    /// Never older than one given before: a new connection may reach a server that lags, where a
    /// contract just made would look cancelled.
    pub(crate) async fn head(&self, genesis: H256) -> Result<Head> {
        #[derive(Deserialize)]
        struct Header {
            number: NumberOrHex,
        }
        let hash: H256 = self.ask("chain_getFinalizedHead", json!([])).await?;
        let header: Header = self.ask_for_block("chain_getHeader", json!([hash])).await?;
        let head = Head { number: header.number.into_u256().low_u64(), hash };
        let mut newest = locked(&self.shared.newest);
        let newest = newest.entry((self.url.clone(), genesis)).or_insert(head);
        if head.number > newest.number {
            *newest = head;
        }
        Ok(*newest)
    }

    pub(crate) async fn block_hash(&self, number: u64) -> Result<H256> {
        self.ask_for_block("chain_getBlockHash", json!([number])).await
    }

    pub(crate) async fn turn(&self, genesis: H256, account: AccountId) -> OwnedMutexGuard<()> {
        let turn = locked(&self.shared.turns).entry((genesis, account)).or_default().clone();
        turn.lock_owned().await
    }

    pub(crate) async fn call(&self, method: &str, params: Value) -> Result<Result<Value, RpcError>> {
        self.shared.link.call(&self.url, method, params).await
    }

    /// For calls that change nothing, and so can be repeated.
    pub(crate) async fn ask<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T> {
        let mut retries = 0;
        loop {
            match self.call(method, params.clone()).await {
                Ok(Ok(result)) => return serde_json::from_value(result).map_err(unreadable),
                Ok(Err(refusal)) => {
                    return Err(unavailable(&format!("refused to answer ({})", refusal.text())));
                }
                Err(error) if error.code == ErrorCode::Unavailable && retries < READ_RETRIES => {}
                Err(error) => return Err(error),
            }
            // The first failure is most often a kept connection that has gone stale.
            if retries > 0 {
                back_off(0).await;
            }
            retries += 1;
        }
    }

    pub(crate) async fn ask_for_block<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T> {
        self.ask::<Option<T>>(method, params).await?.ok_or_else(|| unavailable("lacks a finalized block"))
    }
}

fn unavailable(what: &str) -> Error {
    let action = "Try again. If it repeats, give the account another chain address.";
    Error::new(ErrorCode::Unavailable, format!("TFChain's server {what}."), action)
}

pub(crate) fn unreadable(cause: impl Display) -> Error {
    let cause = text::one_line(&cause.to_string().chars().take(200).collect::<String>());
    Error::invalid(
        format!("The chain is not as Keelyard expects TFChain to be: {cause}."),
        "Check the account's chain address, and look for a newer Keelyard.",
    )
}

pub(crate) fn to_hex(bytes: impl AsRef<[u8]>) -> String {
    format!("0x{}", hex::encode(bytes))
}

pub(crate) fn from_hex(text: &str) -> Result<Vec<u8>> {
    hex::decode(text.trim_start_matches("0x")).map_err(unreadable)
}
