//! Finds an extrinsic in finalized blocks, and reads from its events what became of each call.

use std::ops::RangeInclusive;

use keelyard_model::Result;
use serde::Deserialize;
use serde_json::json;
use subxt::dynamic::Value;
use subxt::events::Phase;
use subxt::ext::scale_value::Composite;
use subxt::utils::H256;

use super::{Call, Refusal};
use crate::block::CONTRACTS;
use crate::client::{from_hex, to_hex, unreadable};
use crate::decoded::Decoded;
use crate::{Block, Chain};

pub type Outcome = Result<Done, Refusal>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Done {
    /// The new contract's id.
    Created(u64),
    Applied,
}

pub(super) struct Place {
    block: H256,
    index: u32,
}

/// Servers keep blocks long after they have dropped their state.
pub(super) async fn find(
    chain: &Chain,
    extrinsic: &str,
    blocks: RangeInclusive<u64>,
) -> Result<Option<Place>> {
    #[derive(Deserialize)]
    struct Signed {
        block: Body,
    }
    #[derive(Deserialize)]
    struct Body {
        extrinsics: Vec<String>,
    }
    for number in blocks.rev() {
        let block = chain.block_hash(number).await?;
        let signed: Signed = chain.ask_for_block("chain_getBlock", json!([block])).await?;
        let mut extrinsics = (0..).zip(&signed.block.extrinsics);
        if let Some((index, _)) = extrinsics.find(|(_, it)| it.eq_ignore_ascii_case(extrinsic)) {
            return Ok(Some(Place { block, index }));
        }
    }
    Ok(None)
}

/// A signature covers the spec version, so the events are those of the runtime at `signed_at`, even in
/// a block that upgrades it.
pub(super) async fn read(
    chain: &Chain,
    signed_at: &Block,
    place: Place,
    calls: &[Call],
) -> Result<Vec<Outcome>> {
    let at = &signed_at.runtime.at;
    let key = to_hex(at.storage().entry(("System", "Events")).map_err(unreadable)?.key_prefix());
    let events: String = chain.ask_for_block("state_getStorage", json!([key, place.block])).await?;
    let events = at.events().from_bytes(from_hex(&events)?);
    let refused = |call, error: Decoded| Err(Refusal::of(call, error, at.metadata_ref()));
    let (mut outcomes, mut created) = (Vec::new(), None);
    for event in events.iter() {
        let event = event.map_err(unreadable)?;
        if event.phase() != Phase::ApplyExtrinsic(place.index) {
            continue;
        }
        let fields = Value::from(event.decode_fields_unchecked_as::<Composite<()>>().map_err(unreadable)?);
        let first = || Decoded(&fields).inner().ok_or_else(|| unreadable("an event is empty"));
        match (event.pallet_name(), event.event_name(), calls.get(outcomes.len())) {
            (CONTRACTS, "ContractCreated", _) => created = Some(first()?.field("contract_id")?.number()?),
            ("Utility", "ItemCompleted", Some(call)) => outcomes.push(Ok(done(call, created.take())?)),
            ("Utility", "ItemFailed", Some(call)) => {
                created = None;
                outcomes.push(refused(call, first()?));
            }
            ("System", "ExtrinsicFailed", _) => {
                let error = first()?;
                return Ok(calls.iter().map(|call| refused(call, error)).collect());
            }
            ("System", "ExtrinsicSuccess", None) => return Ok(outcomes),
            ("System", "ExtrinsicSuccess", Some(call)) if calls.len() == 1 => {
                return Ok(vec![Ok(done(call, created)?)]);
            }
            _ => {}
        }
    }
    Err(unreadable("its events do not say how a transaction ended"))
}

fn done(call: &Call, created: Option<u64>) -> Result<Done> {
    match call {
        Call::CreateContract { .. } => {
            created.map(Done::Created).ok_or_else(|| unreadable("its events do not name a new contract"))
        }
        _ => Ok(Done::Applied),
    }
}
