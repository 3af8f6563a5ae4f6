//! A ThreeFold account, its keys and TFChain.
//!
//! Pallets, calls, storage and errors are found by name in the chain's own metadata, since their numbers
//! change between runtimes. Everything is read at a finalized block.

pub mod account;
mod block;
mod client;
mod decoded;
mod identity;
mod link;
mod mnemonic;
mod prices;
mod records;
mod runtime;
pub mod socket;
mod write;

pub use account::{Account, Endpoints, Network};
pub use block::Block;
pub use client::{Chain, Chains};
pub use identity::{AccountId, Identity, KeyType};
pub use link::{ChainLink, RpcError, WebSocketLink};
pub use prices::{Prices, Resources, days_covered, discount_percent};
pub use records::{
    BLOCK_SECONDS, Balance, Contract, ContractState, GRACE_BLOCKS, MINIMUM_TFT, Node, NodeContract, Twin,
};
pub use write::{Call, Done, MAX_BATCH, Outcome, Prepared, Refusal, Submitted, Ticket};
