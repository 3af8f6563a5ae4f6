//! End-to-end encryption between two twins: nonce, AES-256-GCM ciphertext, tag.

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use keelyard_model::{Error, Result};

fn aes(key: &[u8; 32]) -> Option<LessSafeKey> {
    UnboundKey::new(&AES_256_GCM, key).ok().map(LessSafeKey::new)
}

/// A nonce must never be used twice with one key.
pub fn seal(key: &[u8; 32], nonce: [u8; NONCE_LEN], plain: &[u8]) -> Result<Vec<u8>> {
    let mut sealed = plain.to_vec();
    let once = Nonce::assume_unique_for_key(nonce);
    aes(key)
        .and_then(|aes| aes.seal_in_place_append_tag(once, Aad::empty(), &mut sealed).ok())
        .ok_or_else(|| Error::internal("a request could not be encrypted"))?;
    Ok([&nonce[..], &sealed].concat())
}

/// `None` if it was changed, or sealed with another key.
pub fn open(key: &[u8; 32], cipher: &[u8]) -> Option<Vec<u8>> {
    let (nonce, sealed) = cipher.split_first_chunk()?;
    let mut sealed = sealed.to_vec();
    let plain =
        aes(key)?.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), &mut sealed).ok()?;
    Some(plain.to_vec())
}
