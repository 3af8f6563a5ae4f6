//! Turns names into indices and bytes, by one metadata.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use frame_metadata::v14::{PalletMetadata, RuntimeMetadataV14, StorageEntryType, StorageHasher};
use frame_metadata::{RuntimeMetadata, RuntimeMetadataPrefixed};
use parity_scale_codec::{Compact, Decode, Encode};
use scale_info::form::PortableForm;
use scale_info::{TypeDef, Variant};
use scale_value::Value;
use sp_crypto_hashing::twox_128;

use super::Layout;
use super::state::Failure;

pub const TRANSACTION_VERSION: u32 = 2;

pub struct Runtime {
    pub encoded: Vec<u8>,
    metadata: RuntimeMetadataV14,
    /// By the first 32 bytes of their keys.
    pub items: BTreeMap<Vec<u8>, Item>,
    call_type: u32,
    set_timestamp: [u8; 2],
}

/// A storage value or map.
pub struct Item {
    /// As in `System.Account`.
    pub name: String,
    /// The hasher and the type of each part of the key.
    pub key: Vec<(StorageHasher, u32)>,
    pub value: u32,
}

impl Runtime {
    pub fn of(layout: &Layout) -> Arc<Self> {
        static FIRST: LazyLock<Arc<Runtime>> = LazyLock::new(|| Runtime::own(super::schema::first()));
        static SECOND: LazyLock<Arc<Runtime>> = LazyLock::new(|| Runtime::own(super::schema::second()));
        match layout {
            Layout::First => FIRST.clone(),
            Layout::Second => SECOND.clone(),
            Layout::Real(encoded) => Self::decode(encoded.clone()),
        }
    }

    fn own(metadata: RuntimeMetadataV14) -> Arc<Self> {
        Self::decode(RuntimeMetadataPrefixed::from(metadata).encode())
    }

    fn decode(encoded: Vec<u8>) -> Arc<Self> {
        let Ok(RuntimeMetadataPrefixed(_, RuntimeMetadata::V14(metadata))) =
            Decode::decode(&mut &encoded[..])
        else {
            panic!("the layout is not a V14 metadata");
        };
        let extrinsic = metadata.types.resolve(metadata.extrinsic.ty.id).expect("the extrinsic's type");
        let call = extrinsic.type_params.iter().find(|parameter| parameter.name == "Call");
        let call_type = call.and_then(|call| call.ty).expect("the type of calls").id;
        let items = items_of(&metadata);
        let mut runtime = Self { encoded, metadata, items, call_type, set_timestamp: [0; 2] };
        let timestamp = runtime.pallet("Timestamp").expect("the Timestamp pallet");
        let set = timestamp.calls.as_ref().and_then(|calls| runtime.variant(calls.ty.id, "set"));
        runtime.set_timestamp = [timestamp.index, set.expect("Timestamp.set").index];
        Arc::new(runtime)
    }

    pub fn encode(&self, value: &Value, ty: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        scale_value::scale::encode_as_type(value, ty, &self.metadata.types, &mut bytes)
            .unwrap_or_else(|error| panic!("the metadata has no place for {value}: {error}"));
        bytes
    }

    /// Takes one value from the front of `bytes`.
    pub fn take(&self, bytes: &mut &[u8], ty: u32) -> Option<Value<u32>> {
        scale_value::scale::decode_as_type(bytes, ty, &self.metadata.types).ok()
    }

    pub fn take_call(&self, bytes: &mut &[u8]) -> Option<Value<u32>> {
        self.take(bytes, self.call_type)
    }

    /// The unsigned extrinsic that opens each block.
    pub fn timestamp_extrinsic(&self, milliseconds: u64) -> Vec<u8> {
        (4_u8, self.set_timestamp, Compact(milliseconds)).encode().encode()
    }

    /// The indices of the pallet and of its error.
    pub fn error_indices(&self, failure: Failure) -> (u8, u8) {
        let indices = self.pallet(failure.pallet).and_then(|pallet| {
            Some((pallet.index, self.variant(pallet.error.as_ref()?.ty.id, failure.error)?.index))
        });
        indices.unwrap_or_else(|| panic!("the metadata has no error {}.{}", failure.pallet, failure.error))
    }

    fn pallet(&self, name: &str) -> Option<&PalletMetadata<PortableForm>> {
        self.metadata.pallets.iter().find(|pallet| pallet.name == name)
    }

    fn variant(&self, ty: u32, name: &str) -> Option<&Variant<PortableForm>> {
        let TypeDef::Variant(choice) = &self.metadata.types.resolve(ty)?.type_def else { return None };
        choice.variants.iter().find(|variant| variant.name == name)
    }
}

fn items_of(metadata: &RuntimeMetadataV14) -> BTreeMap<Vec<u8>, Item> {
    let mut items = BTreeMap::new();
    for storage in metadata.pallets.iter().filter_map(|pallet| pallet.storage.as_ref()) {
        for entry in &storage.entries {
            let (key, value) = match &entry.ty {
                StorageEntryType::Plain(value) => (vec![], value.id),
                StorageEntryType::Map { hashers, key, value } => {
                    let parts = match metadata.types.resolve(key.id).map(|ty| &ty.type_def) {
                        Some(TypeDef::Tuple(tuple)) if hashers.len() > 1 => tuple.fields.clone(),
                        _ => vec![*key],
                    };
                    (hashers.iter().cloned().zip(parts.iter().map(|part| part.id)).collect(), value.id)
                }
            };
            let prefix = [twox_128(storage.prefix.as_bytes()), twox_128(entry.name.as_bytes())].concat();
            items.insert(prefix, Item { name: format!("{}.{}", storage.prefix, entry.name), key, value });
        }
    }
    items
}
