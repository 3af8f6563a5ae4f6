use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use keelyard_tfchain::KeyType;
use keelyard_zos::envelope::{Address, Envelope, Failure, Kind, Payload, Request, Response};
use keelyard_zos::{cipher, jwt};
use prost::Message;
use serde_json::Value;

use crate::support::{VECTORS, bytes, cases, identity, text};

fn envelope(fields: &Value) -> Envelope {
    let optional = |value: &Value| value.as_str().map(String::from);
    let address = |value: &Value| {
        Some(Address { twin: value["twin"].as_u64()? as u32, connection: optional(&value["connection"]) })
    };
    let kind = match (optional(&fields["request"]["command"]), optional(&fields["error"]["message"])) {
        (Some(command), _) => Kind::Request(Request { command }),
        (_, Some(message)) => {
            Kind::Error(Failure { code: fields["error"]["code"].as_u64().unwrap() as u32, message })
        }
        _ => Kind::Response(Response {}),
    };
    let payload = |key: &str| fields.get(key).map(bytes);
    Envelope {
        uid: text(&fields["uid"]).into(),
        tags: optional(&fields["tags"]),
        timestamp: fields["timestamp"].as_u64().unwrap(),
        expiration: fields["expiration"].as_u64().unwrap(),
        source: address(&fields["source"]),
        destination: address(&fields["destination"]),
        kind: Some(kind),
        signature: None,
        schema: optional(&fields["schema"]),
        federation: optional(&fields["federation"]),
        payload: payload("plain").map(Payload::Plain).or(payload("cipher").map(Payload::Cipher)),
        relays: fields["relays"].as_array().unwrap().iter().filter_map(optional).collect(),
    }
}

#[test]
fn envelopes_match_the_official_client() {
    for case in cases("envelopes") {
        let mut ours = envelope(&case["fields"]);
        assert_eq!(ours.challenge()[..], bytes(&case["challenge_md5"]));

        let sr25519 = identity(text(&case["signer"]), KeyType::Sr25519).account_id();
        ours.signature = Some(bytes(&case["signature_sr25519"]));
        assert!(ours.is_signed_by(&sr25519));

        ours.sign(&identity(text(&case["signer"]), KeyType::Ed25519));
        assert_eq!(ours.signature, Some(bytes(&case["signature_ed25519"])));
        assert!(!ours.is_signed_by(&sr25519));

        let mut theirs = Envelope::decode(&bytes(&case["encoded_ed25519"])[..]).unwrap();
        // That client writes absent tags as empty ones.
        theirs.tags.take_if(|tags| tags.is_empty());
        assert_eq!(theirs, ours);
    }
}

#[test]
fn encryption_matches_the_official_client() {
    for case in cases("e2e") {
        let [from, to] = ["from", "to"].map(|end| identity(text(&case[end]), KeyType::Sr25519));
        let key = from.shared_key(&to.e2e_public()).unwrap();
        assert_eq!(key[..], bytes(&VECTORS["e2e"]["shared_key"]));
        let (nonce, plain) = (bytes(&case["nonce"]).try_into().unwrap(), text(&case["plaintext"]).as_bytes());
        let mut sealed = cipher::seal(&key, nonce, plain).unwrap();
        assert_eq!(sealed, bytes(&case["cipher"]));
        assert_eq!(cipher::open(&key, &sealed).unwrap(), plain);
        sealed[13] ^= 1;
        assert_eq!(cipher::open(&key, &sealed), None);
    }
}

#[test]
fn tokens_match_the_official_client() {
    let token = |key_type| jwt::token(&identity("user", key_type), 42, "conn1", 1_700_000_000, 1_700_001_000);
    assert_eq!(token(KeyType::Ed25519), VECTORS["jwt"]["token_ed25519"]);

    let account = identity("user", KeyType::Sr25519).account_id();
    let (signed, theirs) = text(&VECTORS["jwt"]["token_sr25519"]).rsplit_once('.').unwrap();
    let ours = token(KeyType::Sr25519);
    for signature in [theirs, ours.strip_prefix(&format!("{signed}.")).unwrap()] {
        assert!(account.verify_typed(signed.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).unwrap()));
    }
}

#[test]
fn an_envelope_expires_when_the_relay_says_so() {
    for case in cases("envelope_ttl") {
        let [now, timestamp, expiration] =
            ["now", "timestamp", "expiration"].map(|key| case[key].as_u64().unwrap());
        let left = Envelope { timestamp, expiration, ..Envelope::default() }.time_left(now);
        assert_eq!(left.map(|left| left.as_secs()), case["ttl"].as_u64());
    }
}
