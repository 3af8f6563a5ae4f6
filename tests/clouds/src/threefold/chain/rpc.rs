//! Substrate's legacy JSON-RPC methods, apart from subscriptions.

use parity_scale_codec::{Compact, Decode, Encode};
use serde_json::{Value, json};
use sp_crypto_hashing::blake2_64;

use super::connection::SUBSCRIPTIONS;
use super::keys::SS58_PREFIX;
use super::node::FullNode;
use super::runtime::TRANSACTION_VERSION;
use super::{AccountId, Hash, account_of, to_hex};

const METHODS: &str = "author_pendingExtrinsics author_submitExtrinsic chain_getBlock chain_getBlockHash \
    chain_getFinalizedHead chain_getHeader rpc_methods state_call state_getKeysPaged state_getMetadata \
    state_getRuntimeVersion state_getStorage state_queryStorageAt system_accountNextIndex system_chain \
    system_chainType system_health system_name system_properties system_version";
const SPEC_NAME: &str = "substrate-threefold";
const RUNTIME_APIS: [(&str, u32); 3] = [("Core", 4), ("Metadata", 1), ("AccountNonceApi", 1)];
const MAX_KEYS_PER_PAGE: u64 = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct RpcError {
    pub code: i64,
    pub message: String,
    pub data: Option<Value>,
}

impl RpcError {
    pub(super) fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub(super) fn with(self, data: impl Into<Value>) -> Self {
        Self { data: Some(data.into()), ..self }
    }
}

type Result<T> = std::result::Result<T, RpcError>;

impl FullNode {
    pub fn call(&mut self, method: &str, params: &Value) -> Result<Value> {
        self.methods_called.insert(method.into());
        Ok(match method {
            "rpc_methods" => {
                let subscriptions = SUBSCRIPTIONS.iter().flat_map(|names| [names.start, names.stop]);
                json!({"methods": METHODS.split_whitespace().chain(subscriptions).collect::<Vec<_>>()})
            }
            "system_chain" => json!("TFChain simulator"),
            "system_chainType" => json!("Live"),
            "system_name" => json!("TFChain Node"),
            "system_version" => json!("2.6.0"),
            "system_health" => json!({"peers": 8, "isSyncing": false, "shouldHavePeers": true}),
            "system_properties" => {
                json!({"ss58Format": SS58_PREFIX, "tokenDecimals": 7, "tokenSymbol": "TFT"})
            }
            "system_accountNextIndex" => {
                let account = params[0].as_str().and_then(account_of).ok_or_else(|| invalid("an address"))?;
                json!(self.next_nonce(&account))
            }
            "chain_getBlockHash" => self.block_hash(&params[0])?,
            "chain_getFinalizedHead" => json!(to_hex(self.block(self.finalized()).hash)),
            "chain_getHeader" => json!(self.find(&params[0])?.map(|number| self.block(number).header())),
            "chain_getBlock" => json!(self.find(&params[0])?.map(|number| {
                let block = self.block(number);
                let extrinsics: Vec<_> = block.extrinsics.iter().map(to_hex).collect();
                json!({"block": {"header": block.header(), "extrinsics": extrinsics}, "justifications": null})
            })),
            "state_getMetadata" => json!(to_hex(&self.runtime_at(self.with_state(&params[0])?).encoded)),
            "state_getRuntimeVersion" => self.runtime_version(self.with_state(&params[0])?),
            "state_getStorage" => {
                json!(self.storage(self.with_state(&params[1])?, &bytes(&params[0])?).map(to_hex))
            }
            "state_queryStorageAt" => json!([self.change_set(self.with_state(&params[1])?, &params[0])?]),
            "state_getKeysPaged" => self.keys_page(params)?,
            "state_call" => json!(to_hex(self.runtime_call(params)?)),
            "author_submitExtrinsic" => {
                let place = self.submit(bytes(&params[0])?)?;
                json!(to_hex(self.pool.seen[place].hash))
            }
            "author_pendingExtrinsics" => self.ready().map(|waiting| to_hex(&waiting.bytes)).collect(),
            _ => return Err(RpcError::new(-32601, "Method not found")),
        })
    }

    pub fn runtime_version(&self, block: u32) -> Value {
        json!({
            "specName": SPEC_NAME,
            "implName": SPEC_NAME,
            "authoringVersion": 1,
            "specVersion": self.spec_version_at(block),
            "implVersion": 1,
            "apis": runtime_apis().into_iter().map(|(id, version)| json!([to_hex(id), version])).collect::<Value>(),
            "transactionVersion": TRANSACTION_VERSION,
            "stateVersion": 0,
        })
    }

