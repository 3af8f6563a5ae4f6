//! The cipher. A sealed value is a format byte, a random 24-byte nonce, and XChaCha20-Poly1305
//! ciphertext whose associated data names the place where the value is kept.

use std::sync::Arc;

use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use keelyard_model::{Error, ErrorCode, Result, Secret};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

const FORMAT: u8 = 1;
const NONCE_LENGTH: usize = 24;

/// Wiped when the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Key(Arc<Zeroizing<[u8; 32]>>);

pub(super) fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}

impl Key {
    pub(super) fn random() -> Result<Self> {
        random_bytes().map(|bytes| Self(Arc::new(Zeroizing::new(bytes))))
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().ok().map(|bytes| Self(Arc::new(Zeroizing::new(bytes))))
    }

    pub(super) fn bytes(&self) -> &[u8; 32] {
        &self.0
    }

    pub(crate) fn seal(&self, place: &str, plain: &[u8]) -> Result<Vec<u8>> {
        let nonce = random_bytes::<NONCE_LENGTH>()?;
        let payload = Payload { msg: plain, aad: place.as_bytes() };
        let ciphertext = self.cipher().encrypt(&XNonce::from(nonce), payload).map_err(Error::internal)?;
        Ok([&[FORMAT], nonce.as_slice(), &ciphertext].concat())
    }

    /// `None` if it was sealed with another key or for another place, or was altered.
    pub(super) fn open(&self, place: &str, sealed: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
        let (nonce, ciphertext) = sealed.strip_prefix(&[FORMAT])?.split_first_chunk::<NONCE_LENGTH>()?;
        let payload = Payload { msg: ciphertext, aad: place.as_bytes() };
        self.cipher().decrypt(&XNonce::from(*nonce), payload).ok().map(Zeroizing::new)
    }

    pub(crate) fn open_secret(&self, place: &str, sealed: &[u8]) -> Result<Secret> {
        let plain = self.open(place, sealed);
        plain.as_deref().and_then(|plain| std::str::from_utf8(plain).ok()).map(Secret::new).ok_or_else(|| {
            Error::new(
                ErrorCode::Storage,
                "A stored credential is damaged or was tampered with, so it was not used.",
                "Replace the credential, or restore it from a backup.",
            )
        })
    }

    /// Hashed twice, so that a fingerprint can neither be extended nor tested against guesses.
    pub(super) fn fingerprint(&self, text: &str) -> String {
        let keyed = |data: &[u8]| {
            Sha256::new().chain_update("fingerprint").chain_update(self.bytes()).chain_update(data)
        };
        hex::encode(&keyed(&keyed(text.as_bytes()).finalize()).finalize()[..16])
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(self.bytes().into())
    }
}
