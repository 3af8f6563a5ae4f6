//! The state as keys and values. Items that are not simulated are empty.

use frame_metadata::v14::StorageHasher;
use parity_scale_codec::{DecodeAll, Encode};
use scale_value::Value;
use sp_crypto_hashing::blake2_128;

use super::dispatch::success;
use super::node::FullNode;
use super::runtime::{Item, Runtime};
use super::state::State;
use super::values::{self, list, number, record, wrap};

/// A rented node's contract has this id plus the node's. It can only be read.
const RENT_CONTRACTS: u64 = 1_000_000_000;
/// In thousandths of a USD a month.
const DEDICATED_FEE: u64 = 5000;

impl FullNode {
    pub fn storage(&self, block: u32, key: &[u8]) -> Option<Vec<u8>> {
        let runtime = self.runtime_at(block);
        let (prefix, hashed) = key.split_at_checked(32)?;
        let item = runtime.items.get(prefix)?;
        let value = self.value(block, &item.name, &unhash(&runtime, item, hashed)?)?;
        Some(runtime.encode(&value, item.value))
    }

    /// The keys with this prefix, in order.
    pub fn storage_keys(&self, block: u32, prefix: &[u8]) -> Vec<Vec<u8>> {
        let (runtime, mut keys) = (self.runtime_at(block), vec![]);
        let shared = &prefix[..prefix.len().min(32)];
        for (start, item) in runtime.items.iter().filter(|(start, _)| start.starts_with(shared)) {
            for parts in possible_keys(self.state_at(block), item) {
                let hashed = parts.iter().flat_map(|part| blake2_128(part).into_iter().chain(part.clone()));
                let key: Vec<u8> = start.iter().copied().chain(hashed).collect();
                if key.starts_with(prefix) && self.value(block, &item.name, &parts.concat()).is_some() {
                    keys.push(key);
                }
            }
        }
        keys.sort();
        keys.dedup();
        keys
    }

    fn value(&self, block: u32, item: &str, key: &[u8]) -> Option<Value> {
        let state = self.state_at(block);
        let node = || state.nodes.get(&read(key)?);
        Some(match item {
            "System.Account" => values::account(state.accounts.get(&read::<[u8; 32]>(key)?)?),
            "System.Number" => number(block),
            "System.Events" => self.events(block)?,
            "Timestamp.Now" => number(self.timestamp(block)),
            "TfgridModule.Twins" => values::twin(state.twins.get(&read(key)?)?),
            "TfgridModule.TwinIdByAccountID" => number(state.twin_of(&read(key)?)?.id),
            "TfgridModule.Farms" => values::farm(state.farms.get(&read(key)?)?),
            "TfgridModule.Nodes" => values::node(node()?),
            "TfgridModule.NodeIdByTwinID" => {
                number(state.nodes.values().find(|node| Some(node.twin) == read(key))?.id)
            }
            "TfgridModule.NodePower" if node()?.standby => values::standby(),
            "TfgridModule.PricingPolicies" if read(key) == Some(1_u32) => {
                values::pricing_policy(&state.prices)
            }
            "TFTPriceModule.TftPrice" => number(state.prices.tft),
            "TFTPriceModule.AverageTftPrice" => number(state.prices.average_tft),
            "TFTPriceModule.MinTftPrice" => number(state.prices.min_tft),
            "TFTPriceModule.MaxTftPrice" => number(state.prices.max_tft),
            "SmartContractModule.Contracts" => contract(state, read(key)?)?,
            "SmartContractModule.ContractID" => number(state.last_contract),
            "SmartContractModule.ContractIDByNodeIDAndHash" => {
                number(*state.by_node_and_hash.get(&read(key)?)?)
            }
            "SmartContractModule.ActiveNodeContracts" => {
                let id = node()?.id;
                list(state.contracts.values().filter(|one| one.node == id).map(|one| number(one.id)))
            }
            "SmartContractModule.ActiveRentContractForNode" if node()?.rented_by.is_some() => {
                number(RENT_CONTRACTS + u64::from(node()?.id))
            }
            "SmartContractModule.DedicatedNodesExtraFee" if node()?.dedicated => number(DEDICATED_FEE),
            _ => return None,
        })
    }

    fn events(&self, block: u32) -> Option<Value> {
        let timestamp_set = (0, success("Mandatory"));
        let events = std::iter::once(timestamp_set).chain(self.blocks.get(block)?.events.iter().cloned());
        Some(list(events.map(|(extrinsic, event)| {
            record([
                ("phase", wrap("ApplyExtrinsic", number(extrinsic))),
                ("event", event),
                ("topics", list([])),
            ])
        })))
    }
}

fn contract(state: &State, id: u64) -> Option<Value> {
    state.contracts.get(&id).map(values::contract).or_else(|| {
        let node = state.nodes.get(&u32::try_from(id.checked_sub(RENT_CONTRACTS)?).ok()?)?;
        Some(values::rent_contract(id, node.rented_by?, node.id))
    })
}

fn read<T: DecodeAll>(mut key: &[u8]) -> Option<T> {
    T::decode_all(&mut key).ok()
}

/// The parts of a key without their hashes, if those are right.
fn unhash(runtime: &Runtime, item: &Item, mut hashed: &[u8]) -> Option<Vec<u8>> {
    let mut plain = vec![];
    for (hasher, ty) in &item.key {
        let (hash, rest) = hashed.split_at_checked(16)?;
        hashed = rest;
        runtime.take(&mut hashed, *ty)?;
        let part = &rest[..rest.len() - hashed.len()];
        if *hasher != StorageHasher::Blake2_128Concat || blake2_128(part) != hash {
            return None;
        }
        plain.extend(part);
    }
    hashed.is_empty().then_some(plain)
}

/// The encoded parts of each key that may have a value.
fn possible_keys(state: &State, item: &Item) -> Vec<Vec<Vec<u8>>> {
    fn each(keys: impl IntoIterator<Item = impl Encode>) -> Vec<Vec<Vec<u8>>> {
        keys.into_iter().map(|key| vec![key.encode()]).collect()
    }
    match item.name.as_str() {
        _ if item.key.is_empty() => vec![vec![]],
        "System.Account" => each(state.accounts.keys()),
        "TfgridModule.Twins" | "TfgridModule.NodeIdByTwinID" => each(state.twins.keys()),
        "TfgridModule.TwinIdByAccountID" => each(state.twins.values().map(|twin| twin.account)),
        "TfgridModule.Farms" => each(state.farms.keys()),
        "TfgridModule.PricingPolicies" => each([1_u32]),
        "SmartContractModule.Contracts" => {
            let rents = state.nodes.keys().map(|node| RENT_CONTRACTS + u64::from(*node));
            each(state.contracts.keys().copied().chain(rents))
        }
        "SmartContractModule.ContractIDByNodeIDAndHash" => {
            state.by_node_and_hash.keys().map(|(node, hash)| vec![node.encode(), hash.encode()]).collect()
        }
        _ => each(state.nodes.keys()),
    }
}
