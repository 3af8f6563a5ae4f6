//! What the pool refuses, and what happens to an extrinsic over time.

use keelyard_clouds::threefold::chain::{Fate, KeyType, Layout, Outcome};
use parity_scale_codec::{Compact, Encode};
use serde_json::{Value, json};
use sp_crypto_hashing::blake2_256;
use tokio::time::sleep;

use super::wallet::{BLOCK, NODE, Terms, Wallet, key, to_hex, unhex};
use super::{cancel, create};

const BAD_SIGNATURE: &str = "1010 Transaction has a bad signature";

fn refusal(wallet: &Wallet, extrinsic: &str) -> String {
    let error = wallet.submit(extrinsic).unwrap_err();
    match error.code {
        1010 => format!("1010 {}", error.data.unwrap().as_str().unwrap()),
        code => code.to_string(),
    }
}

#[tokio::test(start_paused = true)]
async fn a_signature_must_cover_the_call_the_chain_and_its_versions() {
    for key_type in [KeyType::Sr25519, KeyType::Ed25519] {
        let wallet = Wallet::new(Layout::First, key_type);
        let (good, long) =
            (wallet.terms(), (26_u8, 0_u8, NODE, [b'a'; 32], vec![0_u8; 512], 0_u32, 0_u8).encode());
        for terms in [
            Terms { genesis: [7; 32], ..good },
            Terms { spec_version: good.spec_version - 1, ..good },
            Terms { transaction_version: good.transaction_version + 1, ..good },
            Terms { hash_if_long: false, ..good },
        ] {
            assert_eq!(refusal(&wallet, &wallet.sign(&long, &terms)), BAD_SIGNATURE);
        }
        let altered = wallet.sign(&cancel(1), &good).replace("1a020100000000000000", "1a020200000000000000");
        assert_eq!(refusal(&wallet, &altered), BAD_SIGNATURE);
        let too_long = (26_u8, 0_u8, NODE, [b'a'; 32], vec![0_u8; 513], 0_u32, 0_u8).encode();
        assert_eq!(refusal(&wallet, &wallet.sign(&too_long, &good)), "1002");
        assert_eq!(refusal(&wallet, "0x0400"), "1002");
        assert_eq!(wallet.chain.extrinsics(), []);
        assert_eq!(wallet.run(&long).await, "ContractCreated ExtrinsicSuccess");
    }
}

#[tokio::test(start_paused = true)]
async fn a_nonce_is_used_once_and_in_order_and_a_failed_call_is_paid_for() {
    let wallet = Wallet::new(Layout::First, KeyType::Sr25519);
    let (terms, account) = (wallet.terms(), wallet.signer.account());
    let before = wallet.chain.balance(&account);
    let second = wallet.sign(&cancel(2), &Terms { nonce: 1, ..terms });
    wallet.submit(&second).unwrap();
    sleep(BLOCK).await;
    assert_eq!((wallet.outcome(), wallet.terms().nonce), (Outcome::Pending, 0));
    assert_eq!(wallet.ask("author_pendingExtrinsics", json!([])), json!([]));

    wallet.submit(&wallet.sign(&cancel(8), &terms)).unwrap();
    assert_eq!(refusal(&wallet, &wallet.sign(&cancel(9), &terms)), "1014");
    let first = wallet.sign(&cancel(1), &Terms { tip: 5, ..terms });
    assert_eq!(wallet.submit(&first).unwrap(), to_hex(&blake2_256(&unhex(&json!(first)))));
    assert_eq!(refusal(&wallet, &first), "1013");
    assert_eq!(wallet.terms().nonce, 2);
    sleep(BLOCK).await;
    let body = wallet.ask("chain_getBlock", json!([]))["block"]["extrinsics"].take();
    assert_eq!(body.as_array().unwrap()[1..], [json!(first), json!(second)]);
    let bytes = (first.len() + second.len()) as u128 / 2 - 2;
    assert_eq!(before - wallet.chain.balance(&account), 2 * 10_000 + bytes + 5);

    assert_eq!(refusal(&wallet, &first), "1012");
    assert_eq!(refusal(&wallet, &wallet.sign(&cancel(3), &terms)), "1010 Transaction is outdated");
    wallet.chain.set_balance(account, 10_000);
    assert!(refusal(&wallet, &wallet.sign(&cancel(3), &wallet.terms())).starts_with("1010 Inability to pay"));
}

#[tokio::test(start_paused = true)]
async fn an_extrinsic_lands_within_its_era_or_never() {
    let wallet = Wallet::new(Layout::First, KeyType::Sr25519);
    let (chain, terms) = (&wallet.chain, wallet.terms());
    let extrinsic = wallet.sign(&create(b'a', 0), &terms);
    chain.next_extrinsic(Fate::Dropped);
    wallet.submit(&extrinsic).unwrap();
    sleep(BLOCK).await;
    assert_eq!((wallet.outcome(), chain.pending(), chain.contracts()), (Outcome::Dropped, 0, vec![]));

    // The last block of its era.
    chain.next_extrinsic(Fate::Delayed(BLOCK * 59));
    wallet.submit(&extrinsic).unwrap();
    assert_eq!(wallet.ask("author_pendingExtrinsics", json!([])), json!([extrinsic]));
    sleep(BLOCK * 1000).await;
    assert_eq!(wallet.outcome(), Outcome::Succeeded { block: terms.birth + 63 });

    let terms = wallet.terms();
    chain.next_extrinsic(Fate::Delayed(BLOCK * 61));
    wallet.submit(&wallet.sign(&create(b'b', 0), &terms)).unwrap();
    sleep(BLOCK * 61).await;
    let late = || refusal(&wallet, &wallet.sign(&create(b'c', 0), &terms));
    assert_eq!(late(), "1010 Transaction has an ancient birth block");
    sleep(BLOCK).await;
    assert_eq!(late(), BAD_SIGNATURE);
    assert_eq!((wallet.outcome(), chain.contracts().len()), (Outcome::Dropped, 1));
}