    pub fn change_set(&mut self, block: u32, keys: &Value) -> Result<Value> {
        let keys = keys.as_array().ok_or_else(|| invalid("a list of keys"))?;
        let change = |key: &Value| Ok(json!([key, self.storage(block, &bytes(key)?).map(to_hex)]));
        let changes = keys.iter().map(change).collect::<Result<Value>>()?;
        Ok(json!({"block": to_hex(self.block(block).hash), "changes": changes}))
    }

    fn block_hash(&mut self, number: &Value) -> Result<Value> {
        let number = match number {
            Value::Null => Some(self.best.into()),
            Value::Array(numbers) => return numbers.iter().map(|number| self.block_hash(number)).collect(),
            Value::String(text) => text.strip_prefix("0x").and_then(|hex| u64::from_str_radix(hex, 16).ok()),
            other => other.as_u64(),
        };
        let number = u32::try_from(number.ok_or_else(|| invalid("a block number"))?).ok();
        Ok(json!(number.filter(|number| *number <= self.best).map(|number| to_hex(self.block(number).hash))))
    }

    /// The number of the block with this hash; without one, of the best block.
    fn find(&self, hash: &Value) -> Result<Option<u32>> {
        if hash.is_null() {
            return Ok(Some(self.best));
        }
        let hash = Hash::try_from(bytes(hash)?).map_err(|_| invalid("a hash of 32 bytes"))?;
        Ok(self.blocks.number_of(&hash))
    }

    fn with_state(&self, hash: &Value) -> Result<u32> {
        let problem = match self.find(hash)? {
            Some(number) if number >= self.oldest_state() => return Ok(number),
            Some(_) => "State already discarded for",
            None => "Header was not found in the database:",
        };
        let hash = hash.as_str().unwrap_or_default();
        Err(RpcError::new(4003, format!("Client error: UnknownBlock: {problem} {hash}")))
    }

    fn keys_page(&self, params: &Value) -> Result<Value> {
        let or_empty = |key: &Value| if key.is_null() { Ok(vec![]) } else { bytes(key) };
        let (prefix, after) = (or_empty(&params[0])?, or_empty(&params[2])?);
        let count = params[1].as_u64().ok_or_else(|| invalid("a count"))?;
        if count > MAX_KEYS_PER_PAGE {
            let message = format!("count exceeds maximum value. value: {count}, max: {MAX_KEYS_PER_PAGE}");
            return Err(RpcError::new(4002, message));
        }
        let keys = self.storage_keys(self.with_state(&params[3])?, &prefix);
        Ok(keys.into_iter().filter(|key| *key > after).take(count as usize).map(to_hex).collect())
    }

    fn runtime_call(&self, params: &Value) -> Result<Vec<u8>> {
        let (input, block) = (bytes(&params[1])?, self.with_state(&params[2])?);
        let failed = |why: &str| RpcError::new(4003, format!("Client error: Execution failed: {why}"));
        let bad_input = |_| failed("the input does not decode");
        Ok(match params[0].as_str().ok_or_else(|| invalid("a function's name"))? {
            "Core_version" => {
                let versions = (1_u32, self.spec_version_at(block), 1_u32);
                (SPEC_NAME, SPEC_NAME, versions, runtime_apis(), TRANSACTION_VERSION, 0_u8).encode()
            }
            "Metadata_metadata" => self.runtime_at(block).encoded.encode(),
            "AccountNonceApi_account_nonce" => {
                let account = AccountId::decode(&mut &input[..]).map_err(bad_input)?;
                self.state_at(block).account(&account).nonce.encode()
            }
            "TransactionPaymentApi_query_info" => {
                let (_, length) = <(Vec<u8>, u32)>::decode(&mut &input[..]).map_err(bad_input)?;
                let (weight, normal_class) = ((Compact(0_u64), Compact(0_u64)), 0_u8);
                (weight, normal_class, self.fee_for(length as usize)).encode()
            }
            other => return Err(failed(&format!("Other: Exported method {other} is not found"))),
        })
    }
}

fn runtime_apis() -> Vec<([u8; 8], u32)> {
    RUNTIME_APIS.map(|(name, version)| (blake2_64(name.as_bytes()), version)).into()
}

pub fn bytes(text: &Value) -> Result<Vec<u8>> {
    let digits = text.as_str().map(|text| text.strip_prefix("0x").unwrap_or(text));
    digits.and_then(|digits| hex::decode(digits).ok()).ok_or_else(|| invalid("hex"))
}

fn invalid(expected: &str) -> RpcError {
    RpcError::new(-32602, "Invalid params").with(format!("expected {expected}"))
}
