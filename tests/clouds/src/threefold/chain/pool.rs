//! The transaction pool: what it admits, and when that lands.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use scale_value::Value;
use sp_crypto_hashing::blake2_256;
use tokio::time::Instant;

use super::dispatch::Dispatch;
use super::extrinsic::Signed;
use super::node::FullNode;
use super::state::State;
use super::{AccountId, Hash, RpcError};

pub const EXISTENTIAL_DEPOSIT: u128 = 500;
/// How many blocks back the runtime knows hashes.
pub const BLOCK_HASH_COUNT: u32 = 2400;
/// How long the pool refuses the bytes of an extrinsic that it has included or found invalid.
const BAN: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// Accepted, then lost. The same bytes may be sent again.
    Dropped,
    /// Pending for this long; it then lands if it is still valid.
    Delayed(Duration),
}

/// An extrinsic that the pool accepted.
#[derive(Clone, Debug, PartialEq)]
pub struct Extrinsic {
    pub hash: [u8; 32],
    pub signer: AccountId,
    pub nonce: u32,
    pub mortal: bool,
    /// As in `Utility.batch_all`; a batch comes before its calls.
    pub calls: Vec<String>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Pending,
    Succeeded { block: u32 },
    Failed { block: u32, error: String },
    Dropped,
}

#[derive(Default)]
pub struct Pool {
    pub seen: Vec<Extrinsic>,
    pub fates: VecDeque<Fate>,
    pub waiting: Vec<Waiting>,
    banned: HashMap<Hash, Instant>,
}

pub struct Waiting {
    /// Its place in `Pool::seen`.
    pub place: usize,
    pub bytes: Vec<u8>,
    signed: Signed,
    fee: u128,
    spec_version: u32,
    /// The first block that may hold it, and the first that no longer can.
    due: u32,
    death: u32,
}

impl FullNode {
    /// Gives its place in `Pool::seen`.
    pub fn submit(&mut self, bytes: Vec<u8>) -> Result<usize, RpcError> {
        let hash = blake2_256(&bytes);
        if self.pool.banned.get(&hash).is_some_and(|since| since.elapsed() < BAN) {
            return Err(RpcError::new(1012, "Transaction is temporarily banned"));
        }
        if self.pool.waiting.iter().any(|waiting| waiting.bytes == bytes) {
            return Err(RpcError::new(1013, "Transaction Already Imported").with(super::to_hex(hash)));
        }
        let signed = Signed::decode(&bytes, &self.runtime_at(self.best)).ok_or_else(|| {
            RpcError::new(1002, "Verification Error: Runtime error: Execution failed")
                .with("The extrinsic does not decode, or its call is not simulated")
        })?;
        let fee = self.fee_for(bytes.len()).saturating_add(signed.tip);
        let death = self.validate(&signed, fee).map_err(|reason| {
            self.pool.banned.insert(hash, Instant::now());
            RpcError::new(1010, "Invalid Transaction").with(reason)
        })?;
        self.make_room(&signed)?;

        let (place, fate) = (self.pool.seen.len(), self.pool.fates.pop_front());
        self.pool.seen.push(Extrinsic {
            hash,
            signer: signed.signer,
            nonce: signed.nonce,
            mortal: signed.era.is_some(),
            calls: signed.call.names(),
            outcome: if fate == Some(Fate::Dropped) { Outcome::Dropped } else { Outcome::Pending },
        });
        let due = match fate {
            Some(Fate::Dropped) => return Ok(place),
            Some(Fate::Delayed(delay)) => self.best_after(delay).saturating_add(1),
            None => self.best + 1,
        };
        let spec_version = self.spec_version_at(self.best);
        self.pool.waiting.push(Waiting { place, bytes, signed, fee, spec_version, due, death });
        Ok(place)
    }

    pub fn fee_for(&self, length: usize) -> u128 {
        self.options.fee + length as u128
    }

