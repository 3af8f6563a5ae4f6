//! The vault and its backups.

use keelyard_ipc::VaultCommands;
use keelyard_model::*;

use super::ENCRYPTED_FILE;
use crate::dialogs;
use crate::shell::Shell;

impl VaultCommands for Shell {
    async fn vault_status(&self) -> Result<VaultStatus> {
        self.app().await?.vault_status().await
    }

    async fn vault_unlock(&self, passphrase: Option<Secret>) -> Result<()> {
        self.app().await?.unlock(passphrase.as_ref()).await
    }

    async fn vault_lock(&self) -> Result<()> {
        self.app().await?.lock();
        Ok(())
    }

    async fn vault_protect(&self, passphrase: Option<Secret>) -> Result<()> {
        self.app().await?.protect(passphrase.as_ref()).await
    }

    async fn vault_start_over(&self, passphrase: Option<Secret>) -> Result<String> {
        Ok(self.app().await?.start_vault_over(passphrase.as_ref()).await?.display().to_string())
    }

    async fn vault_credentials(&self) -> Result<Vec<StoredCredential>> {
        self.app().await?.credentials().await
    }

    async fn backup_create(
        &self,
        clusters: Option<Vec<ClusterId>>,
        lock: BackupLock,
    ) -> Result<Option<String>> {
        let app = self.app().await?;
        app.check_backup_lock(&lock)?;
        let name = format!("keelyard-{}.age", Timestamp::now().strftime("%Y-%m-%d"));
        let Some(path) = dialogs::save_file(&self.handle, "Save the backup", &name).await else {
            return Ok(None);
        };
        app.back_up(path.clone(), clusters.as_deref(), lock).await?;
        Ok(Some(path.display().to_string()))
    }

    async fn backup_pick(&self) -> Result<Option<String>> {
        Ok(self.pick(ENCRYPTED_FILE, "Choose a backup").await)
    }

    async fn backup_restore(&self, key: Secret) -> Result<RestoreReport> {
        self.app().await?.restore_backup(self.picked(ENCRYPTED_FILE).await?, key).await
    }
}
