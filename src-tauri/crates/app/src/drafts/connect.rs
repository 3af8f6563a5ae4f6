//! The Connect wizard's draft: the paths of its kubeconfigs, never their content.

use std::collections::BTreeMap;
use std::path::PathBuf;

use keelyard_model::{ClusterDetails, Error, ErrorCode, Import, ImportId, Labels, Result};
use serde::{Deserialize, Serialize};

use super::sieve::{sift_labels, sift_text};
use crate::App;

const WIZARD: &str = "connect";

#[derive(Serialize, Deserialize)]
pub struct ConnectDraft {
    pub files: Vec<PathBuf>,
    /// The ticked contexts, by name, and what each is to be called.
    pub contexts: BTreeMap<String, ClusterDetails>,
    /// For all of them.
    pub labels: Labels,
}

impl App {
    pub async fn connect_draft(&self) -> Option<ConnectDraft> {
        self.read_draft(WIZARD).await
    }

    /// Says whether it was kept: an import that came from no file is not.
    pub async fn save_connect_draft(
        &self,
        import: &ImportId,
        mut contexts: BTreeMap<String, ClusterDetails>,
        mut labels: Labels,
    ) -> Result<bool> {
        let mut files = self.imported_files(import)?;
        files.retain(|file| file.exists());
        if files.is_empty() {
            return Ok(false);
        }
        sift_labels(&mut labels);
        for details in contexts.values_mut() {
            let ClusterDetails { mut name, mut alias, mut labels, .. } = std::mem::take(details);
            sift_text(&mut name);
            alias.take_if(sift_text);
            sift_labels(&mut labels);
            *details = ClusterDetails { alias, labels, ..ClusterDetails::named(name) };
        }
        let _turn = self.drafts.turn.lock().await;
        self.write_draft(WIZARD, Some(ConnectDraft { files, contexts, labels })).await.map(|()| true)
    }

    /// Reads its files again. No consent is kept, so plugins and the files that they name are asked for anew.
    pub async fn resume_connect_draft(&self) -> Result<Import> {
        let gone = || Error::new(ErrorCode::NotFound, "The draft is gone.", "Choose the source again.");
        self.import_files(self.connect_draft().await.ok_or_else(gone)?.files, false).await
    }

    pub async fn drop_connect_draft(&self) -> Result<()> {
        let _turn = self.drafts.turn.lock().await;
        self.write_draft(WIZARD, None::<ConnectDraft>).await
    }
}
