//! The vault's key, wrapped by a key that Argon2id derives from a passphrase.

use argon2::{Algorithm, Argon2, Params, Version};
use keelyard_model::{Error, ErrorCode, Result, Secret};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::key::{Key, random_bytes};
use crate::errors::damaged;

const PLACE: &str = "vault/key";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WrappedKey {
    memory_kib: u32,
    passes: u32,
    salt: String,
    sealed: String,
}

impl WrappedKey {
    pub(super) async fn wrap(key: &Key, passphrase: &Secret) -> Result<Self> {
        // RFC 9106's choice for machines with little memory to spare.
        let mut wrapped = Self {
            memory_kib: 64 * 1024,
            passes: 3,
            salt: hex::encode(random_bytes::<16>()?),
            sealed: String::new(),
        };
        wrapped.sealed = hex::encode(wrapped.derive(passphrase).await?.seal(PLACE, key.bytes())?);
        Ok(wrapped)
    }

    pub(super) async fn open(&self, passphrase: &Secret) -> Result<Key> {
        let sealed = hex::decode(&self.sealed).map_err(|_| damaged())?;
        let bytes = self.derive(passphrase).await?.open(PLACE, &sealed).ok_or_else(|| {
            Error::new(
                ErrorCode::VaultLocked,
                "That is not the vault's passphrase.",
                "Check it and try again.",
            )
            .at("passphrase")
        })?;
        Key::from_bytes(&bytes).ok_or_else(damaged)
    }

    async fn derive(&self, passphrase: &Secret) -> Result<Key> {
        // A damaged cost must not exhaust the machine.
        if self.memory_kib > 4 << 20 || self.passes > 64 {
            return Err(damaged());
        }
        let params = Params::new(self.memory_kib, self.passes, 1, None).map_err(|_| damaged())?;
        let salt = hex::decode(&self.salt).map_err(|_| damaged())?;
        let passphrase = passphrase.clone();
        let derive = move || {
            let mut bytes = Zeroizing::new([0; 32]);
            let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
            argon2.hash_password_into(passphrase.expose().as_bytes(), &salt, &mut *bytes).ok()?;
            Key::from_bytes(&*bytes)
        };
        tokio::task::spawn_blocking(derive).await.map_err(Error::internal)?.ok_or_else(damaged)
    }
}
