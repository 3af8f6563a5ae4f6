//! Each of the window's commands is one call into the app.

use std::path::PathBuf;

use keelyard_app::{App, Interaction, Scope, Settings};
use keelyard_ipc::{AppInfo, Commands};
use keelyard_model::*;
use tauri::AppHandle;
use tokio::sync::{Mutex, OnceCell};

use crate::dialogs;

pub struct Shell {
    handle: AppHandle,
    settings: Result<Settings>,
    app: OnceCell<App>,
    picked_backup: Mutex<Option<PathBuf>>,
}

impl Shell {
    pub fn new(handle: AppHandle, settings: Result<Settings>) -> Self {
        Self { handle, settings, app: OnceCell::new(), picked_backup: Mutex::default() }
    }

    /// Starts on first use, so that a failure reaches the window and can be tried again from there.
    pub async fn app(&self) -> Result<&App> {
        let start = || async {
            let app = App::open(self.settings.clone()?).await?;
            app.go_live().await?;
            Ok(app)
        };
        self.app.get_or_try_init(start).await
    }

    pub fn started(&self) -> Option<App> {
        self.app.get().cloned()
    }

    pub async fn shut_down(&self) {
        if let Some(app) = self.started() {
            app.close().await;
        }
    }
}

impl Commands for Shell {
    async fn app_info(&self) -> Result<AppInfo> {
        let data_folder = self.app().await?.folder().display().to_string();
        Ok(AppInfo { version: env!("CARGO_PKG_VERSION").into(), data_folder })
    }

