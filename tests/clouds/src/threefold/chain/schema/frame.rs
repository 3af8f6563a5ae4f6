//! Substrate's own types.

use std::marker::PhantomData;

use parity_scale_codec::Compact;
use scale_info::TypeInfo;

#[derive(TypeInfo)]
pub struct AccountId32([u8; 32]);

#[derive(TypeInfo)]
pub struct H256([u8; 32]);

#[derive(TypeInfo)]
pub struct BoundedVec<T>(Vec<T>);

pub type Bytes = BoundedVec<u8>;

#[derive(TypeInfo)]
pub struct AccountInfo {
    nonce: u32,
    consumers: u32,
    providers: u32,
    sufficients: u32,
    data: AccountData,
}

#[derive(TypeInfo)]
pub struct AccountData {
    free: u128,
    reserved: u128,
    frozen: u128,
    flags: ExtraFlags,
}

#[derive(TypeInfo)]
pub struct ExtraFlags(u128);

#[derive(TypeInfo)]
pub struct EventRecord<E, T> {
    phase: Phase,
    event: E,
    topics: Vec<T>,
}

#[derive(TypeInfo)]
pub enum Phase {
    ApplyExtrinsic(u32),
    Finalization,
    Initialization,
}

#[derive(TypeInfo)]
pub struct DispatchInfo {
    weight: Weight,
    class: DispatchClass,
    pays_fee: Pays,
}

#[derive(TypeInfo)]
pub struct Weight {
    ref_time: Compact<u64>,
    proof_size: Compact<u64>,
}

#[derive(TypeInfo)]
pub enum DispatchClass {
    Normal,
    Operational,
    Mandatory,
}

#[derive(TypeInfo)]
pub enum Pays {
    Yes,
    No,
}

#[derive(TypeInfo)]
pub enum DispatchError {
    Other,
    CannotLookup,
    BadOrigin,
    Module(ModuleError),
}

#[derive(TypeInfo)]
pub struct ModuleError {
    index: u8,
    error: [u8; 4],
}

#[derive(TypeInfo)]
pub struct UncheckedExtrinsic<Address, Call, Signature, Extra>(
    Vec<u8>,
    PhantomData<(Address, Call, Signature, Extra)>,
);

#[derive(TypeInfo)]
pub enum MultiAddress<AccountId, AccountIndex> {
    Id(AccountId),
    Index(Compact<AccountIndex>),
    Raw(Vec<u8>),
    Address32([u8; 32]),
    Address20([u8; 20]),
}

#[derive(TypeInfo)]
pub enum MultiSignature {
    Ed25519([u8; 64]),
    Sr25519([u8; 64]),
    Ecdsa([u8; 65]),
}

/// The other 254 mortal variants are added to the registry.
#[derive(TypeInfo)]
pub enum Era {
    Immortal,
    Mortal1(u8),
}

#[derive(TypeInfo)]
pub struct CheckNonZeroSender;

#[derive(TypeInfo)]
pub struct CheckSpecVersion;

#[derive(TypeInfo)]
pub struct CheckTxVersion;

#[derive(TypeInfo)]
pub struct CheckGenesis;

#[derive(TypeInfo)]
pub struct CheckMortality(Era);

#[derive(TypeInfo)]
pub struct CheckNonce(Compact<u32>);

#[derive(TypeInfo)]
pub struct CheckWeight;

#[derive(TypeInfo)]
pub struct ChargeTransactionPayment(Compact<u128>);

pub type Extensions = (
    CheckNonZeroSender,
    CheckSpecVersion,
    CheckTxVersion,
    CheckGenesis,
    CheckMortality,
    CheckNonce,
    CheckWeight,
    ChargeTransactionPayment,
);
