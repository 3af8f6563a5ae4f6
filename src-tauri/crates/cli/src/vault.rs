//! Unlocking, and the commands on the vault and backups.

use keelyard_model::text::count;
use keelyard_model::{Error, ErrorCode, Result, VaultMode};
use serde_json::json;

use crate::arguments::{BackupCommand, VaultCommand};
use crate::output::{minute, note, or_dash, table, word};
use crate::{Cli, Failure, Outcome, input};

impl Cli {
    /// Tries `KEELYARD_PASSPHRASE` or the keychain, and then the terminal.
    pub async fn unlock(&self) -> Result<()> {
        let status = self.app.vault_status().await?;
        match (status.unlocked, status.mode, status.problem) {
            (true, ..) => Ok(()),
            (_, None, Some(problem)) if problem.code == ErrorCode::KeychainUnavailable => {
                if !input::can_ask() {
                    let action = format!(
                        "{} Or set KEELYARD_PASSPHRASE, to guard the vault with a passphrase.",
                        problem.action
                    );
                    return Err(Error { action, ..problem });
                }
                note(format!("{} Choose a passphrase to guard the vault instead.", problem.message));
                self.app.unlock(Some(&input::new_passphrase().await?)).await
            }
            (_, _, Some(problem)) => Err(problem),
            _ => self.app.unlock(input::hidden("Keelyard vault passphrase: ").await.as_ref()).await,
        }
    }

    pub async fn vault(&self, command: VaultCommand) -> Outcome {
        match command {
            VaultCommand::Status => {}
            VaultCommand::Credentials => return self.credentials().await,
            VaultCommand::UseKeychain => {
                self.unlock().await?;
                self.app.protect(None).await?;
            }
            VaultCommand::UsePassphrase => {
                let is_set_up = self.app.vault_status().await?.mode.is_some();
                if is_set_up {
                    self.unlock().await?;
                }
                let passphrase = Some(input::new_passphrase().await?);
                if is_set_up {
                    self.app.protect(passphrase.as_ref()).await?
                } else {
                    self.app.unlock(passphrase.as_ref()).await?
                }
            }
            VaultCommand::StartOver { yes } => self.start_over(yes).await?,
        }
        let status = self.app.vault_status().await?;
        self.out.show(&status, || {
            let guard = match status.mode {
                Some(VaultMode::Keychain) => "The OS keychain guards the vault.",
                Some(VaultMode::Passphrase) => "A passphrase guards the vault.",
                None => "The vault is not set up yet.",
            };
            [guard.to_owned()].into_iter().chain(status.problem.as_ref().map(Error::to_string)).collect()
        })
    }

    async fn start_over(&self, yes: bool) -> Outcome {
        if !yes && !input::confirm("Drop every stored credential, keeping only the list of clusters?").await?
        {
            return Err(Failure::Misuse(Error::invalid("Nothing was changed.", "Add --yes to go ahead.")));
        }
        let copy = self.app.start_vault_over(self.app.given_passphrase()).await?;
        note(format!("The database as it was is kept as {}.", copy.display()));
        Ok(())
    }

    async fn credentials(&self) -> Outcome {
        self.unlock().await?;
        let credentials = self.app.credentials().await?;
        let rows = credentials.iter().map(|credential| {
            let users: Vec<_> = credential.users.iter().map(|user| user.name.as_str()).collect();
            vec![
                word(&credential.summary.kind),
                or_dash(credential.account.as_ref().or(credential.summary.subject.as_ref())),
                or_dash(credential.summary.expires_at.map(minute)),
                users.join(","),
            ]
        });
        self.out.show(&credentials, || table(&["KIND", "SUBJECT", "EXPIRES", "USED BY"], rows))
    }

    pub async fn backup(&self, command: BackupCommand) -> Outcome {
        self.unlock().await?;
        match command {
            BackupCommand::Create { file, cluster: names, recipient, force } => {
                input::check_free(&file, force)?;
                let mut chosen = Vec::new();
                for name in &names {
                    chosen.push(self.app.cluster_named(name).await?.id);
                }
                let lock = input::lock(recipient).await?;
                let path = file.display().to_string();
                let clusters = self.app.back_up(file, (!names.is_empty()).then_some(&chosen), lock).await?;
                self.out.say(
                    &json!({"path": path, "clusters": clusters}),
                    format!("Wrote {} to {path}", count(clusters, "cluster")),
                )
            }
            BackupCommand::Restore { file, identity } => {
                let key = input::key(identity).await?;
                let report = self.app.restore_backup(file, key).await?;
                self.out.show(&report, || {
                    let restored = report.restored.iter().map(|name| format!("Restored {name}"));
                    let kept = report.already_here.iter().map(|name| format!("Already here: {name}"));
                    let renamed = report
                        .renamed
                        .iter()
                        .map(|(old, new)| format!("The name {old} was taken, so that one is {new}"));
                    restored.chain(kept).chain(renamed).collect()
                })
            }
        }
    }
}
