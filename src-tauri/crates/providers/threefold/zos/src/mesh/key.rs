//! WireGuard's keys.

use aws_lc_rs::agreement::{PrivateKey, X25519};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_model::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::random;

/// A private key in base64.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WireGuardKey(String);

impl WireGuardKey {
    pub fn generate() -> Result<Self> {
        let mut bytes = random::bytes::<32>()?;
        // Clamped, as `wg genkey` does.
        bytes[0] &= 0b1111_1000;
        bytes[31] = bytes[31] & 0b0111_1111 | 0b0100_0000;
        Ok(Self(STANDARD.encode(bytes)))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let key = Self(text.into());
        key.public().map(|_| key)
    }

    pub fn public(&self) -> Result<String> {
        let private = STANDARD
            .decode(&self.0)
            .ok()
            .and_then(|bytes| PrivateKey::from_private_key(&X25519, &bytes).ok());
        let public = private.and_then(|private| private.compute_public_key().ok()).ok_or_else(|| {
            Error::invalid(
                "A WireGuard key of the network is not 32 bytes in base64.",
                "Use another network.",
            )
        })?;
        Ok(STANDARD.encode(public.as_ref()))
    }

    pub(super) fn expose(&self) -> &str {
        &self.0
    }
}
