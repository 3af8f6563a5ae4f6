//! The files that a created cluster gives its user, such as a tunnel's configuration. Each holds a secret.

use std::path::PathBuf;

use keelyard_model::{ClusterFile, ClusterId, Error, ErrorCode, Result, Secret, text};

use crate::{App, blocking};

impl App {
    /// Asks no server. Empty for a connected cluster.
    pub async fn files(&self, id: &ClusterId) -> Result<Vec<ClusterFile>> {
        let record = self.store.cluster(id).await?;
        if record.spec.is_none() {
            return Ok(Vec::new());
        }
        let (provider, subject) = self.journal.subject(&record).await?;
        provider.files(&subject).await
    }

    /// Refuses one that the cluster does not have now.
    pub async fn file(&self, id: &ClusterId, file: &str) -> Result<ClusterFile> {
        let files = self.files(id).await?;
        files.iter().find(|offer| offer.id == file).cloned().ok_or_else(|| {
            let ids: Vec<_> = files.iter().map(|offer| offer.id.as_str()).collect();
            let action = match ids.is_empty() {
                true => "It has none at all. Its provider's page says when it has one.".into(),
                false => format!("It has: {}.", ids.join(", ")),
            };
            let message = format!("This cluster has no file \"{}\".", text::one_line(file));
            Error::new(ErrorCode::NotFound, message, action)
        })
    }

    pub async fn file_content(&self, id: &ClusterId, file: &str) -> Result<Secret> {
        let file = self.file(id, file).await?.id;
        let (provider, subject) = self.journal.subject(&self.store.cluster(id).await?).await?;
        let content = provider.file(&subject, &file).await?;
        tracing::info!(cluster = %id, file, "file exported");
        Ok(content)
    }

    /// Writes it with mode 0600.
    pub async fn export_file(&self, id: &ClusterId, file: &str, path: PathBuf) -> Result<()> {
        let content = self.file_content(id, file).await?;
        blocking(move || keelyard_access::write_private(&path, content.expose().as_bytes())).await?
    }
}
