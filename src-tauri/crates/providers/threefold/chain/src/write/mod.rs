//! Writes, in two phases, so that the caller can journal what it is about to submit.

mod call;
mod outcome;
mod refusal;
mod ticket;

use std::time::Duration;

use keelyard_model::{Error, Result};
use keelyard_provider_kit::retry::back_off;
use serde_json::json;
use subxt::config::DefaultExtrinsicParamsBuilder;
use subxt::utils::{AccountId32, H256, MultiSignature};
use tokio::sync::OwnedMutexGuard;
use tokio::time::sleep;

pub use self::call::{Call, MAX_BATCH};
pub use self::outcome::{Done, Outcome};
pub use self::refusal::Refusal;
use self::ticket::ERA_BLOCKS;
pub use self::ticket::Ticket;
use crate::client::{to_hex, unreadable};
use crate::runtime::TfChain;
use crate::{Block, Chain, Identity, KeyType};

/// The pauses between them outlast the finalizing of a runtime upgrade.
const MAX_SIGNINGS: u32 = 6;
const MAX_EXPIRIES: u32 = 2;
const MAX_SENDS: u32 = 3;

/// A signed extrinsic that has not left this process. The account's other writes wait until it is dropped.
pub struct Prepared {
    chain: Chain,
    genesis: H256,
    signed_at: Block,
    calls: Vec<Call>,
    extrinsic: String,
    ticket: Ticket,
    _turn: OwnedMutexGuard<()>,
}

#[derive(Debug)]
pub enum Submitted {
    /// It is in a finalized block. One outcome for each call.
    Landed(Vec<Outcome>),
    /// It has not landed, and never will.
    Void(Error),
}

impl Chain {
    /// Gives an outcome for each call. `record` gets each ticket before its extrinsic is sent, and only
    /// the newest can still land. After an `Err` any of the calls may have had its effect, or have it
    /// yet: settle that ticket, then look.
    pub async fn write<F: Future<Output = Result<()>>>(
        &self,
        identity: &Identity,
        calls: &[Call],
        mut record: impl FnMut(Ticket) -> F,
    ) -> Result<Vec<Outcome>> {
        calls.iter().try_for_each(Call::check)?;
        let mut outcomes = Vec::with_capacity(calls.len());
        for batch in calls.chunks(MAX_BATCH) {
            let (mut signings, mut expiries) = (0, 0);
            outcomes.extend(loop {
                let prepared = self.prepare(identity, batch).await?;
                record(prepared.ticket.clone()).await?;
                let error = match prepared.submit().await? {
                    Submitted::Landed(outcomes) => break outcomes,
                    Submitted::Void(error) => error,
                };
                signings += 1;
                expiries += u32::from(error == refusal::expired());
                if !error.is_transient() || signings == MAX_SIGNINGS || expiries == MAX_EXPIRIES {
                    return Err(error);
                }
                back_off(signings - 1).await;
            });
        }
        Ok(outcomes)
    }

    /// Signs from one to [`MAX_BATCH`] calls.
    pub async fn prepare(&self, identity: &Identity, calls: &[Call]) -> Result<Prepared> {
        let (payload, account) = (call::payload(calls)?, identity.account_id());
        let genesis = self.block_hash(0).await?;
        let turn = self.turn(genesis, account).await;
        let head = self.head(genesis).await?;
        let signed_at = self.open(genesis, head).await?;
        // This counts what other programs have waiting in the pool.
        let nonce = self.ask("system_accountNextIndex", json!([account.to_string()])).await?;
        let params = DefaultExtrinsicParamsBuilder::<TfChain>::new().nonce(nonce);
        let params = params.mortal_from_unchecked(ERA_BLOCKS, head.number, head.hash).build();
        let mut signable =
            signed_at.runtime.at.tx().create_signable_offline(&payload, params).map_err(unreadable)?;
        let signature = identity.sign(&signable.signer_payload().map_err(unreadable)?);
        let signature = match identity.key_type() {
            KeyType::Sr25519 => MultiSignature::Sr25519(signature),
            KeyType::Ed25519 => MultiSignature::Ed25519(signature),
        };
        let signed = signable.sign_with_account_and_signature(&AccountId32(account.0), &signature);
        let signed = signed.map_err(unreadable)?;
        let ticket = Ticket {
            genesis: to_hex(genesis),
            account: account.to_string(),
            nonce,
            hash: to_hex(signed.hash()),
            born: head.number,
            death: head.number.saturating_add(ERA_BLOCKS),
        };
        let (chain, extrinsic) = (self.clone(), to_hex(signed.encoded()));
        Ok(Prepared { chain, genesis, signed_at, calls: calls.into(), extrinsic, ticket, _turn: turn })
    }
}

impl Prepared {
    pub fn ticket(&self) -> &Ticket {
        &self.ticket
    }

    /// `Err` means that its fate is not known.
    pub async fn submit(self) -> Result<Submitted> {
        if let Some(error) = self.send().await {
            return Ok(Submitted::Void(error));
        }
        let settled = self.chain.wait_out(self.genesis, &self.ticket).await?;
        let blocks = self.ticket.born.saturating_add(1)..=settled.head.number.min(self.ticket.death);
        Ok(match outcome::find(&self.chain, &self.extrinsic, blocks).await? {
            Some(place) => {
                Submitted::Landed(outcome::read(&self.chain, &self.signed_at, place, &self.calls).await?)
            }
            None if settled.is_nonce_used => Submitted::Void(refusal::nonce_clash()),
            None => Submitted::Void(refusal::expired()),
        })
    }

    /// Gives the pool's refusal. The same bytes can land only once, so they are sent again after no
    /// answer; a refusal then proves nothing, as it may be because the first copy arrived.
    async fn send(&self) -> Option<Error> {
        for sends in 0..MAX_SENDS {
            match self.chain.call("author_submitExtrinsic", json!([self.extrinsic])).await {
                Ok(Err(answer)) if sends == 0 => return refusal::of_pool(&answer),
                Ok(_) => break,
                Err(_) => sleep(Duration::from_secs(sends.into())).await,
            }
        }
        None
    }
}
