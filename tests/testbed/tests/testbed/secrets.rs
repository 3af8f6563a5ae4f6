use std::fs;
use std::panic::catch_unwind;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE, Engine};
use keelyard_testbed::{Scratch, assert_no_secret_in};
use rcgen::KeyPair;

/// The two base64 alphabets spell the signs in it differently, at every alignment.
const TOKEN: &str = "token-???>>>~~~-5f1c9a";

fn is_found(secret: &str, leak: impl AsRef<[u8]>) -> bool {
    let folder = Scratch::create();
    fs::create_dir(folder.path().join(".nested")).unwrap();
    folder.write("clean", "nothing here");
    folder.write(".nested/leak", [b"\xff\0before", leak.as_ref(), b"after"].concat());
    let outcome = catch_unwind(|| assert_no_secret_in(folder.path(), &["another secret", secret]));
    outcome.is_err_and(|panic| panic.downcast_ref::<String>().unwrap().contains("leak holds secret 1"))
}

#[test]
fn a_token_is_found_in_each_encoding() {
    assert!(is_found(TOKEN, TOKEN));
    assert!(is_found(TOKEN, hex::encode(TOKEN)));
    assert!(is_found(TOKEN, hex::encode_upper(TOKEN)));
    assert!(is_found(TOKEN, format!("{:?}", TOKEN.as_bytes())));
    assert!(is_found(TOKEN, TOKEN.bytes().flat_map(|byte| [byte, 0]).collect::<Vec<_>>()));
    assert!(is_found(TOKEN, TOKEN.bytes().flat_map(|byte| [0, byte]).collect::<Vec<_>>()));
    for before in ["", "a", "ab"] {
        for after in ["", "y", "yz"] {
            let text = format!("{before}{TOKEN}{after}");
            let mut encoded = BASE64_STANDARD.encode(&text);
            assert!(is_found(TOKEN, &encoded), "{text}");
            assert!(is_found(TOKEN, BASE64_URL_SAFE.encode(&text)), "{text}, URL-safe");
            encoded.insert_str(12, "\r\n  ");
            assert!(is_found(TOKEN, &encoded), "{text}, wrapped");
        }
    }
}

#[test]
fn a_key_is_found_in_each_shape() {
    let key = KeyPair::generate().unwrap();
    let (pem, der) = (key.serialize_pem(), key.serialize_der());
    assert!(is_found(&pem, &der));
    assert!(is_found(&pem, hex::encode(&der)));
    assert!(is_found(&pem, BASE64_STANDARD.encode(&der)));
    assert!(is_found(&pem, BASE64_STANDARD.encode(pem.replace('\n', "\r\n"))));
    assert!(is_found(&pem, serde_json::to_string(&pem).unwrap()));
}

#[test]
fn near_misses_and_other_keys_pass() {
    let folder = Scratch::create();
    folder.write("token", TOKEN.replace('5', "6"));
    folder.write("key", KeyPair::generate().unwrap().serialize_pem());
    folder.write("empty", "");
    assert_no_secret_in(folder.path(), &[TOKEN, &KeyPair::generate().unwrap().serialize_pem()]);
}

#[test]
#[should_panic(expected = "no files to search")]
fn a_search_of_nothing_fails() {
    assert_no_secret_in(Scratch::create().path(), &[TOKEN]);
}
