//! One random key per data folder seals every secret. The keychain or a passphrase guards that key.

mod key;
mod keychain;
mod passphrase;

use std::path::PathBuf;
use std::sync::PoisonError;
use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result, Secret, VaultMode};
pub(crate) use key::Key;
use passphrase::WrappedKey;
use serde::{Deserialize, Serialize};
use sqlx::Row;

use crate::columns::{Columns, text};
use crate::errors::{Explain, damaged};
use crate::{Change, Lock, Store, database};

const CHECK_PLACE: &str = "vault/check";

#[derive(Serialize, Deserialize)]
#[serde(tag = "mode", rename_all = "camelCase")]
enum Guard {
    Keychain { entry: String },
    Passphrase(WrappedKey),
}

impl Guard {
    async fn new(key: &Key, passphrase: Option<&Secret>) -> Result<Self> {
        Ok(match passphrase {
            Some(passphrase) => Self::Passphrase(WrappedKey::wrap(key, passphrase).await?),
            None => Self::Keychain { entry: keychain::add(key).await? },
        })
    }
}

impl Store {
    /// `None` until the vault is set up.
    pub async fn vault_mode(&self) -> Result<Option<VaultMode>> {
        Ok(self.guard().await?.map(|(guard, _)| match guard {
            Guard::Keychain { .. } => VaultMode::Keychain,
            Guard::Passphrase(_) => VaultMode::Passphrase,
        }))
    }

    pub fn is_unlocked(&self) -> bool {
        self.key().is_ok()
    }

    /// Opens the vault. If there is none yet, sets one up: with the passphrase if one is given, else
    /// with the keychain. A keychain vault ignores the passphrase.
    pub async fn unlock(&self, passphrase: Option<&Secret>) -> Result<()> {
        let key = match self.existing_key(passphrase).await? {
            Some(key) => key,
            None => self.set_up(passphrase).await?,
        };
        self.set_key(Some(key));
        Ok(())
    }

    /// Locks this process's vault if another process has replaced the key.
    pub async fn drop_stale_key(&self) -> Result<()> {
        let check = self.guard().await?.map(|(_, check)| check).unwrap_or_default();
        if self.key().is_ok_and(|key| key.open(CHECK_PLACE, &check).is_none()) {
            self.lock_vault();
        }
        Ok(())
    }

    /// Drops the key from this process's memory.
    pub fn lock_vault(&self) {
        self.set_key(None);
    }

