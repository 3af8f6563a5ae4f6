use keelyard_clouds::threefold::chain::AccountId;
use keelyard_clouds::threefold::rmb::{E2eKey, Envelope, verify_token};
use keelyard_clouds::threefold::{MNEMONIC, SEED_HEX, deployment_challenge};
use prost::Message;
use serde_json::{Value, json};

use super::user::{VECTORS, bytes};

fn cases(group: &str) -> &'static [Value] {
    let cases = VECTORS[group]["cases"].as_array().unwrap();
    assert!(!cases.is_empty());
    cases
}

fn identity(role: &Value) -> &'static Value {
    cases("identities").iter().find(|identity| identity["role"] == *role).unwrap()
}

fn account(role: &Value, scheme: &str) -> AccountId {
    bytes(&identity(role)[format!("{scheme}_public")]).try_into().unwrap()
}

#[test]
fn deployments_hash_as_the_official_client_and_the_node_hash_them() {
    for case in cases("deployments") {
        assert_eq!(deployment_challenge(&case["deployment"]).unwrap(), case["challenge"], "{}", case["name"]);
    }
    let go = &VECTORS["node_side"]["k3s_master_as_go_writes_it"];
    assert_eq!(md5::compute(deployment_challenge(&go["deployment"]).unwrap()).0[..], bytes(&go["hash"]));
    let light = &VECTORS["node_side"]["network_light_without_wireguard"];
    let challenge = deployment_challenge(&json!({"workloads": [light["workload"]]})).unwrap();
    assert_eq!(challenge, format!("000{}0", light["workload_challenge"].as_str().unwrap()));
}

#[test]
fn envelopes_decode_verify_and_expire() {
    for case in cases("envelopes") {
        let mut envelope = Envelope::decode(&bytes(&case["encoded_ed25519"])[..]).unwrap();
        assert_eq!(envelope.challenge()[..], bytes(&case["challenge_md5"]), "{}", case["name"]);
        assert!(envelope.is_signed_by(&account(&case["signer"], "ed25519")));
        envelope.signature = Some(bytes(&case["signature_sr25519"]));
        assert!(envelope.is_signed_by(&account(&case["signer"], "sr25519")));
        envelope.expiration += 1;
        assert!(!envelope.is_signed_by(&account(&case["signer"], "sr25519")));
    }
    for case in cases("envelope_ttl") {
        let [now, timestamp, expiration] =
            ["now", "timestamp", "expiration"].map(|it| case[it].as_u64().unwrap());
        let envelope = Envelope { timestamp, expiration, ..Envelope::default() };
        assert_eq!(envelope.time_to_live(now), case["ttl"].as_u64());
    }
}

#[test]
fn tokens_hold_for_their_twin_until_they_expire() {
    for (scheme, other) in [("sr25519", "ed25519"), ("ed25519", "sr25519")] {
        let token = VECTORS["jwt"][format!("token_{scheme}")].as_str().unwrap();
        let verify = |now, scheme| verify_token(token, now, |_| Some(account(&json!("user"), scheme)));
        let address = verify(1_700_000_500, scheme).unwrap();
        assert_eq!((address.twin, address.connection.as_deref()), (42, Some("conn1")));
        assert!(verify(1_700_001_001, scheme).unwrap_err().contains("expired"));
        assert!(verify(1_700_000_500, other).unwrap_err().contains("signature"));
    }
}

#[test]
fn encryption_matches_the_official_client() {
    let user = identity(&json!("user"));
    assert!(user["mnemonic"] == MNEMONIC && user["mini_secret"] == SEED_HEX);
    for case in cases("e2e") {
        let own = E2eKey::new(bytes(&identity(&case["from"])["mini_secret"]).try_into().unwrap());
        assert_eq!(own.public(), bytes(&identity(&case["from"])["e2e_public"]));
        let key = own.shared_with(&bytes(&identity(&case["to"])["e2e_public"])).unwrap();
        assert_eq!(key.0[..], bytes(&VECTORS["e2e"]["shared_key"]));
        let (plain, cipher) = (case["plaintext"].as_str().unwrap().as_bytes(), bytes(&case["cipher"]));
        assert_eq!(key.seal(bytes(&case["nonce"]).try_into().unwrap(), plain), cipher);
        assert_eq!(key.open(&cipher).unwrap(), plain);
        assert_eq!(key.open(&cipher[1..]), None);
    }
}
