//! What is shown of the vault.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{AccountId, ClusterId, Error, GuestId, Result, Secret};

/// For a passphrase that a person chooses.
pub fn check_new_passphrase(passphrase: &Secret) -> Result<()> {
    if passphrase.expose().trim().chars().count() < 8 {
        return Err(
            Error::invalid("The passphrase is under 8 characters.", "Choose a few words.").at("passphrase")
        );
    }
    Ok(())
}

/// What guards the vault's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum VaultMode {
    Keychain,
    Passphrase,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct VaultStatus {
    /// Missing until the vault is first set up.
    pub mode: Option<VaultMode>,
    pub unlocked: bool,
    /// Why the keychain did not open it.
    pub problem: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum CredentialKind {
    None,
    Token,
    ClientCertificate,
    Password,
    ExecPlugin,
    Oidc,
    CloudAccount,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CredentialSummary {
    pub kind: CredentialKind,
    /// A certificate's or token's subject, or a plugin's program name.
    pub subject: Option<String>,
    pub expires_at: Option<Timestamp>,
}

/// A row of the vault screen: one credential, and all that use it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StoredCredential {
    #[serde(flatten)]
    pub summary: CredentialSummary,
    /// Set where the credential is a cloud account's.
    pub account: Option<String>,
    pub users: Vec<CredentialUser>,
    /// Set where it is a guest's scoped credential.
    pub guest: Option<GuestId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CredentialUser {
    pub id: ClusterId,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub id: AccountId,
    pub name: String,
    pub provider: String,
    pub created_at: Timestamp,
}

/// Who can open a backup.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum BackupLock {
    Passphrase {
        passphrase: Secret,
    },
    /// An age public key, `age1…`.
    Recipient {
        recipient: String,
    },
}

/// Cluster names, by what a restore did with them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RestoreReport {
    pub restored: Vec<String>,
    /// Left as they are.
    pub already_here: Vec<String>,
    /// Old and new name of restored clusters whose name was taken.
    pub renamed: Vec<(String, String)>,
}