    /// Checks it as part of the next block, and gives the block in which its era is over.
    fn validate(&mut self, signed: &Signed, fee: u128) -> Result<u32, &'static str> {
        let next = self.best + 1;
        let birth = signed.era.map_or(0, |era| era.birth(next));
        if birth >= next || (birth > 0 && next - birth > BLOCK_HASH_COUNT) {
            return Err("Transaction has an ancient birth block");
        }
        let (genesis, birth_hash) = (self.block(0).hash, self.block(birth).hash);
        if !signed.is_signed_for(self.spec_version_at(self.best), genesis, birth_hash) {
            return Err("Transaction has a bad signature");
        }
        if signed.nonce < self.state().account(&signed.signer).nonce {
            return Err("Transaction is outdated");
        }
        if !can_pay(self.state(), &signed.signer, fee) {
            return Err("Inability to pay some fees (e.g. account balance too low)");
        }
        Ok(signed.era.map_or(u32::MAX, |era| birth + era.period.min(BLOCK_HASH_COUNT + 1)))
    }

    /// Only a higher tip displaces a waiting extrinsic with the same nonce.
    fn make_room(&mut self, new: &Signed) -> Result<(), RpcError> {
        let is_rival = |old: &Waiting| (old.signed.signer, old.signed.nonce) == (new.signer, new.nonce);
        let Some(rival) = self.pool.waiting.iter().position(is_rival) else { return Ok(()) };
        let old_tip = self.pool.waiting[rival].signed.tip;
        if new.tip <= old_tip {
            return Err(RpcError::new(1014, format!("Priority is too low: ({old_tip} vs {})", new.tip)).with(
                "The transaction has too low priority to replace another transaction already in the pool.",
            ));
        }
        self.settle(rival, Outcome::Dropped);
        Ok(())
    }

    /// The account's nonce, counting what waits without a gap.
    pub fn next_nonce(&self, account: &AccountId) -> u32 {
        let mut nonce = self.state().account(account).nonce;
        while self.pool.waiting.iter().any(|one| (one.signed.signer, one.signed.nonce) == (*account, nonce)) {
            nonce += 1;
        }
        nonce
    }

    /// What does not wait for a missing nonce.
    pub fn ready(&self) -> impl Iterator<Item = &Waiting> {
        self.pool.waiting.iter().filter(|one| one.signed.nonce < self.next_nonce(&one.signed.signer))
    }

    pub fn next_block_with_work(&self) -> Option<u32> {
        let work = |one: &Waiting| if one.is_next(self.state()) { one.due.min(one.death) } else { one.death };
        self.pool.waiting.iter().map(work).min()
    }

    /// Runs what may land in this block, and gives the bytes and events of each.
    pub fn apply_pool(&mut self, block: u32, state: &mut State) -> Vec<(Vec<u8>, Vec<Value>)> {
        let (runtime, spec_version) = (self.runtime_at(block), self.spec_version_at(block));
        let is_dead = |one: &Waiting| one.death <= block || one.spec_version != spec_version;
        while let Some(dead) = self.pool.waiting.iter().position(is_dead) {
            self.settle(dead, Outcome::Dropped);
        }
        let (now, mut landed) = (self.timestamp(block) / 1000, vec![]);
        while let Some(next) = self.pool.waiting.iter().position(|one| one.due <= block && one.is_next(state))
        {
            let Waiting { signed, fee, .. } = &self.pool.waiting[next];
            if !can_pay(state, &signed.signer, *fee) {
                self.settle(next, Outcome::Dropped);
                continue;
            }
            let mut dispatch =
                Dispatch { runtime: &runtime, state, faults: &mut self.faults, now, events: vec![] };
            let outcome = match dispatch.apply(signed, *fee) {
                Ok(()) => Outcome::Succeeded { block },
                Err(failure) => Outcome::Failed { block, error: failure.error.into() },
            };
            let events = dispatch.events;
            landed.push((self.settle(next, outcome), events));
        }
        landed
    }

    /// Takes it out of the pool, and gives its bytes.
    fn settle(&mut self, position: usize, outcome: Outcome) -> Vec<u8> {
        let waiting = self.pool.waiting.remove(position);
        let seen = &mut self.pool.seen[waiting.place];
        seen.outcome = outcome;
        self.pool.banned.insert(seen.hash, Instant::now());
        waiting.bytes
    }
}

impl Waiting {
    fn is_next(&self, state: &State) -> bool {
        self.signed.nonce == state.account(&self.signed.signer).nonce
    }
}

fn can_pay(state: &State, account: &AccountId, fee: u128) -> bool {
    state.account(account).free >= fee.saturating_add(EXISTENTIAL_DEPOSIT)
}
