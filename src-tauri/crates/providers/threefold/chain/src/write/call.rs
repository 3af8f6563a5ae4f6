//! The changes that Keelyard asks of the chain.

use keelyard_model::{Error, Result};
use subxt::dynamic::Value;
use subxt::ext::scale_value::Composite;
use subxt::transactions::{DynamicPayload, dynamic};

use crate::block::{CONTRACTS, GRID, number};

/// So that a batch stays far below a block's weight.
pub const MAX_BATCH: usize = 25;
const MAX_DATA_BYTES: usize = 512;

/// `hash` is a deployment's, as 32 hexadecimal digits. `data` is public.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Call {
    CreateContract { node_id: u32, hash: String, data: String, public_ips: u32 },
    UpdateContract { id: u64, hash: String, data: String },
    CancelContract { id: u64 },
    UpdateTwin { relay: String, pk: Vec<u8> },
}

pub(super) type Payload = DynamicPayload<Composite<()>>;

/// A batch goes on after a call that fails, so that no call's fate hangs on another's.
pub(super) fn payload(calls: &[Call]) -> Result<Payload> {
    calls.iter().try_for_each(Call::check)?;
    match calls {
        [only] => Ok(only.payload()),
        _ if calls.is_empty() || calls.len() > MAX_BATCH => {
            Err(Error::internal("a batch is empty or too long"))
        }
        _ => {
            let calls = Value::unnamed_composite(calls.iter().map(|call| call.payload().into_value()));
            Ok(dynamic("Utility", "force_batch", Composite::named([("calls", calls)])))
        }
    }
}

impl Call {
    pub(super) fn check(&self) -> Result<()> {
        let (Self::CreateContract { hash, data, .. } | Self::UpdateContract { hash, data, .. }) = self else {
            return Ok(());
        };
        if hash.len() != 32 {
            return Err(Error::internal("a deployment's hash is not 32 digits long"));
        }
        if data.len() > MAX_DATA_BYTES {
            let message = format!("A contract's description is over the chain's {MAX_DATA_BYTES} bytes.");
            return Err(Error::invalid(message, "Use shorter names."));
        }
        Ok(())
    }

    fn payload(&self) -> Payload {
        let some = |bytes: &[u8]| Value::unnamed_variant("Some", [Value::from_bytes(bytes)]);
        let (pallet, name, arguments) = match self {
            Self::CreateContract { node_id, hash, data, public_ips } => (
                CONTRACTS,
                "create_node_contract",
                vec![
                    ("node_id", number(*node_id)),
                    ("deployment_hash", Value::from_bytes(hash)),
                    ("deployment_data", Value::from_bytes(data)),
                    ("public_ips", number(*public_ips)),
                    ("solution_provider_id", Value::unnamed_variant("None", [])),
                ],
            ),
            Self::UpdateContract { id, hash, data } => (
                CONTRACTS,
                "update_node_contract",
                vec![
                    ("contract_id", number(*id)),
                    ("deployment_hash", Value::from_bytes(hash)),
                    ("deployment_data", Value::from_bytes(data)),
                ],
            ),
            Self::CancelContract { id } => (CONTRACTS, "cancel_contract", vec![("contract_id", number(*id))]),
            Self::UpdateTwin { relay, pk } => {
                (GRID, "update_twin", vec![("relay", some(relay.as_bytes())), ("pk", some(pk))])
            }
        };
        dynamic(pallet, name, Composite::named(arguments))
    }
}
