//! Unlocking the vault, and what it holds.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use keelyard_model::{
    Account, AppEvent, CredentialKind, CredentialSummary, CredentialUser, Error, ErrorCode, GuestCredential,
    Result, Secret, StoredCredential, Timestamp, VaultMode, VaultStatus, check_new_passphrase,
};
use keelyard_store::ClusterRecord;
use tokio::sync::OnceCell;

use crate::sign_in::SignIn;
use crate::{App, locked};

#[derive(Default)]
pub(crate) struct Unlocking {
    tried: OnceCell<()>,
    problem: Mutex<Option<Error>>,
}

impl App {
    /// The first call tries what needs no typing: `KEELYARD_PASSPHRASE`, or the keychain.
    pub async fn vault_status(&self) -> Result<VaultStatus> {
        let first_try = || async {
            let passphrase = self.given_passphrase();
            if passphrase.is_some() || self.store.vault_mode().await? != Some(VaultMode::Passphrase) {
                *locked(&self.unlocking.problem) = self.store.unlock(passphrase).await.err();
            }
            Ok::<_, Error>(())
        };
        self.unlocking.tried.get_or_try_init(first_try).await?;
        let (mode, unlocked) = (self.store.vault_mode().await?, self.store.is_unlocked());
        Ok(VaultStatus {
            mode,
            unlocked,
            problem: locked(&self.unlocking.problem).clone().filter(|_| !unlocked),
        })
    }

    /// Without a passphrase, asks the keychain. Sets the vault up if there is none yet.
    pub async fn unlock(&self, passphrase: Option<&Secret>) -> Result<()> {
        if self.store.vault_mode().await?.is_none() {
            passphrase.map(check_new_passphrase).transpose()?;
        }
        let outcome = self.store.unlock(passphrase).await;
        if passphrase.is_none() || outcome.is_ok() {
            *locked(&self.unlocking.problem) =
                outcome.clone().err().filter(|error| error.code != ErrorCode::VaultLocked);
        }
        self.announce(AppEvent::VaultChanged);
        outcome
    }

    /// The one from `KEELYARD_PASSPHRASE`.
    pub fn given_passphrase(&self) -> Option<&Secret> {
        self.settings.passphrase.as_ref()
    }

    /// Also ends all that holds a credential in memory: imports, sign-ins, terminals and watches.
    pub fn lock(&self) {
        self.store.lock_vault();
        self.imports.close_all();
        self.sign_ins.cancel_all();
        self.terminals.close_all();
        self.tables.close_all();
        self.streams.close_all();
        self.announce(AppEvent::ForwardsChanged);
        self.announce(AppEvent::VaultChanged);
    }

    /// Guards the vault with this passphrase from now on, or, without one, with the keychain.
    pub async fn protect(&self, passphrase: Option<&Secret>) -> Result<()> {
        passphrase.map(check_new_passphrase).transpose()?;
        self.store.protect(passphrase).await
    }

    /// Drops every credential and makes a new key. Gives the path of a copy of the database as it was.
    pub async fn start_vault_over(&self, passphrase: Option<&Secret>) -> Result<PathBuf> {
        let status = self.vault_status().await?;
        // A keychain that is only locked still has the key.
        let is_locked =
            |problem: &Error| problem.code == ErrorCode::KeychainUnavailable && passphrase.is_none();
        if let Some(problem) = status.problem.filter(is_locked) {
            return Err(problem);
        }
        if status.unlocked {
            return Err(Error::conflict(
                "The vault opens, so there is no need to start over.",
                "Nothing was changed.",
            ));
        }
        passphrase.map(check_new_passphrase).transpose()?;
        self.store.start_over(passphrase).await
    }

    /// Each credential once, with the clusters that use it.
    pub async fn credentials(&self) -> Result<Vec<StoredCredential>> {
        let mut records = self.store.clusters().await?;
        records.sort_by(|a, b| a.name().cmp(b.name()));
        let user = |record: &ClusterRecord| CredentialUser {
            id: record.id().clone(),
            name: record.name().to_owned(),
        };
        let mut credentials: Vec<StoredCredential> = Vec::new();
        let mut positions: HashMap<&str, usize> = HashMap::new();
        for record in &records {
            let (Some(fingerprint), Some(endpoint)) = (&record.credential, &record.cluster.endpoint) else {
                continue;
            };
            if let Some(&position) = positions.get(fingerprint.as_str()) {
                credentials[position].users.push(user(record));
                continue;
            }
            let mut summary = endpoint.credential.clone();
            if let Some(issued) = SignIn::load(&self.store, fingerprint).await?.credential {
                summary.expires_at = issued.expires_at();
            }
            positions.insert(fingerprint, credentials.len());
            credentials.push(StoredCredential {
                summary,
                account: None,
                users: vec![user(record)],
                guest: None,
            });
        }
        for account in self.store.accounts().await? {
            let expires_at = self.account_expiry(&account).await;
            credentials.push(StoredCredential {
                summary: CredentialSummary {
                    kind: CredentialKind::CloudAccount,
                    subject: Some(account.provider),
                    expires_at,
                },
                users: records
                    .iter()
                    .filter(|record| record.account.as_ref() == Some(&account.id))
                    .map(user)
                    .collect(),
                account: Some(account.name),
                guest: None,
            });
        }
        credentials.extend(self.guests().await?.into_iter().filter_map(stored_guest));
        Ok(credentials)
    }

    /// An account whose fields cannot be read must still be listed, to be replaced.
    pub(crate) async fn account_expiry(&self, account: &Account) -> Option<Timestamp> {
        let fields = self.store.account_fields(&account.id).await.ok()??;
        self.journal.provider(&account.provider).ok()?.cloud()?.account_expiry(&fields)
    }
}

fn stored_guest(guest: GuestCredential) -> Option<StoredCredential> {
    let grant = guest.grant?;
    Some(StoredCredential {
        summary: CredentialSummary {
            kind: CredentialKind::Token,
            subject: Some(grant.subject),
            expires_at: grant.expires_at,
        },
        account: None,
        users: guest.created.into_iter().collect(),
        guest: Some(guest.id),
    })
}
