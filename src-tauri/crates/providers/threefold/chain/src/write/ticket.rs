//! What is kept of a signed extrinsic, and the wait until it can no longer land.

use std::time::Duration;

use keelyard_model::{Error, Result};
use keelyard_provider_kit::wait::{Look, poll};
use serde::{Deserialize, Serialize};
use serde_json::json;
use subxt::utils::{AccountId32, H256};

use crate::client::{Head, from_hex, to_hex, unreadable};
use crate::{BLOCK_SECONDS, Block, Chain};

/// An extrinsic is valid for this many blocks, which bounds the wait after a crash. A power of two.
pub(super) const ERA_BLOCKS: u64 = 32;
const PATIENCE: Duration = Duration::from_secs(2 * ERA_BLOCKS * BLOCK_SECONDS);
const INTERVAL: Duration = Duration::from_secs(BLOCK_SECONDS / 2);

/// It holds no secret and no signature, so nothing can be submitted from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    pub genesis: String,
    /// As an SS58 address.
    pub account: String,
    pub nonce: u64,
    pub hash: String,
    /// The finalized block at which it was signed.
    pub born: u64,
    /// The first block that cannot hold it.
    pub death: u64,
}

pub(super) struct Settled {
    pub head: Head,
    pub is_nonce_used: bool,
}

impl Chain {
    /// A finalized block that shows the extrinsic's effects if it ever has any. It needs no old block.
    pub async fn settle(&self, ticket: &Ticket) -> Result<Block> {
        let genesis = self.block_hash(0).await?;
        if to_hex(genesis) != ticket.genesis {
            return Err(Error::conflict(
                "The account is now on another network than the one that this was started on.",
                "Set the account's network and chain address back.",
            ));
        }
        self.open(genesis, self.wait_out(genesis, ticket).await?.head).await
    }

    pub(super) async fn wait_out(&self, genesis: H256, ticket: &Ticket) -> Result<Settled> {
        let account: AccountId32 = ticket.account.parse().map_err(Error::internal)?;
        let account = &to_hex(account);
        poll(PATIENCE, INTERVAL, move || async move {
            let head = self.head(genesis).await?;
            let is_nonce_used = self.nonce(account, head).await? > ticket.nonce;
            Ok(match is_nonce_used || head.number >= ticket.death {
                true => Look::Done(Settled { head, is_nonce_used }),
                false => Look::NotYet(format!(
                    "TFChain has finalized no block after {}, so a transaction is still open.",
                    head.number
                )),
            })
        })
        .await
    }

    async fn nonce(&self, account: &str, head: Head) -> Result<u64> {
        let params = json!(["AccountNonceApi_account_nonce", account, head.hash]);
        let bytes = from_hex(&self.ask::<String>("state_call", params).await?)?;
        if !matches!(bytes.len(), 4 | 8) {
            return Err(unreadable("a nonce is of an unknown size"));
        }
        Ok(bytes.iter().rev().fold(0, |sum, byte| sum << 8 | u64::from(*byte)))
    }
}
