//! A created cluster's machines and snapshots.

use std::path::PathBuf;

use keelyard_model::{BackupLock, ClusterId, Inventory, Result, Role, Secret};

use crate::{App, blocking, envelope};

const MAX_LOG_LINES: u32 = 10_000;
const MAX_SNAPSHOT_MIB: usize = 2048;

impl App {
    /// Asks the provider. Empty for a connected cluster.
    pub async fn inventory(&self, id: &ClusterId) -> Result<Inventory> {
        let record = self.store.cluster(id).await?;
        if record.spec.is_none() {
            return Ok(Inventory::default());
        }
        let mut observed = self.journal.observe(&record).await?;
        observed.machines.sort_by_key(|machine| {
            (machine.role == Role::Worker, machine.pool.clone(), machine.name.clone())
        });
        Ok(Inventory {
            machines: observed.machines,
            snapshots: observed.snapshots,
            actions: observed.actions,
        })
    }

    pub async fn machine_log(&self, id: &ClusterId, machine: &str, lines: u32) -> Result<String> {
        let (provider, subject) = self.journal.subject(&self.store.cluster(id).await?).await?;
        provider.machine_log(&subject, machine, lines.clamp(1, MAX_LOG_LINES)).await
    }

    /// It reaches the disk only encrypted.
    pub async fn download_snapshot(
        &self,
        id: &ClusterId,
        snapshot: &str,
        path: PathBuf,
        lock: BackupLock,
    ) -> Result<()> {
        envelope::check(&lock)?;
        let (provider, subject) = self.journal.subject(&self.store.cluster(id).await?).await?;
        let plain = provider.download_snapshot(&subject, snapshot).await?;
        blocking(move || envelope::write(&path, &plain, &lock)).await?
    }

    /// Puts a downloaded snapshot among the cluster's own, ready to be restored. Gives its name there.
    pub async fn upload_snapshot(&self, id: &ClusterId, path: PathBuf, key: Secret) -> Result<String> {
        self.permit(id).await?;
        let record = self.store.cluster(id).await?;
        let (provider, subject) = self.journal.subject(&record).await?;
        let plain = blocking(move || envelope::read(&path, &key, "snapshot", MAX_SNAPSHOT_MIB)).await??;
        let _no_operation = self.journal.hold(&record).await?;
        provider.upload_snapshot(&subject, plain).await
    }
}
