//! Puts subxt on top of a [`Chain`], for the metadata by which everything is encoded and decoded.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use keelyard_model::{Error, Result};
use serde_json::json;
use subxt::backend::LegacyBackend;
use subxt::config::DefaultTransactionExtensions;
use subxt::config::substrate::{BlakeTwo256, SubstrateHeader};
use subxt::rpcs::client::{RawRpcFuture, RawRpcSubscription, RawValue};
use subxt::rpcs::{Error as RpcFault, RpcClient, RpcClientT, UserError};
use subxt::utils::{AccountId32, H256, MultiAddress, MultiSignature};
use subxt::{ArcMetadata, Config, OnlineClient, OnlineClientAtBlock};

use crate::client::{Chain, Head, unreadable};

/// Metadata by genesis hash and spec version, so a runtime upgrade makes it be read again.
pub(crate) type Runtimes = Arc<Mutex<HashMap<(H256, u32), ArcMetadata>>>;

#[derive(Clone, Debug)]
pub(crate) struct TfChain {
    genesis: H256,
    runtimes: Runtimes,
}

impl Config for TfChain {
    type AccountId = AccountId32;
    type Address = MultiAddress<AccountId32, ()>;
    type Signature = MultiSignature;
    type Header = SubstrateHeader<H256>;
    type TransactionExtensions = DefaultTransactionExtensions<Self>;
    type AssetId = u32;
    type Hasher = BlakeTwo256;

    fn genesis_hash(&self) -> Option<H256> {
        Some(self.genesis)
    }

    fn metadata_for_spec_version(&self, version: u32) -> Option<ArcMetadata> {
        locked(&self.runtimes).get(&(self.genesis, version)).cloned()
    }

    fn set_metadata_for_spec_version(&self, version: u32, metadata: ArcMetadata) {
        locked(&self.runtimes).insert((self.genesis, version), metadata);
    }
}

/// subxt at one block.
#[derive(Clone)]
pub(crate) struct Runtime {
    pub at: OnlineClientAtBlock<TfChain>,
    bridge: Arc<Bridge>,
}

impl Runtime {
    pub async fn open(chain: &Chain, runtimes: Runtimes, genesis: H256, head: Head) -> Result<Self> {
        let bridge = Arc::new(Bridge { chain: chain.clone(), failure: Mutex::default() });
        let backend = Arc::new(LegacyBackend::builder().build(RpcClient::new(bridge.clone())));
        let client = OnlineClient::from_backend_with_config(TfChain { genesis, runtimes }, backend).await;
        let client = client.map_err(|cause| bridge.explain(cause))?;
        let at = client.at_block_hash_and_number(head.hash, head.number).await;
        let at = at.map_err(|cause| bridge.explain(cause))?;
        // An older runtime refuses the question of which metadata versions it has.
        *locked(&bridge.failure) = None;
        Ok(Self { at, bridge })
    }

    pub fn explain(&self, cause: impl Display) -> Error {
        self.bridge.explain(cause)
    }
}

struct Bridge {
    chain: Chain,
    /// subxt turns an error into text, which would lose its code.
    failure: Mutex<Option<Error>>,
}

impl Bridge {
    fn explain(&self, cause: impl Display) -> Error {
        locked(&self.failure).clone().unwrap_or_else(|| unreadable(cause))
    }
}

impl RpcClientT for Bridge {
    fn request_raw<'a>(
        &'a self,
        method: &'a str,
        params: Option<Box<RawValue>>,
    ) -> RawRpcFuture<'a, Box<RawValue>> {
        Box::pin(async move {
            let params = params.map_or(Ok(json!([])), |raw| serde_json::from_str(raw.get()));
            let answer =
                self.chain.ask::<serde_json::Value>(method, params.map_err(RpcFault::Serialization)?);
            match answer.await {
                Ok(result) => serde_json::value::to_raw_value(&result).map_err(RpcFault::Deserialization),
                Err(error) => {
                    *locked(&self.failure) = Some(error.clone());
                    Err(RpcFault::Client(error.into()))
                }
            }
        })
    }

    /// Keelyard reads finalized blocks instead, which also works after a lost connection.
    fn subscribe_raw<'a>(
        &'a self,
        _: &'a str,
        _: Option<Box<RawValue>>,
        _: &'a str,
    ) -> RawRpcFuture<'a, RawRpcSubscription> {
        Box::pin(async { Err(UserError::method_not_found().into()) })
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
