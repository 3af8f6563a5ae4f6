//! The TFChain simulator, against the known answers of the official client's libraries.

mod guards;
mod wallet;

use keelyard_clouds::threefold::chain::{
    Cause, ContractState, KeyType, Layout, Node, Signer, account_of, address,
};
use parity_scale_codec::{Compact, Encode};
use serde_json::{Value, json};

use wallet::{NODE, TWIN, Wallet, key, unhex, vectors};

fn create(hash: u8, public_ips: u32) -> Vec<u8> {
    (26_u8, 0_u8, NODE, [hash; 32], "", public_ips, None::<u64>).encode()
}

fn cancel(contract: u64) -> Vec<u8> {
    (26_u8, 2_u8, contract).encode()
}

#[test]
fn keys_and_addresses_are_those_of_the_vectors() {
    for case in vectors()["identities"]["cases"].as_array().unwrap() {
        for (key_type, name) in [(KeyType::Sr25519, "sr25519"), (KeyType::Ed25519, "ed25519")] {
            let account = Signer::new(key_type, unhex(&case["mini_secret"]).try_into().unwrap()).account();
            let ss58 = case[format!("{name}_address")].as_str().unwrap();
            assert_eq!(account.to_vec(), unhex(&case[format!("{name}_public")]));
            assert_eq!((address(&account).as_str(), account_of(ss58)), (ss58, Some(account)));
            assert_eq!(account_of(&format!("{}1", &ss58[..ss58.len() - 1])), None);
        }
    }
}

/// Runs the calls of the vectors and reads their keys. Gives all that was stored, apart from the time.
async fn follow_vectors(layout: Layout) -> Vec<Value> {
    let (wallet, vectors) = (Wallet::new(layout, KeyType::Sr25519), vectors()["chain"].take());
    let (chain, call) = (&wallet.chain, |index: usize| unhex(&vectors["calls"][index]["scale"]));
    // The vectors name contracts 1234 and 1235.
    let filler =
        |n: u64| chain.create_contract(TWIN, NODE, [n; 4].encode().try_into().unwrap(), "", 0).unwrap();
    for n in 1..1234 {
        chain.cancel_contract(filler(n));
    }
    assert_eq!(wallet.run(&call(0)).await, "ContractCreated ExtrinsicSuccess");
    assert_eq!(wallet.run(&call(1)).await, "ContractUpdated ExtrinsicSuccess");
    assert_eq!(wallet.run(&call(4)).await, "TwinUpdated ExtrinsicSuccess");

    let (contract, asked) = (chain.contract(1234).unwrap(), &vectors["calls"][0]["args"]);
    let data = asked["deployment_data"].as_str().unwrap();
    assert_eq!(contract.hash, asked["deployment_hash_ascii"].as_str().unwrap().as_bytes());
    let (account, pk) = (wallet.signer.account(), unhex(&vectors["calls"][4]["args"]["pk_hex"]));
    let ips = vec![("203.0.113.7/24", "203.0.113.1", 1234_u64)];
    let expected = [
        (3_u32, 0_u32, 1_u32, 0_u32, chain.balance(&account)).encode(),
        TWIN.encode(),
        (TWIN, account, Some("relay.grid.tf"), Compact(0_u8), Some(pk)).encode(),
        (6_u32, NODE, 1_u32, 21_u32).encode(),
        (4_u32, 0_u8, 1234_u64, TWIN, 0_u8, NODE, contract.hash, data, 1_u32, ips, None::<u64>).encode(),
        1234_u64.encode(),
    ];
    for (index, start) in expected.iter().enumerate() {
        let known = &vectors["storage_keys"][index];
        let stored = unhex(&wallet.ask("state_getStorage", json!([known["key"]])));
        assert!(stored.starts_with(start), "{}: {}", known["item"], hex::encode(stored));
    }

    let undone = "ExtrinsicFailed ContractNotExists";
    assert_eq!((wallet.run(&call(3)).await.as_str(), chain.contracts().len()), (undone, 1));
    chain.change_node(NODE, |node| node.rented_by = Some(TWIN));
    filler(1235);
    chain.start_grace_period(1235);
    chain.change_node(NODE, |node| (node.standby, node.dedicated) = (true, true));
    let mut keys = wallet.ask("state_getKeysPaged", json!(["0x", 1000]));
    let time = key("Timestamp", "Now", &[]);
    keys.as_array_mut().unwrap().retain(|key| *key != time);
    let mut stored = wallet.ask("state_queryStorageAt", json!([keys]));

    let both = "IPsFreed NodeContractCanceled ItemCompleted NodeContractCanceled ItemCompleted";
    assert_eq!(wallet.run(&call(3)).await, format!("{both} BatchCompleted ExtrinsicSuccess"));
    assert_eq!(wallet.run(&call(2)).await, undone);
    assert_eq!(chain.farm(1).unwrap().ips[0].contract, 0);
    for gone in [4, 5] {
        assert_eq!(
            wallet.ask("state_getStorage", json!([vectors["storage_keys"][gone]["key"]])),
            Value::Null
        );
    }
    serde_json::from_value(stored[0]["changes"].take()).unwrap()
}

