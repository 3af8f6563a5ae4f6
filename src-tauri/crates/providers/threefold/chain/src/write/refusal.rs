//! Why the chain would not do something, in words.

use keelyard_model::{Error, ErrorCode, text};
use subxt::Metadata;

use super::Call;
use crate::RpcError;
use crate::decoded::Decoded;

const TOP_UP: &str = "Send TFT to the account, then try again.";
const OTHER_NODE: &str = "Choose another node.";
const REFRESH: &str = "Refresh the cluster from the Grid.";
const DASHBOARD: &str = "Set the account up in the ThreeFold Dashboard.";

/// A call that was in a finalized block, and changed nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The chain's own, such as `ContractNotExists`.
    pub name: String,
    pub error: Error,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
}

impl Refusal {
    pub(super) fn of(call: &Call, dispatch_error: Decoded, metadata: &Metadata) -> Self {
        let name = name(dispatch_error, metadata).unwrap_or_else(|| "Unknown".into());
        let (code, why, action) = meaning(&name);
        let what = match call {
            Call::CreateContract { node_id, .. } => format!("a contract on node {node_id}"),
            Call::UpdateContract { id, .. } => format!("to update contract {id}"),
            Call::CancelContract { id } => format!("to cancel contract {id}"),
            Call::UpdateTwin { .. } => "to update the twin".into(),
        };
        let message = format!("TFChain refused {what}{why} ({}).", text::one_line(&name));
        Self { name, error: Error::new(code, message, action) }
    }
}

fn name(error: Decoded, metadata: &Metadata) -> Option<String> {
    if error.variant() != "Module" {
        let detail = error.inner().map(Decoded::variant).filter(|name| !name.is_empty());
        return Some(detail.unwrap_or(error.variant()).into());
    }
    let pallet = metadata.pallet_by_error_index(error.field("index").ok()?.number().ok()?)?;
    let index = *error.field("error").ok()?.numbers::<u8>().ok()?.first()?;
    Some(pallet.error_variant_by_index(index)?.name.clone())
}

fn meaning(name: &str) -> (ErrorCode, &'static str, &'static str) {
    use ErrorCode::{Conflict, Forbidden, Invalid, NotFound, Quota, Unauthorized};
    match name {
        "TwinNotExists" => (Unauthorized, ": the account has no twin", DASHBOARD),
        "UserDidNotSignTermsAndConditions" => (Forbidden, ": the terms are not accepted", DASHBOARD),
        "NodeNotExists" | "FarmNotExists" => (Invalid, ": there is no such node", OTHER_NODE),
        "NodeNotAvailableToDeploy" => (Quota, ": the node is on standby, or only for its renter", OTHER_NODE),
        "FarmHasNotEnoughPublicIPs" | "FarmHasNotEnoughPublicIPsFree" => {
            (Quota, ": its farm has no free public IPv4 address", "Choose a node in another farm.")
        }
        "ContractIsNotUnique" => (Conflict, ": the node has a contract for this deployment", REFRESH),
        "ContractNotExists" => (NotFound, ": it no longer exists", REFRESH),
        "TwinNotAuthorizedToUpdateContract" | "TwinNotAuthorizedToCancelContract" => {
            (Forbidden, ": it is another twin's", "Use the account that made it.")
        }
        "CannotUpdateContractInGraceState" => (Quota, ": it is unpaid", TOP_UP),
        "InsufficientBalance" | "FundsUnavailable" => (Quota, ": the balance is too low", TOP_UP),
        "InvalidRelayAddress" | "RelayTooShort" | "RelayTooLong" => {
            (Invalid, ": the relay's name is not valid", "Check the account's relay address.")
        }
        _ => (Conflict, "", "Look at the account in the ThreeFold Dashboard, then try again."),
    }
}

/// `None` unless the answer proves that the pool did not take the extrinsic. The error is transient
/// where signing anew can help.
pub(super) fn of_pool(answer: &RpcError) -> Option<Error> {
    const INVALID: i64 = 1010;
    const SAME_NONCE_WAITING: i64 = 1014;
    const POOL_FULL: i64 = 1016;
    let text = answer.text();
    match answer.code {
        INVALID if text.contains("pay some fees") => {
            Some(Error::new(ErrorCode::Quota, "The account cannot pay TFChain's fee.", TOP_UP))
        }
        INVALID if text.contains("outdated") => Some(nonce_clash()),
        SAME_NONCE_WAITING => Some(nonce_clash()),
        // As after a runtime upgrade that is not yet final, or a sleep that outlasted the era.
        INVALID | POOL_FULL => Some(void(&format!("TFChain did not take the transaction ({text})."))),
        _ => None,
    }
}

pub(super) fn nonce_clash() -> Error {
    void("Another program used this account on TFChain at the same moment.")
}

pub(super) fn expired() -> Error {
    void("The transaction expired before TFChain put it into a block.")
}

fn void(message: &str) -> Error {
    Error::new(ErrorCode::Unavailable, message, "It had no effect. Try again.")
}
