//! Each of the window's commands is one call into the app.

use std::collections::BTreeMap;

use keelyard_app::{AccountDraft, Interaction, Saving, Scope};
use keelyard_ipc::{AppInfo, Commands};
use keelyard_model::*;

use crate::dialogs;
use crate::shell::Shell;

const ENCRYPTED_FILE: &str = "encrypted file";

impl Commands for Shell {
    async fn app_info(&self) -> Result<AppInfo> {
        let data_folder = self.app().await?.folder().display().to_string();
        let notice = std::env::var("KEELYARD_NOTICE").ok().filter(|notice| !notice.trim().is_empty());
        Ok(AppInfo { version: env!("CARGO_PKG_VERSION").into(), data_folder, notice })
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
        Ok(self.pick(ENCRYPTED_FILE, "Choose a backup").await)
    }

    async fn backup_restore(&self, key: Secret) -> Result<RestoreReport> {
        self.app().await?.restore_backup(self.picked(ENCRYPTED_FILE).await?, key).await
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

    async fn fleet_cost(&self) -> Result<FleetCost> {
        self.app().await?.fleet_cost().await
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

    async fn spec_apply(&self, spec: ClusterSpec, removes: Vec<Resource>) -> Result<Option<OperationId>> {
        self.app().await?.apply_reviewed(&spec, &removes).await
    }

    async fn cluster_actions(&self, id: ClusterId) -> Result<Vec<ClusterAction>> {
        self.app().await?.actions(&id).await
    }

    async fn cluster_act(
        &self,
        id: ClusterId,
        action: String,
        removes: Vec<Resource>,
    ) -> Result<Option<OperationId>> {
        self.app().await?.act_reviewed(&id, &action, &removes).await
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

    async fn account_list(&self) -> Result<Vec<Account>> {
        self.app().await?.accounts().await
    }

    async fn account_pick_file(&self, key: String) -> Result<Option<String>> {
        Ok(self.pick(&key, "Choose the file").await)
    }

    async fn account_save(
        &self,
        name: String,
        provider: String,
        fields: BTreeMap<String, Secret>,
        picked: Vec<String>,
        found: Option<String>,
        replace: bool,
        assume_gone: bool,
    ) -> Result<AccountSaved> {
        let (app, saving) = (self.app().await?, Saving { replace, assume_gone });
        if let Some(source) = found {
            return app.submit_account(app.draft_from(&name, &provider, &source).await?, saving).await;
        }
        let mut files = BTreeMap::new();
        for key in picked {
            files.insert(key.clone(), self.picked(&key).await?);
        }
        app.submit_account(AccountDraft { name, provider, fields, files }, saving).await
    }

    async fn account_found(&self, provider: String) -> Result<Vec<AccountSource>> {
        self.app().await?.account_sources(&provider).await
    }

    async fn account_test(&self, name: String) -> Result<()> {
        self.app().await?.test_account(&name).await
    }

    async fn account_clusters(&self, name: String) -> Result<Vec<RegistryEntry>> {
        self.app().await?.account_clusters(&name).await
    }

    async fn account_survey(&self, name: String) -> Result<Survey> {
        self.app().await?.survey(&name).await
    }

    async fn account_view(&self, name: String, found: String) -> Result<CloudView> {
        self.app().await?.found_view(&name, &found).await
    }

    async fn account_connect(&self, account: String, found: String, name: String) -> Result<Cluster> {
        self.app().await?.connect_found(&account, &found, Some(&name)).await
    }

    async fn spec_estimate(&self, spec: ClusterSpec) -> Result<Option<Estimate>> {
        self.app().await?.estimate(&spec).await
    }

    async fn cluster_cloud(&self, id: ClusterId) -> Result<CloudView> {
        self.app().await?.cloud_view(&id).await
    }

    async fn cluster_attach(&self, id: ClusterId, account: String, found: String) -> Result<()> {
        self.app().await?.attach(&id, &account, &found).await.map(drop)
    }

    async fn cluster_detach(&self, id: ClusterId) -> Result<()> {
        self.app().await?.detach(&id).await
    }

    async fn cluster_delete_instances(
        &self,
        id: ClusterId,
        instances: Vec<String>,
        typed_name: String,
    ) -> Result<()> {
        self.app().await?.delete_instances(&id, &instances, &typed_name).await
    }

    async fn account_remove(&self, name: String) -> Result<()> {
        self.app().await?.remove_account(&name).await
    }

    async fn cluster_inventory(&self, id: ClusterId) -> Result<Inventory> {
        self.app().await?.inventory(&id).await
    }

    async fn cluster_spec(&self, id: ClusterId) -> Result<ClusterSpec> {
        self.app().await?.spec(&id).await
    }

    async fn cluster_action_plan(&self, id: ClusterId, action: String) -> Result<Plan> {
        self.app().await?.action_plan(&id, &action).await
    }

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
}
