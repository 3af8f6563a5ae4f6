//! A small client, which encodes by hand and reads through the metadata that the chain serves.

use std::time::Duration;

use frame_metadata::v14::StorageEntryType;
use frame_metadata::{RuntimeMetadata, RuntimeMetadataPrefixed};
use keelyard_clouds::threefold::chain::{
    Chain, ChainOptions, Farm, KeyType, Layout, Node, Outcome, PublicConfig, PublicIp, RpcError, Signer, TFT,
    Twin, address,
};
use parity_scale_codec::{Compact, Decode, Encode};
use scale_value::{At, ValueDef};
use serde_json::{Value, json};
use sp_crypto_hashing::{blake2_128, blake2_256, twox_128};

pub const BLOCK: Duration = Duration::from_secs(6);
pub const TWIN: u32 = 42;
pub const NODE: u32 = 11;
/// Of the 64 blocks for which an extrinsic is valid, as an era's low bits.
const PERIOD_BITS: u16 = 5;

pub fn vectors() -> Value {
    serde_json::from_str(include_str!("../../../../vectors/threefold.json")).unwrap()
}

pub fn unhex(text: &Value) -> Vec<u8> {
    hex::decode(text.as_str().unwrap().trim_start_matches("0x")).unwrap()
}

pub fn to_hex(bytes: &[u8]) -> String {
    format!("0x{}", hex::encode(bytes))
}

pub fn key(pallet: &str, item: &str, parts: &[Vec<u8>]) -> String {
    let mut key = [twox_128(pallet.as_bytes()), twox_128(item.as_bytes())].concat();
    key.extend(parts.iter().flat_map(|part| [&blake2_128(part), &part[..]].concat()));
    to_hex(&key)
}

pub struct Terms {
    pub nonce: u32,
    pub tip: u128,
    pub birth: u32,
    pub spec_version: u32,
    pub transaction_version: u32,
    pub genesis: [u8; 32],
    pub hash_if_long: bool,
}

pub struct Wallet {
    pub chain: Chain,
    pub signer: Signer,
}

impl Wallet {
    /// The user of the vectors, on a grid of one node whose farm has one address.
    pub fn new(layout: Layout, key_type: KeyType) -> Self {
        let chain = Chain::new(ChainOptions { layout, ..ChainOptions::default() });
        let secret = unhex(&vectors()["identities"]["cases"][0]["mini_secret"]);
        let signer = Signer::new(key_type, secret.try_into().unwrap());
        chain.set_balance(signer.account(), 10 * TFT);
        chain.put_twin(Twin { id: TWIN, account: signer.account(), relay: None, pk: None });
        let ip = PublicIp { ip: "203.0.113.7/24".into(), gateway: "203.0.113.1".into(), contract: 0 };
        chain.put_farm(Farm { id: 1, name: "farm".into(), ips: vec![ip], ..Farm::default() });
        let public_config = Some(PublicConfig { ipv4: "203.0.113.2/24".into(), ..PublicConfig::default() });
        chain.put_node(Node { id: NODE, farm: 1, twin: 21, public_config, ..Node::default() });
        Self { chain, signer }
    }

    pub fn ask(&self, method: &str, params: Value) -> Value {
        self.chain.call(method, &params).unwrap()
    }

    pub fn hash_of(&self, block: u32) -> Value {
        self.ask("chain_getBlockHash", json!([block]))
    }

    pub fn terms(&self) -> Terms {
        let number = |value: &Value| u32::try_from(value.as_u64().unwrap()).unwrap();
        let version = self.ask("state_getRuntimeVersion", json!([]));
        Terms {
            nonce: number(&self.ask("system_accountNextIndex", json!([address(&self.signer.account())]))),
            tip: 0,
            birth: self.chain.finalized(),
            spec_version: number(&version["specVersion"]),
            transaction_version: number(&version["transactionVersion"]),
            genesis: unhex(&self.hash_of(0)).try_into().unwrap(),
            hash_if_long: true,
        }
    }

    pub fn sign(&self, call: &[u8], terms: &Terms) -> String {
        let era = PERIOD_BITS | (((terms.birth % 64) as u16) << 4);
        let extensions = (era, Compact(terms.nonce), Compact(terms.tip)).encode();
        let implied = (terms.spec_version, terms.transaction_version, terms.genesis).encode();
        let mut payload = [call, &extensions, &implied, &unhex(&self.hash_of(terms.birth))].concat();
        if payload.len() > 256 && terms.hash_if_long {
            payload = blake2_256(&payload).to_vec();
        }
        let kind = u8::from(self.signer.key_type() == KeyType::Sr25519);
        let head = (0x84_u8, 0_u8, self.signer.account(), kind, self.signer.sign(&payload)).encode();
        to_hex(&[&head, &extensions, call].concat().encode())
    }

    pub fn submit(&self, extrinsic: &str) -> Result<Value, RpcError> {
        self.chain.call("author_submitExtrinsic", &json!([extrinsic]))
    }

    pub fn outcome(&self) -> Outcome {
        self.chain.extrinsics().pop().unwrap().outcome
    }

    /// Has the call included, and gives the names of its events, with that of an error after its event's.
    pub async fn run(&self, call: &[u8]) -> String {
        self.submit(&self.sign(call, &self.terms())).unwrap();
        tokio::time::sleep(BLOCK).await;
        self.events()
    }

    fn events(&self) -> String {
        let encoded = unhex(&self.ask("state_getMetadata", json!([])));
        let RuntimeMetadata::V14(metadata) = RuntimeMetadataPrefixed::decode(&mut &encoded[..]).unwrap().1
        else {
            panic!("not V14");
        };
        let system = metadata.pallets[0].storage.as_ref().unwrap();
        let entry = system.entries.iter().find(|entry| entry.name == "Events").unwrap();
        let StorageEntryType::Plain(ty) = &entry.ty else { panic!("Events is a map") };
        let decode = |bytes: &[u8], ty| {
            scale_value::scale::decode_as_type(&mut &*bytes, ty, &metadata.types).unwrap().remove_context()
        };
        let records =
            decode(&unhex(&self.ask("state_getStorage", json!([key("System", "Events", &[])]))), ty.id);
        let mut names = vec![];
        // The first is the timestamp's.
        for record in (1..).map_while(|index| records.at(index)) {
            let event = record.at("event").unwrap().at(0).unwrap();
            names.push(variant_name(event));
            if let Some(error) =
                event.at("dispatch_error").or(event.at("error")).and_then(|error| error.at(0))
            {
                let byte = |value: Option<&scale_value::Value>| value.unwrap().as_u128().unwrap() as u8;
                let pallet = metadata.pallets.iter().find(|pallet| pallet.index == byte(error.at("index")));
                let ty = pallet.unwrap().error.as_ref().unwrap().ty.id;
                names.push(variant_name(&decode(&[byte(error.at("error").at(0))], ty)));
            }
        }
        names.retain(|name| !["Withdraw", "TransactionFeePaid"].contains(&name.as_str()));
        names.join(" ")
    }
}

fn variant_name(value: &scale_value::Value) -> String {
    let ValueDef::Variant(variant) = &value.value else { panic!("{value} is no variant") };
    variant.name.clone()
}