#[tokio::test(start_paused = true)]
async fn our_metadata_follows_the_vectors() {
    let stored = follow_vectors(Layout::First).await;
    let active = key("SmartContractModule", "ActiveNodeContracts", &[NODE.encode()]);
    assert!(stored.contains(&json!([active, wallet::to_hex(&vec![1234_u64, 1235].encode())])));
}

#[tokio::test(start_paused = true)]
async fn the_real_metadata_follows_the_vectors_and_stores_the_same_bytes() {
    let Some(file) = keelyard_testbed::specification("tfchain-metadata.scale") else { return };
    let real = follow_vectors(Layout::Real(std::fs::read(file).unwrap())).await;
    assert_eq!(real, follow_vectors(Layout::First).await);
}

#[tokio::test(start_paused = true)]
async fn contracts_are_refused_for_the_pallets_reasons() {
    let wallet = Wallet::new(Layout::First, KeyType::Sr25519);
    let chain = &wallet.chain;
    let refused = async |call: Vec<u8>, error: &str| {
        assert_eq!(wallet.run(&call).await, format!("ExtrinsicFailed {error}"));
    };
    let update = |contract: u64| (26_u8, 1_u8, contract, [b'u'; 32], "").encode();
    let stranger = chain.add_twin([9; 32], None, None);
    let theirs = chain.create_contract(stranger, NODE, [b'a'; 32], "", 1).unwrap();
    refused(create(b'a', 0), "ContractIsNotUnique").await;
    refused(create(b'b', 1), "FarmHasNotEnoughPublicIPsFree").await;
    refused(create(b'b', 2), "FarmHasNotEnoughPublicIPs").await;
    refused(update(theirs), "TwinNotAuthorizedToUpdateContract").await;
    refused(cancel(theirs), "TwinNotAuthorizedToCancelContract").await;
    refused((25_u8, 18_u8, Some("relay:443"), None::<u8>).encode(), "InvalidRelayAddress").await;
    assert_eq!(chain.create_contract(99, NODE, [0; 32], "", 0), Err("TwinNotExists"));
    assert_eq!(chain.create_contract(TWIN, 99, [0; 32], "", 0), Err("NodeNotExists"));

    let node = chain.node(NODE).unwrap();
    for (changed, error) in [
        (Node { farm: 2, ..node.clone() }, "FarmNotExists"),
        (Node { standby: true, ..node.clone() }, "NodeNotAvailableToDeploy"),
        (Node { dedicated: true, ..node.clone() }, "NodeNotAvailableToDeploy"),
        (Node { rented_by: Some(stranger), ..node.clone() }, "NodeNotAvailableToDeploy"),
    ] {
        chain.put_node(changed);
        refused(create(b'b', 0), error).await;
    }
    chain.put_node(Node { dedicated: true, rented_by: Some(TWIN), ..node });
    let ours = chain.create_contract(TWIN, NODE, [b'b'; 32], "", 0).unwrap();
    chain.update_contract(ours, [b'c'; 32]);
    refused(create(b'c', 0), "ContractIsNotUnique").await;
    assert_eq!(wallet.run(&create(b'b', 0)).await, "ContractCreated ExtrinsicSuccess");
    chain.start_grace_period(ours);
    refused(update(ours), "CannotUpdateContractInGraceState").await;
    chain.end_grace_period(ours, false);
    refused(update(ours), "ContractNotExists").await;
    assert_eq!(chain.ended_contracts()[0].state, ContractState::Deleted(Cause::OutOfFunds));
}

#[tokio::test(start_paused = true)]
async fn each_kind_of_batch_treats_a_failure_in_its_own_way() {
    let (item, error) = ("ContractCreated ItemCompleted", "NotEnoughResourcesOnNode");
    for (kind, kept, events) in [
        (0_u8, 1, format!("{item} BatchInterrupted {error} ExtrinsicSuccess")),
        (2, 0, format!("ExtrinsicFailed {error}")),
        (4, 2, format!("{item} ItemFailed {error} {item} BatchCompletedWithErrors ExtrinsicSuccess")),
    ] {
        let wallet = Wallet::new(Layout::First, KeyType::Ed25519);
        wallet.chain.fail_call(2, "SmartContractModule", error);
        let head = (3_u8, kind, Compact(3_u8)).encode();
        let batch = [head, create(b'a', 0), create(b'b', 0), create(b'c', 0)].concat();
        assert_eq!((wallet.run(&batch).await, wallet.chain.contracts().len()), (events, kept));
    }
}
