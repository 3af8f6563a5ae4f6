//! Calls, events and errors, with the indices of runtime 149.

use parity_scale_codec::Compact;
use scale_info::TypeInfo;

use super::frame::{AccountId32, BoundedVec, Bytes, DispatchError, DispatchInfo};
use super::grid::{Contract, PublicIp, Twin};

#[derive(TypeInfo)]
pub struct Runtime;

#[derive(TypeInfo)]
pub enum RuntimeCall {
    #[codec(index = 1)]
    Timestamp(TimestampCall),
    #[codec(index = 3)]
    Utility(UtilityCall),
    #[codec(index = 25)]
    TfgridModule(TfgridCall),
    #[codec(index = 26)]
    SmartContractModule(ContractCall),
}

#[derive(TypeInfo)]
pub enum RuntimeEvent {
    #[codec(index = 0)]
    System(SystemEvent),
    #[codec(index = 3)]
    Utility(UtilityEvent),
    #[codec(index = 20)]
    Balances(BalancesEvent),
    #[codec(index = 21)]
    TransactionPayment(PaymentEvent),
    #[codec(index = 25)]
    TfgridModule(TfgridEvent),
    #[codec(index = 26)]
    SmartContractModule(ContractEvent),
}

#[derive(TypeInfo)]
pub enum SystemEvent {
    ExtrinsicSuccess { dispatch_info: DispatchInfo },
    ExtrinsicFailed { dispatch_error: DispatchError, dispatch_info: DispatchInfo },
}

#[derive(TypeInfo)]
pub enum TimestampCall {
    set { now: Compact<u64> },
}

#[derive(TypeInfo)]
pub enum UtilityCall {
    #[codec(index = 0)]
    batch { calls: Vec<RuntimeCall> },
    #[codec(index = 2)]
    batch_all { calls: Vec<RuntimeCall> },
    #[codec(index = 4)]
    force_batch { calls: Vec<RuntimeCall> },
}

#[derive(TypeInfo)]
pub enum UtilityEvent {
    BatchInterrupted { index: u32, error: DispatchError },
    BatchCompleted,
    BatchCompletedWithErrors,
    ItemCompleted,
    ItemFailed { error: DispatchError },
}

#[derive(TypeInfo)]
pub enum UtilityError {
    TooManyCalls,
}

#[derive(TypeInfo)]
pub enum BalancesEvent {
    #[codec(index = 8)]
    Withdraw { who: AccountId32, amount: u128 },
}

#[derive(TypeInfo)]
pub enum PaymentEvent {
    TransactionFeePaid { who: AccountId32, actual_fee: u128, tip: u128 },
}

#[derive(TypeInfo)]
pub enum TfgridCall {
    #[codec(index = 17)]
    create_twin { relay: Option<Bytes>, pk: Option<Bytes> },
    #[codec(index = 18)]
    update_twin { relay: Option<Bytes>, pk: Option<Bytes> },
    #[codec(index = 25)]
    user_accept_tc { document_link: Bytes, document_hash: Bytes },
}

#[derive(TypeInfo)]
pub enum TfgridEvent {
    #[codec(index = 11)]
    TwinStored(Twin),
    #[codec(index = 12)]
    TwinUpdated(Twin),
}

#[derive(TypeInfo)]
pub enum TfgridError {
    TwinNotExists = 27,
    TwinWithPubkeyExists = 28,
    UnauthorizedToUpdateTwin = 30,
    UserDidNotSignTermsAndConditions = 39,
    InvalidRelayAddress = 113,
}

#[derive(TypeInfo)]
pub enum ContractCall {
    create_node_contract {
        node_id: u32,
        deployment_hash: [u8; 32],
        deployment_data: Bytes,
        public_ips: u32,
        solution_provider_id: Option<u64>,
    },
    update_node_contract {
        contract_id: u64,
        deployment_hash: [u8; 32],
        deployment_data: Bytes,
    },
    cancel_contract {
        contract_id: u64,
    },
}

#[derive(TypeInfo)]
pub enum ContractEvent {
    #[codec(index = 0)]
    ContractCreated(Contract),
    #[codec(index = 1)]
    ContractUpdated(Contract),
    #[codec(index = 2)]
    NodeContractCanceled { contract_id: u64, node_id: u32, twin_id: u32 },
    #[codec(index = 5)]
    IPsFreed { contract_id: u64, public_ips: BoundedVec<PublicIp> },
}

#[derive(TypeInfo)]
pub enum ContractError {
    TwinNotExists = 0,
    NodeNotExists = 1,
    FarmNotExists = 2,
    FarmHasNotEnoughPublicIPs = 3,
    FarmHasNotEnoughPublicIPsFree = 4,
    FailedToReserveIP = 5,
    FailedToFreeIPs = 6,
    ContractNotExists = 7,
    TwinNotAuthorizedToUpdateContract = 8,
    TwinNotAuthorizedToCancelContract = 9,
    PricingPolicyNotExists = 12,
    ContractIsNotUnique = 13,
    TFTPriceValueError = 18,
    NotEnoughResourcesOnNode = 19,
    NodeNotAvailableToDeploy = 25,
    CannotUpdateContractInGraceState = 26,
    NoSuchSolutionProvider = 34,
}
