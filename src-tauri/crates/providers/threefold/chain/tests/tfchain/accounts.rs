use keelyard_model::{Result, Secret};
use keelyard_tfchain::{Account, Endpoints, KeyType, Network};

use crate::support::MNEMONIC;

fn account(fields: &[(&str, &str)]) -> Result<Account> {
    let fields = [("mnemonic", MNEMONIC)].iter().chain(fields);
    Account::of(Some(&fields.map(|(key, value)| (key.to_string(), Secret::new(*value))).collect()))
}

#[test]
fn each_network_has_its_addresses_and_each_can_be_replaced() {
    let main = account(&[]).unwrap();
    assert_eq!((main.network, main.identity.key_type()), (Network::Main, KeyType::Sr25519));
    let expected = Endpoints {
        chain: "wss://tfchain.grid.tf/ws".into(),
        relay: "wss://relay.grid.tf".into(),
        proxy: "https://gridproxy.grid.tf".into(),
        kyc: "https://kyc.grid.tf".into(),
        hub: "https://hub.grid.tf".into(),
    };
    assert_eq!(main.endpoints, expected);

    let dev =
        account(&[("network", " Dev "), ("keyType", "ed25519"), ("relay", "ws://127.0.0.1:9/")]).unwrap();
    assert_eq!(dev.identity.key_type(), KeyType::Ed25519);
    assert_eq!(dev.endpoints.chain, "wss://tfchain.dev.grid.tf/ws");
    assert_eq!((&*dev.endpoints.relay, &*dev.endpoints.relay_host()), ("ws://127.0.0.1:9", "127.0.0.1"));
}

#[test]
fn a_bad_field_is_named_and_not_quoted() {
    for (key, value, at_fault) in [
        ("mnemonic", " ", "mnemonic"),
        ("keyType", "hunter2", "keyType"),
        ("network", "hunter2", "network"),
        ("network", "custom", "chain"),
        ("chain", "ws://chain.example/hunter2", "chain"),
        ("chain", "https://chain.example", "chain"),
        ("relay", "wss://relay.example/?hunter2", "relay"),
        ("proxy", "https://me:hunter2@proxy.example", "proxy"),
        ("kyc", "http://kyc.example", "kyc"),
        ("hub", "hunter2", "hub"),
    ] {
        let error = account(&[(key, value)]).err().unwrap();
        assert_eq!(error.field.as_deref(), Some(at_fault));
        assert!(!error.to_string().contains("hunter2"), "{error}");
    }
}