#[tokio::test(start_paused = true)]
async fn past_states_are_readable_until_they_are_pruned() {
    let wallet = Wallet::new(Layout::First, KeyType::Sr25519);
    let chain = &wallet.chain;
    let read = |block: &Value| {
        chain.call(
            "state_getStorage",
            &json!([key("SmartContractModule", "Contracts", &[1_u64.encode()]), block]),
        )
    };
    let finalized = || wallet.ask("chain_getFinalizedHead", json!([]));
    let first_parent = wallet.ask("chain_getHeader", json!([finalized()]))["parentHash"].take();
    assert_eq!(read(&first_parent), Ok(Value::Null));
    wallet.run(&create(b'a', 0)).await;
    let created = wallet.hash_of(chain.best());
    assert_eq!((read(&finalized()), chain.finalized_contract(1)), (Ok(Value::Null), None));
    sleep(BLOCK * 2).await;
    assert_eq!(finalized(), created);
    wallet.run(&cancel(1)).await;
    assert!(read(&created).unwrap().is_string() && read(&Value::Null).unwrap().is_null());

    let header = wallet.ask("chain_getHeader", json!([]));
    let [parent, state, extrinsics] =
        ["parentHash", "stateRoot", "extrinsicsRoot"].map(|name| unhex(&header[name]));
    let encoded = [parent, Compact(chain.best()).encode(), state, extrinsics, vec![0]].concat();
    assert_eq!(wallet.hash_of(chain.best()), to_hex(&blake2_256(&encoded)));
    assert_eq!(header["parentHash"], wallet.hash_of(chain.best() - 1));
    assert_eq!(wallet.hash_of(chain.best() + 1), Value::Null);

    let before = chain.best();
    sleep(BLOCK * 5_000_000).await;
    assert_eq!(chain.best(), before + 5_000_000);
    assert!(read(&created).unwrap_err().message.contains("State already discarded"));
    assert_eq!(read(&wallet.hash_of(chain.finalized() - 256)), Ok(Value::Null));
    assert_eq!(read(&wallet.hash_of(chain.finalized() - 257)).unwrap_err().code, 4003);
    assert_eq!(
        wallet.ask("chain_getBlock", json!([created]))["block"]["extrinsics"].as_array().unwrap().len(),
        2
    );
}

#[tokio::test(start_paused = true)]
async fn subscriptions_tell_of_an_extrinsic_and_of_an_upgrade() {
    let wallet = Wallet::new(Layout::First, KeyType::Sr25519);
    let mut connection = wallet.chain.connect();
    let request =
        |method, params| json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
    let told = |frames: &[String]| -> Value {
        frames
            .iter()
            .map(|frame| serde_json::from_str::<Value>(frame).unwrap()["params"]["result"].take())
            .collect()
    };
    let frames = connection.answer(&request("state_subscribeRuntimeVersion", json!([])));
    assert_eq!(told(&frames)[1]["specVersion"], 149);
    let extrinsic = wallet.sign(&create(b'a', 0), &wallet.terms());
    let frames = connection.answer(&request("author_submitAndWatchExtrinsic", json!([extrinsic])));
    assert_eq!(told(&frames[1..]), json!(["ready"]));
    sleep(BLOCK).await;
    let block = wallet.hash_of(wallet.chain.best());
    assert_eq!(told(&connection.news()), json!([{"inBlock": block}]));
    sleep(BLOCK * 2).await;
    assert_eq!(told(&connection.news()), json!([{"finalized": block}]));

    let old = wallet.terms();
    wallet.submit(&wallet.sign(&cancel(1), &old)).unwrap();
    wallet.chain.upgrade(Layout::Second);
    assert_eq!(told(&connection.news())[0]["specVersion"], 150);
    assert_eq!(wallet.outcome(), Outcome::Dropped);
    assert_ne!(wallet.ask("state_getMetadata", json!([])), wallet.ask("state_getMetadata", json!([block])));
    assert_eq!(refusal(&wallet, &wallet.sign(&cancel(1), &wallet.terms())), "1002");
    let moved_cancel = (28_u8, 0_u8, 1_u64).encode();
    assert_eq!(refusal(&wallet, &wallet.sign(&moved_cancel, &old)), BAD_SIGNATURE);
    assert_eq!(wallet.run(&moved_cancel).await, "NodeContractCanceled ExtrinsicSuccess");
    assert_eq!(wallet.run(&moved_cancel).await, "ExtrinsicFailed ContractNotExists");
}
