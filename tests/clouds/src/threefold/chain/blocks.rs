//! Headers and bodies.

use std::collections::{BTreeMap, HashMap};

use parity_scale_codec::{Compact, Encode};
use scale_value::Value;
use serde_json::json;
use sp_crypto_hashing::blake2_256;

use super::{Hash, to_hex};

pub struct Block {
    pub hash: Hash,
    number: u32,
    parent: Hash,
    state_root: Hash,
    extrinsics_root: Hash,
    pub extrinsics: Vec<Vec<u8>>,
    /// Those of the signed extrinsics, each with its extrinsic's place in the block.
    pub events: Vec<(u32, Value)>,
}

impl Block {
    pub fn header(&self) -> serde_json::Value {
        json!({
            "parentHash": to_hex(self.parent),
            "number": format!("{:#x}", self.number),
            "stateRoot": to_hex(self.state_root),
            "extrinsicsRoot": to_hex(self.extrinsics_root),
            "digest": {"logs": []},
        })
    }
}

pub struct Blocks {
    /// Stands in for every state root, and makes each chain's hashes its own.
    seed: Hash,
    by_number: BTreeMap<u32, Block>,
    numbers: HashMap<Hash, u32>,
}

impl Blocks {
    pub fn new() -> Self {
        let seed = blake2_256(uuid::Uuid::new_v4().as_bytes());
        Self { seed, by_number: BTreeMap::new(), numbers: HashMap::new() }
    }

    pub fn get(&self, number: u32) -> Option<&Block> {
        self.by_number.get(&number)
    }

    pub fn number_of(&self, hash: &Hash) -> Option<u32> {
        self.numbers.get(hash).copied()
    }

    pub fn add(&mut self, number: u32, extrinsics: Vec<Vec<u8>>, events: Vec<(u32, Value)>) {
        let parent = match number.checked_sub(1) {
            None => Hash::default(),
            // After a stretch that was skipped there is no parent to name.
            Some(before) => self.get(before).map_or(self.seed, |parent| parent.hash),
        };
        let (state_root, extrinsics_root) = (self.seed, blake2_256(&extrinsics.concat()));
        let no_logs = Compact(0_u32);
        let hash = blake2_256(&(parent, Compact(number), state_root, extrinsics_root, no_logs).encode());
        self.numbers.insert(hash, number);
        let block = Block { hash, number, parent, state_root, extrinsics_root, extrinsics, events };
        self.by_number.insert(number, block);
    }
}
