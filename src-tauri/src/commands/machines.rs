//! Machines' logs, terminals and snapshots, and a cluster's files.

use keelyard_ipc::MachineCommands;
use keelyard_model::*;

use super::ENCRYPTED_FILE;
use crate::dialogs;
use crate::shell::Shell;

impl MachineCommands for Shell {
    async fn machine_log(&self, id: ClusterId, machine: String, lines: u32) -> Result<String> {
        self.app().await?.machine_log(&id, &machine, lines).await
    }

    async fn terminal_open(&self, id: ClusterId, machine: String, size: TerminalSize) -> Result<TerminalId> {
        self.app().await?.open_terminal(&id, &machine, size).await
    }

    async fn terminal_read(&self, id: TerminalId) -> Result<Option<Vec<u8>>> {
        Ok(self.app().await?.read_terminal(&id).await)
    }

    async fn terminal_write(&self, id: TerminalId, keys: Secret) -> Result<()> {
        self.app().await?.write_terminal(&id, TerminalInput::Keys(keys.expose().into())).await;
        Ok(())
    }

    async fn terminal_resize(&self, id: TerminalId, size: TerminalSize) -> Result<()> {
        self.app().await?.write_terminal(&id, TerminalInput::Resize(size)).await;
        Ok(())
    }

    async fn terminal_close(&self, id: TerminalId) -> Result<()> {
        self.app().await?.close_terminal(&id);
        Ok(())
    }

    async fn snapshot_download(
        &self,
        id: ClusterId,
        snapshot: String,
        lock: BackupLock,
    ) -> Result<Option<String>> {
        let app = self.app().await?;
        app.check_backup_lock(&lock)?;
        let Some(path) =
            dialogs::save_file(&self.handle, "Save the snapshot", &format!("{snapshot}.age")).await
        else {
            return Ok(None);
        };
        app.download_snapshot(&id, &snapshot, path.clone(), lock).await?;
        Ok(Some(path.display().to_string()))
    }

    async fn snapshot_upload(&self, id: ClusterId, key: Secret) -> Result<String> {
        self.app().await?.upload_snapshot(&id, self.picked(ENCRYPTED_FILE).await?, key).await
    }

    async fn cluster_files(&self, id: ClusterId) -> Result<Vec<ClusterFile>> {
        self.app().await?.files(&id).await
    }

    async fn cluster_file_export(&self, id: ClusterId, file: String) -> Result<Option<String>> {
        let app = self.app().await?;
        let name = app.file(&id, &file).await?.file_name;
        let Some(path) = dialogs::save_file(&self.handle, "Save with its secrets", &name).await else {
            return Ok(None);
        };
        app.export_file(&id, &file, path.clone()).await?;
        Ok(Some(path.display().to_string()))
    }
}
