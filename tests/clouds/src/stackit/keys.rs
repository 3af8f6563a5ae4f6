//! Service-account keys, in the form that STACKIT's portal hands out.

use std::sync::{Arc, Mutex};

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::{KeyPair as _, RSA_PKCS1_2048_8192_SHA512, UnparsedPublicKey};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{PROJECT_ID, REGION, random_uuid};
use crate::kit::lock;

pub(super) const ISSUER: &str = "keelyard-tests@sa.stackit.example";
pub(super) const SUBJECT: &str = "6f1c2d3e-4a5b-4c6d-8e7f-90a1b2c3d4e5";
pub(super) const AUDIENCE: &str = "https://service-account.stackit.example";

#[derive(Clone)]
pub struct ServiceKey {
    kid: String,
    pair: Arc<KeyPair>,
}

impl ServiceKey {
    /// Keys of different numbers have different pairs. Number 0 is never registered.
    pub(super) fn new(number: usize) -> Self {
        Self { kid: random_uuid(), pair: pair(number) }
    }

    pub fn kid(&self) -> &str {
        &self.kid
    }

    /// As PKCS#8 PEM.
    pub fn private_key(&self) -> String {
        pem("PRIVATE KEY", self.pair.as_der().expect("encode a private key").as_ref())
    }

    /// The key file of a pair that STACKIT generated.
    pub fn json(&self) -> String {
        let mut file = self.file("GENERATED");
        file["credentials"]["privateKey"] = self.private_key().into();
        file.to_string()
    }

    /// The key file of a pair that the user brought.
    pub fn json_without_private_key(&self) -> String {
        self.file("USER_PROVIDED").to_string()
    }

    /// The file for `keelyard account add`.
    pub fn account_json(&self, endpoint: &str) -> String {
        account(self.json(), endpoint).to_string()
    }

    pub fn account_json_with_separate_key(&self, endpoint: &str) -> String {
        let mut account = account(self.json_without_private_key(), endpoint);
        account["privateKey"] = self.private_key().into();
        account.to_string()
    }

    /// The same key id, with a private key whose signatures are refused.
    pub fn with_wrong_private_key(&self) -> Self {
        Self { kid: self.kid.clone(), pair: pair(0) }
    }

    pub(super) fn has_signed(&self, message: &[u8], signature: &[u8]) -> bool {
        UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA512, self.pair.public_key().as_ref())
            .verify(message, signature)
            .is_ok()
    }

    fn file(&self, origin: &str) -> Value {
        let public = self.pair.public_key().as_der().expect("encode a public key");
        json!({
            "id": self.kid,
            "publicKey": pem("PUBLIC KEY", public.as_ref()),
            "createdAt": "2026-01-05T09:30:00.000+00:00",
            "keyType": "USER_MANAGED",
            "keyOrigin": origin,
            "keyAlgorithm": "RSA_2048",
            "active": true,
            "credentials": {"kid": self.kid, "iss": ISSUER, "sub": SUBJECT, "aud": AUDIENCE},
        })
    }
}

fn account(key: String, endpoint: &str) -> Value {
    json!({"projectId": PROJECT_ID, "region": REGION, "serviceAccountKey": key, "endpoint": endpoint})
}

/// Kept for the whole process, as finding primes is slow and a fault matrix makes hundreds of simulators.
fn pair(number: usize) -> Arc<KeyPair> {
    static PAIRS: Mutex<Vec<(usize, Arc<KeyPair>)>> = Mutex::new(Vec::new());
    let mut pairs = lock(&PAIRS);
    if let Some((_, pair)) = pairs.iter().find(|(known, _)| *known == number) {
        return pair.clone();
    }
    let pair = Arc::new(KeyPair::generate(KeySize::Rsa2048).expect("generate an RSA key"));
    pairs.push((number, pair.clone()));
    pair
}

fn pem(label: &str, der: &[u8]) -> String {
    let lines: String = der.chunks(48).map(|chunk| STANDARD.encode(chunk) + "\n").collect();
    format!("-----BEGIN {label}-----\n{lines}-----END {label}-----\n")
}
