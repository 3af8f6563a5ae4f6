//! Account keys, their signatures and their SS58 addresses.

use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use schnorrkel::{ExpansionMode, MiniSecretKey};
use sp_crypto_hashing::blake2_512;

pub type AccountId = [u8; 32];

pub(super) const SS58_PREFIX: u8 = 42;
const SIGNING_CONTEXT: &[u8] = b"substrate";
const BASE58: &[u8] = b"123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyType {
    Sr25519,
    Ed25519,
}

pub fn verify(key_type: KeyType, account: &AccountId, message: &[u8], signature: &[u8]) -> bool {
    match key_type {
        KeyType::Ed25519 => UnparsedPublicKey::new(&ED25519, account).verify(message, signature).is_ok(),
        KeyType::Sr25519 => schnorrkel::PublicKey::from_bytes(account)
            .and_then(|key| {
                key.verify_simple(SIGNING_CONTEXT, message, &schnorrkel::Signature::from_bytes(signature)?)
            })
            .is_ok(),
    }
}

#[derive(Clone)]
pub struct Signer {
    key_type: KeyType,
    mini_secret: [u8; 32],
}

impl Signer {
    pub fn new(key_type: KeyType, mini_secret: [u8; 32]) -> Self {
        Self { key_type, mini_secret }
    }

    pub fn key_type(&self) -> KeyType {
        self.key_type
    }

    pub fn account(&self) -> AccountId {
        match self.key_type {
            KeyType::Sr25519 => self.sr25519().public.to_bytes(),
            KeyType::Ed25519 => self.ed25519().public_key().as_ref().try_into().expect("a key of 32 bytes"),
        }
    }

    pub fn sign(&self, message: &[u8]) -> [u8; 64] {
        match self.key_type {
            KeyType::Sr25519 => self.sr25519().sign_simple(SIGNING_CONTEXT, message).to_bytes(),
            KeyType::Ed25519 => self.ed25519().sign(message).as_ref().try_into().expect("64 bytes"),
        }
    }

    fn sr25519(&self) -> schnorrkel::Keypair {
        let secret = MiniSecretKey::from_bytes(&self.mini_secret).expect("any 32 bytes are a secret");
        secret.expand_to_keypair(ExpansionMode::Ed25519)
    }

    fn ed25519(&self) -> Ed25519KeyPair {
        Ed25519KeyPair::from_seed_unchecked(&self.mini_secret).expect("any 32 bytes are a seed")
    }
}

pub fn address(account: &AccountId) -> String {
    let body = [&[SS58_PREFIX], &account[..]].concat();
    let checksum = blake2_512(&[b"SS58PRE", &body[..]].concat());
    let digits = rebase(&[&body[..], &checksum[..2]].concat(), 256, 58);
    digits.into_iter().map(|digit| char::from(BASE58[usize::from(digit)])).collect()
}

pub fn account_of(ss58: &str) -> Option<AccountId> {
    let digit = |letter| BASE58.iter().position(|known| *known == letter).map(|digit| digit as u8);
    let digits: Vec<u8> = ss58.bytes().map(digit).collect::<Option<_>>()?;
    let account = rebase(&digits, 58, 256).get(1..33)?.try_into().ok()?;
    (address(&account) == ss58).then_some(account)
}

/// The same number in another base, highest digit first. The prefix rules out leading zeros.
fn rebase(digits: &[u8], from: u32, to: u32) -> Vec<u8> {
    let mut result: Vec<u8> = Vec::new();
    for digit in digits {
        let mut carry = u32::from(*digit);
        for place in &mut result {
            carry += u32::from(*place) * from;
            *place = (carry % to) as u8;
            carry /= to;
        }
        while carry > 0 {
            result.push((carry % to) as u8);
            carry /= to;
        }
    }
    result.reverse();
    result
}
