//! Connecting clusters from kubeconfigs.

use keelyard_app::Interaction;
use keelyard_ipc::ImportCommands;
use keelyard_model::*;

use crate::dialogs;
use crate::shell::Shell;

impl ImportCommands for Shell {
    async fn import_found(&self) -> Result<Import> {
        self.app().await?.import_found().await
    }

    async fn import_text(&self, text: Secret) -> Result<Import> {
        self.app().await?.import_text(text.expose().into(), "The pasted text").await
    }

    async fn import_pick(&self) -> Result<Option<Import>> {
        let Some(paths) = dialogs::pick_files(&self.handle, "Choose kubeconfig files").await else {
            return Ok(None);
        };
        self.app().await?.import_files(paths, false).await.map(Some)
    }

    async fn import_source(&self, id: ClusterId) -> Result<Import> {
        self.app().await?.import_source(&id).await
    }

    async fn import_secret_list(&self, id: ClusterId, namespace: Option<String>) -> Result<Vec<SecretRef>> {
        self.app().await?.kubeconfig_secrets(&id, namespace.as_deref(), Interaction::Window).await
    }

    async fn import_secrets(&self, id: ClusterId, secrets: Vec<SecretRef>) -> Result<Import> {
        self.app().await?.import_secrets(&id, &secrets, Interaction::Window).await
    }

    async fn import_hub(&self, id: ClusterId) -> Result<Import> {
        self.app().await?.import_hub(&id, Interaction::Window).await
    }

    async fn import_test(&self, id: ImportId, key: usize, consent: Consent) -> Result<Greeting> {
        self.app().await?.test_import(&id, key, consent, Interaction::Window).await
    }

    async fn import_test_cancel(&self, id: ImportId, key: usize) -> Result<()> {
        self.app().await?.cancel_import_test(&id, key);
        Ok(())
    }

    async fn import_save(
        &self,
        id: ImportId,
        choices: Vec<ImportChoice>,
        test: bool,
    ) -> Result<Vec<ImportOutcome>> {
        self.app().await?.save_import(&id, choices, test, Interaction::Window).await
    }

    async fn import_close(&self, id: ImportId) -> Result<()> {
        self.app().await?.close_import(&id);
        Ok(())
    }
}
