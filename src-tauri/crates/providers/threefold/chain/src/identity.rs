//! An account's keys: one that signs, and one that agrees on a cipher key with another twin.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use k256::elliptic_curve::sec1::ToSec1Point;
use keelyard_model::{Error, Result};
use subxt::utils::AccountId32;
use subxt_signer::sr25519;
use zeroize::Zeroizing;

use crate::mnemonic;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KeyType {
    #[default]
    Sr25519,
    Ed25519,
}

impl KeyType {
    pub const ALL: [Self; 2] = [Self::Sr25519, Self::Ed25519];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sr25519 => "sr25519",
            Self::Ed25519 => "ed25519",
        }
    }

    /// The first byte of a typed signature.
    fn tag(self) -> u8 {
        self.name().as_bytes()[0]
    }
}

/// A public key. It prints as its SS58 address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AccountId(pub [u8; 32]);

impl AccountId {
    pub fn verify(&self, key_type: KeyType, message: &[u8], signature: &[u8]) -> bool {
        match key_type {
            KeyType::Sr25519 => signature.try_into().is_ok_and(|signature| {
                sr25519::verify(&sr25519::Signature(signature), message, &sr25519::PublicKey(self.0))
            }),
            KeyType::Ed25519 => UnparsedPublicKey::new(&ED25519, self.0).verify(message, signature).is_ok(),
        }
    }

    pub fn verify_typed(&self, message: &[u8], typed: &[u8]) -> bool {
        let Some((tag, signature)) = typed.split_first() else { return false };
        KeyType::ALL.into_iter().any(|it| it.tag() == *tag && self.verify(it, message, signature))
    }
}

impl fmt::Display for AccountId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        AccountId32(self.0).fmt(f)
    }
}

/// Each key wipes itself when dropped.
pub struct Identity {
    signer: Signer,
    account_id: AccountId,
    e2e_secret: k256::SecretKey,
    e2e_public: OnceLock<[u8; 33]>,
}

enum Signer {
    Sr25519(Box<sr25519::Keypair>),
    Ed25519(Box<Ed25519KeyPair>),
}

/// By the digest of what was pasted. Weak, so that no key outlives its use, or the locking of the vault.
static IN_USE: Mutex<Vec<(Vec<u8>, Weak<Identity>)>> = Mutex::new(Vec::new());

impl Identity {
    /// From a mnemonic or a seed in hex. The keys are derived once for as long as anything holds them.
    pub fn parse(secret: &str, key_type: KeyType) -> Result<Arc<Self>> {
        let name = [digest(&SHA256, secret.as_bytes()).as_ref(), &[key_type.tag()]].concat();
        let in_use = || IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(held) = in_use().iter().filter(|(it, _)| *it == name).find_map(|(_, it)| it.upgrade()) {
            return Ok(held);
        }
        let identity = Arc::new(Self::derive(&*mnemonic::mini_secret(secret)?, key_type)?);
        let mut in_use = in_use();
        in_use.retain(|(_, held)| held.strong_count() > 0);
        in_use.push((name, Arc::downgrade(&identity)));
        Ok(identity)
    }

    fn derive(mini_secret: &[u8; 32], key_type: KeyType) -> Result<Self> {
        let unusable = || mnemonic::refuse("No key can be made from that seed.");
        let e2e_secret = k256::SecretKey::from_slice(mini_secret).map_err(|_| unusable())?;
        let (public, signer) = match key_type {
            KeyType::Sr25519 => {
                let pair = sr25519::Keypair::from_secret_key(*mini_secret).map_err(|_| unusable())?;
                (pair.public_key().0, Signer::Sr25519(pair.into()))
            }
            KeyType::Ed25519 => {
                let pair = Ed25519KeyPair::from_seed_unchecked(mini_secret).map_err(|_| unusable())?;
                (
                    pair.public_key().as_ref().try_into().map_err(Error::internal)?,
                    Signer::Ed25519(pair.into()),
                )
            }
        };
        Ok(Self { signer, account_id: AccountId(public), e2e_secret, e2e_public: OnceLock::new() })
    }

    pub fn key_type(&self) -> KeyType {
        match self.signer {
            Signer::Sr25519(_) => KeyType::Sr25519,
            Signer::Ed25519(_) => KeyType::Ed25519,
        }
    }

    pub fn account_id(&self) -> AccountId {
        self.account_id
    }

    pub fn sign(&self, message: &[u8]) -> [u8; 64] {
        match &self.signer {
            Signer::Sr25519(pair) => pair.sign(message).0,
            Signer::Ed25519(pair) => filled(pair.sign(message).as_ref()),
        }
    }

    /// A byte for the key type, then the signature.
    pub fn sign_typed(&self, message: &[u8]) -> Vec<u8> {
        [&[self.key_type().tag()][..], &self.sign(message)].concat()
    }

    /// What a twin publishes as its `pk`.
    pub fn e2e_public(&self) -> [u8; 33] {
        *self.e2e_public.get_or_init(|| filled(self.e2e_secret.public_key().to_sec1_point(true).as_bytes()))
    }

    /// The AES key for messages to and from the twin that published `peer`.
    pub fn shared_key(&self, peer: &[u8]) -> Result<Zeroizing<[u8; 32]>> {
        let peer = k256::PublicKey::from_sec1_bytes(peer).map_err(|_| {
            Error::invalid("The other twin's encryption key on the chain is damaged.", "Choose another node.")
        })?;
        let point = k256::ecdh::diffie_hellman(self.e2e_secret.to_nonzero_scalar(), peer.as_affine());
        Ok(Zeroizing::new(filled(digest(&SHA256, point.raw_secret_bytes()).as_ref())))
    }
}

/// For bytes whose length the algorithm fixes.
fn filled<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| bytes[index])
}
