//! A V14 metadata of our own, so that the chain runs without TFChain's file.

// The types of these three are only described, never built, and bear the chain's names.
#[allow(dead_code)]
mod frame;
#[allow(dead_code, clippy::enum_variant_names)]
mod grid;
mod names;
#[allow(dead_code, non_camel_case_types, clippy::enum_variant_names, clippy::large_enum_variant)]
mod pallets;

use frame_metadata::v14::{
    ExtrinsicMetadata, PalletCallMetadata, PalletConstantMetadata, PalletErrorMetadata, PalletEventMetadata,
    PalletMetadata, PalletStorageMetadata, RuntimeMetadataV14, SignedExtensionMetadata, StorageEntryMetadata,
    StorageEntryModifier, StorageEntryType, StorageHasher,
};
use parity_scale_codec::Encode;
use scale_info::{TypeDef, TypeInfo, Variant, meta_type};

use super::calls::MAX_DEPLOYMENT_DATA;
use super::keys::SS58_PREFIX;
use super::pool::{BLOCK_HASH_COUNT, EXISTENTIAL_DEPOSIT};
use frame::*;
use grid::*;
use pallets::*;

pub fn first() -> RuntimeMetadataV14 {
    let mut metadata = RuntimeMetadataV14::new(pallets(), extrinsic(), meta_type::<Runtime>());
    for entry in &mut metadata.types.types {
        let ty = &mut entry.ty;
        let Some(name) = ty.path.ident().filter(|_| ty.path.segments.len() > 1) else { continue };
        ty.path.segments = names::path_of(&name);
        if let ("Era", TypeDef::Variant(era)) = (name.as_str(), &mut ty.type_def) {
            let mortal = era.variants[1].clone();
            let numbered = |index| Variant { name: format!("Mortal{index}"), index, ..mortal.clone() };
            era.variants.extend((2..=u8::MAX).map(numbered));
        }
    }
    metadata
}

/// Indices are passed on to a neighbour, so a remembered one gives a wrong answer rather than none.
pub fn second() -> RuntimeMetadataV14 {
    let mut metadata = first();
    // System is pallet 0 on every chain.
    rotate(metadata.pallets.iter_mut().skip(1).map(|pallet| &mut pallet.index));
    for entry in &mut metadata.types.types {
        let TypeDef::Variant(choice) = &mut entry.ty.type_def else { continue };
        match entry.ty.path.ident().as_deref() {
            Some("Call" | "Event" | "Error") => {
                rotate(choice.variants.iter_mut().map(|variant| &mut variant.index));
            }
            Some("RuntimeCall" | "RuntimeEvent") => {
                for variant in &mut choice.variants {
                    let pallet = metadata.pallets.iter().find(|pallet| pallet.name == variant.name);
                    variant.index = pallet.expect("a variant for each pallet").index;
                }
            }
            _ => continue,
        }
        choice.variants.sort_by_key(|variant| variant.index);
    }
    metadata.pallets.sort_by_key(|pallet| pallet.index);
    metadata
}

fn rotate<'a>(indices: impl Iterator<Item = &'a mut u8>) {
    let mut indices: Vec<_> = indices.collect();
    let mut rotated: Vec<u8> = indices.iter().map(|index| **index).collect();
    rotated.rotate_left(1);
    for (index, new) in indices.iter_mut().zip(rotated) {
        **index = new;
    }
}

