//! The wizards' drafts.

use std::collections::BTreeMap;

use keelyard_ipc::{ConnectDraft, CreateDraft, DraftCommands};
use keelyard_model::*;

use crate::shell::Shell;

impl DraftCommands for Shell {
    async fn create_draft_list(&self) -> Result<Vec<CreateDraft>> {
        let drafts = self.app().await?.create_drafts().await?.into_iter();
        Ok(drafts
            .map(|draft| CreateDraft { spec: draft.spec, missing: Vec::from_iter(draft.missing) })
            .collect())
    }

    async fn create_draft_save(&self, spec: ClusterSpec) -> Result<Vec<String>> {
        self.app().await?.save_create_draft(spec).await.map(Vec::from_iter)
    }

    async fn create_draft_drop(&self, provider: String) -> Result<()> {
        self.app().await?.drop_create_draft(&provider, None).await
    }

    async fn connect_draft_get(&self) -> Result<Option<ConnectDraft>> {
        Ok(self.app().await?.connect_draft().await.map(|draft| ConnectDraft {
            files: draft.files.iter().map(|file| file.display().to_string()).collect(),
            contexts: draft.contexts,
            labels: draft.labels,
        }))
    }

    async fn connect_draft_save(
        &self,
        id: ImportId,
        contexts: BTreeMap<String, ClusterDetails>,
        labels: Labels,
    ) -> Result<bool> {
        self.app().await?.save_connect_draft(&id, contexts, labels).await
    }

    async fn connect_draft_resume(&self) -> Result<Import> {
        self.app().await?.resume_connect_draft().await
    }

    async fn connect_draft_drop(&self) -> Result<()> {
        self.app().await?.drop_connect_draft().await
    }
}
