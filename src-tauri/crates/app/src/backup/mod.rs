//! Backups that restore on another computer.

mod document;
mod guests;
mod restore;

use std::path::PathBuf;

use document::{AccountEntry, ClusterEntry, Document, Ownership};
use keelyard_model::{BackupLock, ClusterId, Result, Secret};
use keelyard_store::ClusterRecord;

use crate::access::{Access, SECRET_NAME};
use crate::sign_in::SignIn;
use crate::{App, blocking, envelope};

impl App {
    /// Refuses a lock that `back_up` would refuse, before the user is asked for a file.
    pub fn check_backup_lock(&self, lock: &BackupLock) -> Result<()> {
        envelope::check(lock)
    }

    /// Backs up everything, or only the chosen clusters' details and kubeconfigs: a colleague gets no
    /// account, no sign-in of yours, and no way to destroy. Gives the number of clusters.
    pub async fn back_up(
        &self,
        path: PathBuf,
        chosen: Option<&[ClusterId]>,
        lock: BackupLock,
    ) -> Result<usize> {
        envelope::check(&lock)?;
        let mut document = Document::empty();
        if let Some(chosen) = chosen {
            for id in chosen {
                document.clusters.push(self.shared_entry(&self.store.cluster(id).await?).await?);
            }
        } else {
            for record in self.store.clusters().await? {
                let ownership = Some(self.ownership(&record).await?);
                document.clusters.push(ClusterEntry { ownership, ..self.shared_entry(&record).await? });
            }
            for account in self.store.accounts().await? {
                let fields = self.store.account_fields(&account.id).await?;
                document.accounts.push(AccountEntry {
                    account,
                    fields: fields.map(|fields| fields.into_iter().map(expose).collect()),
                });
            }
            document.guests = self.guest_entries().await?;
        }
        let plain = document.write()?;
        blocking(move || envelope::write(&path, plain.expose().as_bytes(), &lock)).await??;
        tracing::info!(clusters = document.clusters.len(), "backup written");
        Ok(document.clusters.len())
    }

    async fn shared_entry(&self, record: &ClusterRecord) -> Result<ClusterEntry> {
        let access = Access::find(&self.store, record.id()).await?;
        Ok(ClusterEntry {
            id: record.id().clone(),
            details: record.cluster.details.clone(),
            marks: record.cluster.marks,
            created_at: record.cluster.created_at,
            kubeconfig: access.as_ref().map(|access| access.kubeconfig.to_stored().expose().to_owned()),
            context: access.map(|access| access.origin.context).unwrap_or_default(),
            ownership: None,
        })
    }

    async fn ownership(&self, record: &ClusterRecord) -> Result<Ownership> {
        let secrets = self.store.secrets(record.id()).await?.into_iter();
        let issued = match &record.credential {
            Some(fingerprint) => SignIn::load(&self.store, fingerprint).await?.credential,
            None => None,
        };
        let link = record.cluster.cloud.as_ref();
        Ok(Ownership {
            hub: record.cluster.hub,
            forgotten_at: record.cluster.forgotten_at,
            spec: record.spec.clone(),
            account: record.account.clone(),
            facts: record.cluster.facts.clone(),
            secrets: secrets.filter(|(name, _)| name != SECRET_NAME).map(expose).collect(),
            issued_credential: issued.map(|credential| credential.to_stored().expose().to_owned()),
            found: record.found().map(str::to_owned),
            monthly: link.and_then(|link| link.monthly.clone()),
            monthly_checked_at: link.and_then(|link| link.checked_at),
            leased_at: Access::find(&self.store, record.id())
                .await?
                .and_then(|access| access.origin.leased_at),
        })
    }
}

fn expose((name, secret): (String, Secret)) -> (String, String) {
    (name, secret.expose().to_owned())
}