fn pallets() -> Vec<PalletMetadata> {
    let system = vec![
        map::<AccountId32, AccountInfo>("Account", Some(80)),
        plain::<u32>("Number", 4),
        plain::<Vec<EventRecord<RuntimeEvent, H256>>>("Events", 1),
    ];
    let grid = vec![
        map::<u32, Farm>("Farms", None),
        map::<u32, Node>("Nodes", None),
        map::<u32, u32>("NodeIdByTwinID", Some(4)),
        map::<u32, NodePower>("NodePower", Some(2)),
        map::<u32, Twin>("Twins", None),
        map::<AccountId32, u32>("TwinIdByAccountID", None),
        map::<u32, PricingPolicy>("PricingPolicies", None),
    ];
    let by_node_and_hash = StorageEntryType::Map {
        hashers: vec![StorageHasher::Blake2_128Concat; 2],
        key: meta_type::<(u32, [u8; 32])>(),
        value: meta_type::<u64>(),
    };
    let contracts = vec![
        map::<u64, Contract>("Contracts", None),
        entry("ContractIDByNodeIDAndHash", by_node_and_hash, Some(8)),
        map::<u32, Vec<u64>>("ActiveNodeContracts", Some(1)),
        map::<u32, u64>("ActiveRentContractForNode", None),
        map::<u32, u64>("DedicatedNodesExtraFee", Some(8)),
        plain::<u64>("ContractID", 8),
    ];
    let prices = ["TftPrice", "AverageTftPrice", "MinTftPrice", "MaxTftPrice"];
    vec![
        PalletMetadata {
            event: events::<SystemEvent>(),
            constants: vec![
                constant("BlockHashCount", BLOCK_HASH_COUNT),
                constant("SS58Prefix", u16::from(SS58_PREFIX)),
            ],
            ..pallet("System", 0, system)
        },
        PalletMetadata {
            calls: calls::<TimestampCall>(),
            constants: vec![constant("MinimumPeriod", 3000_u64)],
            ..pallet("Timestamp", 1, vec![plain::<u64>("Now", 8)])
        },
        PalletMetadata {
            calls: calls::<UtilityCall>(),
            event: events::<UtilityEvent>(),
            error: errors::<UtilityError>(),
            ..pallet("Utility", 3, vec![])
        },
        PalletMetadata {
            event: events::<BalancesEvent>(),
            constants: vec![constant("ExistentialDeposit", EXISTENTIAL_DEPOSIT)],
            ..pallet("Balances", 20, vec![])
        },
        PalletMetadata { event: events::<PaymentEvent>(), ..pallet("TransactionPayment", 21, vec![]) },
        PalletMetadata {
            calls: calls::<TfgridCall>(),
            event: events::<TfgridEvent>(),
            error: errors::<TfgridError>(),
            ..pallet("TfgridModule", 25, grid)
        },
        PalletMetadata {
            calls: calls::<ContractCall>(),
            event: events::<ContractEvent>(),
            error: errors::<ContractError>(),
            constants: vec![constant("MaxDeploymentDataLength", MAX_DEPLOYMENT_DATA as u32)],
            ..pallet("SmartContractModule", 26, contracts)
        },
        pallet("TFTPriceModule", 28, prices.map(|name| plain::<u32>(name, 4)).into()),
    ]
}

fn extrinsic() -> ExtrinsicMetadata {
    type Address = MultiAddress<AccountId32, ()>;
    ExtrinsicMetadata {
        ty: meta_type::<UncheckedExtrinsic<Address, RuntimeCall, MultiSignature, Extensions>>(),
        version: 4,
        signed_extensions: vec![
            extension::<CheckNonZeroSender, ()>("CheckNonZeroSender"),
            extension::<CheckSpecVersion, u32>("CheckSpecVersion"),
            extension::<CheckTxVersion, u32>("CheckTxVersion"),
            extension::<CheckGenesis, H256>("CheckGenesis"),
            extension::<CheckMortality, H256>("CheckMortality"),
            extension::<CheckNonce, ()>("CheckNonce"),
            extension::<CheckWeight, ()>("CheckWeight"),
            extension::<ChargeTransactionPayment, ()>("ChargeTransactionPayment"),
        ],
    }
}

trait Described: TypeInfo + 'static {}
impl<T: TypeInfo + 'static> Described for T {}

fn extension<Sent: Described, Implied: Described>(identifier: &'static str) -> SignedExtensionMetadata {
    SignedExtensionMetadata { identifier, ty: meta_type::<Sent>(), additional_signed: meta_type::<Implied>() }
}

fn pallet(name: &'static str, index: u8, entries: Vec<StorageEntryMetadata>) -> PalletMetadata {
    let storage = (!entries.is_empty()).then_some(PalletStorageMetadata { prefix: name, entries });
    PalletMetadata { name, index, storage, calls: None, event: None, error: None, constants: vec![] }
}

fn calls<T: Described>() -> Option<PalletCallMetadata> {
    Some(PalletCallMetadata { ty: meta_type::<T>() })
}

fn events<T: Described>() -> Option<PalletEventMetadata> {
    Some(PalletEventMetadata { ty: meta_type::<T>() })
}

fn errors<T: Described>() -> Option<PalletErrorMetadata> {
    Some(PalletErrorMetadata { ty: meta_type::<T>() })
}

fn constant<T: Described + Encode>(name: &'static str, value: T) -> PalletConstantMetadata {
    PalletConstantMetadata { name, ty: meta_type::<T>(), value: value.encode(), docs: vec![] }
}

fn plain<T: Described>(name: &'static str, default_zeros: usize) -> StorageEntryMetadata {
    entry(name, StorageEntryType::Plain(meta_type::<T>()), Some(default_zeros))
}

fn map<K: Described, V: Described>(name: &'static str, default_zeros: Option<usize>) -> StorageEntryMetadata {
    let hashers = vec![StorageHasher::Blake2_128Concat];
    let ty = StorageEntryType::Map { hashers, key: meta_type::<K>(), value: meta_type::<V>() };
    entry(name, ty, default_zeros)
}

/// An absent value reads as `default_zeros` zero bytes, or else as none.
fn entry(name: &'static str, ty: StorageEntryType, default_zeros: Option<usize>) -> StorageEntryMetadata {
    let modifier = default_zeros.map_or(StorageEntryModifier::Optional, |_| StorageEntryModifier::Default);
    StorageEntryMetadata { name, modifier, ty, default: vec![0; default_zeros.unwrap_or(1)], docs: vec![] }
}