    async fn link_open(&self, url: String) -> Result<()> {
        open::that_detached(web_link(&url)?.as_str()).map_err(|_| {
            Error::new(ErrorCode::NotFound, "No browser could be started.", "Copy the address into one.")
        })
    }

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
        let Some(path) = dialogs::pick_file(&self.handle, "Choose a backup").await else { return Ok(None) };
        *self.picked_backup.lock().await = Some(path.clone());
        Ok(Some(path.display().to_string()))
    }

    async fn backup_restore(&self, key: Secret) -> Result<RestoreReport> {
        let path = self.picked_backup.lock().await.clone();
        let path =
            path.ok_or_else(|| Error::invalid("No backup has been chosen.", "Choose its file first."))?;
        self.app().await?.restore_backup(path, key).await
    }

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

    async fn cluster_list(&self, query: ClusterQuery) -> Result<ClusterPage> {
        self.app().await?.clusters(&query).await
    }

    async fn cluster_labels(&self) -> Result<Vec<String>> {
        self.app().await?.labels().await
    }

    async fn cluster_get(&self, id: ClusterId) -> Result<Cluster> {
        self.app().await?.cluster(&id).await
    }

    async fn cluster_edit(&self, id: ClusterId, details: ClusterDetails) -> Result<Cluster> {
        self.app().await?.edit(&id, details).await
    }

    async fn cluster_set_hub(&self, id: ClusterId, hub: bool) -> Result<()> {
        self.app().await?.set_hub(&id, hub).await
    }

    async fn cluster_forget(&self, id: ClusterId) -> Result<()> {
        self.app().await?.forget(&id).await
    }

    async fn cluster_forgotten(&self) -> Result<Vec<Cluster>> {
        self.app().await?.forgotten().await
    }

    async fn cluster_restore(&self, id: ClusterId) -> Result<Cluster> {
        self.app().await?.restore(&id).await
    }

    async fn cluster_refresh(&self, id: ClusterId) -> Result<()> {
        self.app().await?.reconnect(&id).await
    }

    async fn cluster_unapproved_exec(&self, id: ClusterId) -> Result<Option<ExecCommand>> {
        self.app().await?.unapproved_exec(&id).await
    }

    async fn cluster_sign_in(&self, id: ClusterId, allow_exec: bool) -> Result<Greeting> {
        self.app().await?.sign_in(&id, allow_exec, Interaction::Window).await
    }

    async fn cluster_sign_in_cancel(&self, id: ClusterId) -> Result<()> {
        self.app().await?.cancel_sign_in(&id);
        Ok(())
    }

    async fn cluster_nodes(&self, id: ClusterId) -> Result<Option<Vec<Node>>> {
        Ok(self.app().await?.nodes(&id))
    }

    async fn cluster_table(&self, id: ClusterId, kind: String, namespace: Option<String>) -> Result<Table> {
        let scope = namespace.map_or(Scope::All, Scope::Namespace);
        self.app().await?.table(&id, &kind, scope, Interaction::Background).await
    }

    async fn namespace_create(&self, id: ClusterId, name: String) -> Result<NamespaceOutcome> {
        self.app().await?.create_namespace(&id, &name, Interaction::Window).await
    }

    async fn kubeconfig_write(&self, id: ClusterId) -> Result<WrittenKubeconfig> {
        self.app().await?.write_kubeconfig(&id, None).await
    }

    async fn kubeconfig_merge(&self, id: ClusterId) -> Result<WrittenKubeconfig> {
        self.app().await?.merge_kubeconfig(&id).await
    }

    async fn kubeconfig_export(&self, id: ClusterId) -> Result<Option<WrittenKubeconfig>> {
        let app = self.app().await?;
        let name = format!("{}.kubeconfig", app.cluster(&id).await?.details.name);
        let Some(path) = dialogs::save_file(&self.handle, "Export with secrets", &name).await else {
            return Ok(None);
        };
        app.export_kubeconfig(&id, path).await.map(Some)
    }

    async fn provider_list(&self) -> Result<Vec<ProviderInfo>> {
        Ok(self.app().await?.providers())
    }

    async fn provider_form(&self, spec: ClusterSpec) -> Result<Vec<FormPage>> {
        self.app().await?.form(&spec).await
    }

    async fn spec_faults(&self, spec: ClusterSpec, is_new: bool) -> Result<Vec<Error>> {
        self.app().await?.faults(&spec, is_new).await
    }

    async fn spec_review(&self, spec: ClusterSpec) -> Result<Review> {
        self.app().await?.review(&spec).await
    }

    async fn spec_apply(&self, spec: ClusterSpec) -> Result<Option<OperationId>> {
        // The review has shown what it removes.
        self.app().await?.apply(&spec, true).await
    }

    async fn cluster_actions(&self, id: ClusterId) -> Result<Vec<ClusterAction>> {
        self.app().await?.actions(&id).await
    }

    async fn cluster_act(&self, id: ClusterId, action: String) -> Result<Option<OperationId>> {
        self.app().await?.act(&id, &action).await
    }

    async fn cluster_destroy_plan(&self, id: ClusterId, delete_volumes: bool) -> Result<Plan> {
        self.app().await?.destroy_plan(&id, delete_volumes).await
    }

    async fn cluster_destroy(
        &self,
        id: ClusterId,
        typed_name: String,
        delete_volumes: bool,
    ) -> Result<OperationId> {
        self.app().await?.destroy(&id, &typed_name, delete_volumes).await
    }

    async fn operation_list(&self) -> Result<Vec<Operation>> {
        self.app().await?.operations().await
    }

    async fn operation_get(&self, id: OperationId) -> Result<Operation> {
        self.app().await?.operation(&id).await
    }

    async fn operation_retry(&self, id: OperationId) -> Result<()> {
        self.app().await?.retry(&id).await.map(drop)
    }

    async fn operation_roll_back(&self, id: OperationId) -> Result<()> {
        self.app().await?.roll_back(&id).await.map(drop)
    }

    async fn operation_cancel(&self, id: OperationId) -> Result<()> {
        self.app().await?.cancel(&id).await
    }

    async fn operation_agree(&self, id: OperationId, step: String) -> Result<()> {
        self.app().await?.agree(&id, &step).await
    }
}