    /// Guards the unlocked vault with this passphrase from now on, or, without one, with the keychain.
    pub async fn protect(&self, passphrase: Option<&Secret>) -> Result<()> {
        let _lock = self.vault_lock().await?;
        let key = self.change().await?.key().await?;
        let old = self.guard().await?;
        self.change_guard(&key, passphrase).await?.commit().await?;
        // The log would otherwise keep the key as the old passphrase wrapped it.
        sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.pool).await.explained()?;
        if let Some((Guard::Keychain { entry }, _)) = old {
            keychain::remove(&entry).await.map_err(|error| Error {
                message: format!(
                    "The change is made, but the old keychain entry could not be removed. {}",
                    error.message
                ),
                action: format!("Delete the Keelyard entry {entry} from the keychain yourself."),
                ..error
            })?;
        }
        Ok(())
    }

    /// The way out of a lost key: the registry stays, so that nothing billed is lost sight of, and the
    /// secrets go. Gives the path of a copy of the database, which the old key would still open.
    pub async fn start_over(&self, passphrase: Option<&Secret>) -> Result<PathBuf> {
        let _lock = self.vault_lock().await?;
        let copy = database::back_up(&self.pool, &self.folder, "before-new-key").await?;
        let key = Key::random()?;
        let mut change = self.change_guard(&key, passphrase).await?;
        let drop_secrets = "DELETE FROM secrets; DELETE FROM sign_ins; UPDATE accounts SET sealed = x'';
            UPDATE guests SET sealed = NULL;
            UPDATE clusters SET credential = NULL, access_revision = access_revision + 1";
        sqlx::query(drop_secrets).execute(&mut *change.transaction).await.explained()?;
        change.touched.registry = 1;
        change.commit().await?;
        self.set_key(Some(key));
        Ok(copy)
    }

    /// A short name for a secret-derived text, which reveals nothing without the key.
    pub fn fingerprint(&self, text: &str) -> Result<String> {
        Ok(self.key()?.fingerprint(text))
    }

    pub(crate) fn key(&self) -> Result<Key> {
        let key = self.key.read().unwrap_or_else(PoisonError::into_inner).clone();
        key.ok_or_else(|| {
            Error::new(ErrorCode::VaultLocked, "The vault is locked.", "Unlock it, then try again.")
        })
    }

    fn set_key(&self, key: Option<Key>) {
        *self.key.write().unwrap_or_else(PoisonError::into_inner) = key;
    }

    /// `None` only where making a new key would lose nothing.
    async fn existing_key(&self, passphrase: Option<&Secret>) -> Result<Option<Key>> {
        let Some((guard, check)) = self.guard().await? else {
            return if self.holds_secrets().await? { Err(damaged()) } else { Ok(None) };
        };
        let is_right = |key: &Key| key.open(CHECK_PLACE, &check).is_some();
        match (guard, passphrase) {
            (Guard::Passphrase(wrapped), Some(passphrase)) => wrapped.open(passphrase).await.map(Some),
            (Guard::Passphrase(_), None) => Err(Error::new(
                ErrorCode::VaultLocked,
                "The vault is locked with a passphrase.",
                "Enter it, or set KEELYARD_PASSPHRASE.",
            )),
            (Guard::Keychain { entry }, _) => match keychain::read(&entry).await?.filter(is_right) {
                None if self.holds_secrets().await? => Err(Error::new(
                    ErrorCode::VaultKeyLost,
                    format!(
                        "The vault's key is missing from the OS keychain (Keelyard, {entry}), so the stored \
                         credentials cannot be opened. Nothing was changed."
                    ),
                    "Bring back that keychain entry. Or start the vault over (keelyard vault start-over), which keeps \
                     your list of clusters, and restore a backup.",
                )),
                key => Ok(key),
            },
        }
    }

    async fn set_up(&self, passphrase: Option<&Secret>) -> Result<Key> {
        let _lock = self.vault_lock().await?;
        // Another process may have been first.
        if let Some(key) = self.existing_key(passphrase).await? {
            return Ok(key);
        }
        let key = Key::random()?;
        self.change_guard(&key, passphrase).await?.commit().await?;
        Ok(key)
    }

    async fn change_guard(&self, key: &Key, passphrase: Option<&Secret>) -> Result<Change> {
        let guard = Guard::new(key, passphrase).await?;
        let mut change = self.change().await?;
        let query = sqlx::query("INSERT OR REPLACE INTO vault VALUES (1, ?, ?)").bind(text(&guard)?);
        query
            .bind(key.seal(CHECK_PLACE, b"keelyard")?)
            .execute(&mut *change.transaction)
            .await
            .explained()?;
        change.touched.vault = 1;
        Ok(change)
    }

    async fn guard(&self) -> Result<Option<(Guard, Vec<u8>)>> {
        let row =
            sqlx::query("SELECT guard, sealed FROM vault").fetch_optional(&self.pool).await.explained()?;
        row.map(|row| Ok((row.json("guard")?, row.try_get("sealed").explained()?))).transpose()
    }

    async fn holds_secrets(&self) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM secrets) OR EXISTS (SELECT 1 FROM accounts WHERE sealed != x'')
                 OR EXISTS (SELECT 1 FROM guests WHERE sealed IS NOT NULL)",
        );
        query.fetch_one(&self.pool).await.explained()
    }

    async fn vault_lock(&self) -> Result<Lock> {
        self.lock("vault", Duration::from_secs(70)).await?.ok_or_else(|| {
            Error::conflict("Another Keelyard is changing the vault.", "Wait for it, then try again.")
        })
    }
}

impl Change {
    /// The key to seal with. If another process has replaced it, this one locks: what it sealed now
    /// could never be opened again.
    pub(crate) async fn key(&mut self) -> Result<Key> {
        if !self.key_checked {
            let query = sqlx::query_scalar("SELECT sealed FROM vault");
            let check: Vec<u8> =
                query.fetch_optional(&mut *self.transaction).await.explained()?.unwrap_or_default();
            if self.store.key()?.open(CHECK_PLACE, &check).is_none() {
                self.store.lock_vault();
            }
            self.key_checked = true;
        }
        self.store.key()
    }
}
