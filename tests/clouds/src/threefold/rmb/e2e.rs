//! Encryption between two twins.

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::digest::{SHA256, digest};
use k256::{PublicKey, SecretKey};

pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    digest(&SHA256, bytes).as_ref().try_into().expect("32 bytes")
}

pub struct E2eKey(SecretKey);

impl E2eKey {
    pub fn new(mini_secret: [u8; 32]) -> Self {
        Self(SecretKey::from_slice(&mini_secret).expect("a secp256k1 scalar"))
    }

    /// The compressed point.
    pub fn public(&self) -> Vec<u8> {
        let point = self.0.public_key().to_sec1_bytes();
        match &point[..] {
            [4, coordinates @ ..] => [&[2 + (coordinates[63] & 1)], &coordinates[..32]].concat(),
            compressed => compressed.to_vec(),
        }
    }

    /// `None` if `pk` is no point on the curve.
    pub fn shared_with(&self, pk: &[u8]) -> Option<SharedKey> {
        let point = self.0.diffie_hellman(&PublicKey::from_sec1_bytes(pk).ok()?);
        Some(SharedKey(sha256(point.raw_secret_bytes())))
    }
}

#[derive(Clone, Copy)]
pub struct SharedKey(pub [u8; 32]);

impl SharedKey {
    fn cipher(&self) -> LessSafeKey {
        LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &self.0).expect("a 256-bit key"))
    }

    pub fn seal(&self, nonce: [u8; 12], plain: &[u8]) -> Vec<u8> {
        let mut sealed = plain.to_vec();
        (self.cipher())
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut sealed)
            .expect("encrypt a payload");
        [&nonce[..], &sealed].concat()
    }

    pub fn open(&self, cipher: &[u8]) -> Option<Vec<u8>> {
        let (nonce, sealed) = cipher.split_first_chunk::<12>()?;
        let mut sealed = sealed.to_vec();
        let nonce = Nonce::assume_unique_for_key(*nonce);
        Some(self.cipher().open_in_place(nonce, Aad::empty(), &mut sealed).ok()?.to_vec())
    }
}
