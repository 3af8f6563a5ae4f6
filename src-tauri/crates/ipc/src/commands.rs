//! Everything that the window can ask for.
//!
//! No command takes a path or returns a stored secret: files are chosen in dialogs that Rust opens.

use std::collections::BTreeMap;

use keelyard_model::*;
use serde::Serialize;
use ts_rs::TS;

use crate::{ConnectDraft, CreateDraft, PageState, QuitAnswer, Shortcut};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AppInfo {
    pub version: String,
    pub data_folder: String,
    /// From `KEELYARD_NOTICE`, to be shown as a banner.
    pub notice: Option<String>,
}

crate::declare::commands! {
    AppCommands {
        /// Fails, as does every command but the desktop's, if the data folder could not be opened.
        app_info() -> AppInfo;
        /// Opens an http or https address in the browser.
        link_open(url: String) -> ();
    }

    DesktopCommands {
        page_report(state: PageState) -> ();
        menu_shortcuts() -> Vec<Shortcut>;
        quit_answer(answer: QuitAnswer) -> ();
        /// A report to attach to a bug, with secrets removed.
        diagnostics() -> String;
    }

    DraftCommands {
        /// One for each provider, the latest first.
        create_draft_list() -> Vec<CreateDraft>;
        /// Keeps only the settings that `provider_form` has shown to be no secret. `spec_apply` drops it.
        /// Gives the labels of the fields that were filled in and not kept.
        create_draft_save(spec: ClusterSpec) -> Vec<String>;
        create_draft_drop(provider: String) -> ();
        connect_draft_get() -> Option<ConnectDraft>;
        /// Takes the ticked contexts, by name. False, and nothing is kept, if the import came from no file.
        connect_draft_save(id: ImportId, contexts: BTreeMap<String, ClusterDetails>, labels: Labels) -> bool;
        /// Reads the draft's files again.
        connect_draft_resume() -> Import;
        connect_draft_drop() -> ();
    }

    VaultCommands {
        /// The first call waits while the keychain is tried.
        vault_status() -> VaultStatus;
        /// Without a passphrase, asks the keychain. Sets the vault up if there is none yet.
        vault_unlock(passphrase: Option<Secret>) -> ();
        vault_lock() -> ();
        /// Guards the vault with this passphrase from now on, or, without one, with the keychain.
        vault_protect(passphrase: Option<Secret>) -> ();
        /// For a vault whose key or passphrase is lost: keeps the clusters, drops their credentials, and
        /// makes a new key. Gives the path of a copy of the database as it was.
        vault_start_over(passphrase: Option<Secret>) -> String;
        vault_credentials() -> Vec<StoredCredential>;
        /// Backs up these clusters, or everything. Gives the path, or null if the dialog was dismissed.
        backup_create(clusters: Option<Vec<ClusterId>>, lock: BackupLock) -> Option<String>;
        /// Chooses the file for `backup_restore` or `snapshot_upload`. Gives its path, or null if the dialog was dismissed.
        backup_pick() -> Option<String>;
        /// `key` is the backup's passphrase or an age identity.
        backup_restore(key: Secret) -> RestoreReport;
    }

    ImportCommands {
        /// The contexts in `KUBECONFIG` or `~/.kube/config`.
        import_found() -> Import;
        import_text(text: Secret) -> Import;
        /// Null if the dialog was dismissed.
        import_pick() -> Option<Import>;
        /// Reads a cluster's source file again; the one context is the cluster's own.
        import_source(id: ClusterId) -> Import;
        /// The Secrets in a cluster that hold a kubeconfig, in one namespace or in all.
        import_secret_list(id: ClusterId, namespace: Option<String>) -> Vec<SecretRef>;
        import_secrets(id: ClusterId, secrets: Vec<SecretRef>) -> Import;
        /// The members of a KubeVela hub.
        import_hub(id: ClusterId) -> Import;
        /// A plugin's output arrives as `plugin-output` with the subject `<import id>/<key>`.
        import_test(id: ImportId, key: usize, consent: Consent) -> Greeting;
        /// Ends a running test, and its plugin.
        import_test_cancel(id: ImportId, key: usize) -> ();
        /// With `test`, a context that has not passed `import_test` is tested first. A replacement always is.
        import_save(id: ImportId, choices: Vec<ImportChoice>, test: bool) -> Vec<ImportOutcome>;
        /// Drops the import's secrets from memory.
        import_close(id: ImportId) -> ();
    }

    ClusterCommands {
        cluster_list(query: ClusterQuery) -> ClusterPage;
        /// Asks no cloud.
        fleet_cost() -> FleetCost;
        /// Every `key=value` in use.
        cluster_labels() -> Vec<String>;
        cluster_get(id: ClusterId) -> Cluster;
        cluster_edit(id: ClusterId, details: ClusterDetails) -> Cluster;
        cluster_set_hub(id: ClusterId, hub: bool) -> ();
        cluster_set_marks(id: ClusterId, marks: Marks) -> ();
        cluster_forget(id: ClusterId) -> ();
        /// Created clusters that were forgotten, and may still be running and billed.
        cluster_forgotten() -> Vec<Cluster>;
        cluster_restore(id: ClusterId) -> Cluster;
        /// Connects again now.
        cluster_refresh(id: ClusterId) -> ();
        /// The plugin that must be approved before signing in, if any.
        cluster_unapproved_exec(id: ClusterId) -> Option<ExecCommand>;
        /// A plugin's output arrives as `plugin-output` with the cluster's id as subject.
        cluster_sign_in(id: ClusterId, allow_exec: bool) -> Greeting;
        cluster_sign_in_cancel(id: ClusterId) -> ();
        /// Null while the nodes are not known; the status says why.
        cluster_nodes(id: ClusterId) -> Option<Vec<Node>>;
        /// Without a namespace, lists across all.
        cluster_table(id: ClusterId, kind: String, namespace: Option<String>) -> Table;
        namespace_create(id: ClusterId, name: String) -> NamespaceOutcome;

        /// Writes a kubeconfig without secrets into the data folder.
        kubeconfig_write(id: ClusterId) -> WrittenKubeconfig;
        /// Adds a context without secrets to `~/.kube/config`.
        kubeconfig_merge(id: ClusterId) -> WrittenKubeconfig;
        /// Saves a kubeconfig with its secrets. Null if the dialog was dismissed.
        kubeconfig_export(id: ClusterId) -> Option<WrittenKubeconfig>;
    }

    TableCommands {
        kind_list(id: ClusterId) -> Kinds;
        /// Answers at once; the rows follow. A table that is not read for a minute closes by itself.
        table_open(spec: TableSpec) -> TableId;
        /// With `after`, a revision, waits up to a second for a newer one. `not-found` once the table is closed.
        table_rows(id: TableId, query: RowQuery, after: Option<u64>) -> TableSlice;
        table_close(id: TableId) -> ();
    }

    ObjectCommands {
        object_details(object: ObjectRef) -> ObjectDetails;
        object_controls(object: ObjectRef) -> Vec<ObjectControl>;
        /// With `reveal`, a Secret's values are in it.
        object_yaml(object: ObjectRef, reveal: bool) -> ObjectYaml;
        /// One value of a Secret, decoded. Bytes that are no text stay in base64.
        object_secret_value(object: ObjectRef, key: String) -> String;
        /// A dry run on the server. `base` is the text that the edit began from.
        object_preview(object: ObjectRef, base: Secret, text: Secret) -> EditPreview;
        /// Takes a preview's text. `conflict` if the object has changed since: preview again.
        object_save(object: ObjectRef, text: Secret) -> ();
        object_change(object: ObjectRef, change: ObjectChange) -> ();
        node_drain_plan(object: ObjectRef) -> DrainPlan;
        /// Cordons, and asks once for each pod's eviction: call it until none is left. Refused if it would
        /// lose a lone pod or local data that `plan` did not show.
        node_drain(object: ObjectRef, plan: DrainPlan) -> DrainProgress;
    }

    StreamCommands {
        /// A log that is not read for a minute closes by itself.
        log_open(request: LogRequest) -> LogId;
        /// With `after`, a revision, waits up to ten seconds for a newer one. `not-found` once the log is closed.
        log_lines(id: LogId, query: LogQuery, after: Option<u64>) -> LogSlice;
        /// Saves the lines that are kept. Gives the path, or null if the dialog was dismissed.
        log_save(id: LogId) -> Option<String>;
        log_close(id: LogId) -> ();
        /// Without a container, the pod's default one. Goes on with `terminal_read`.
        shell_open(pod: ObjectRef, container: Option<String>, size: TerminalSize) -> TerminalId;
        forward_start(request: ForwardRequest) -> Forward;
        forward_list() -> Vec<Forward>;
        forward_stop(id: ForwardId) -> ();
    }

    AttentionCommands {
        /// Gravest first. Asks nobody.
        attention_list() -> Attention;
        attention_mute(mute: Mute, muted: bool) -> ();
    }

    HistoryCommands {
        /// The samples of the last `seconds`, oldest first.
        cluster_history(id: ClusterId, seconds: u32) -> Vec<Sample>;
    }

    AccountCommands {
        account_list() -> Vec<Account>;
        /// Chooses the file for a `secret-file` field of the next `account_save`. Null if dismissed.
        account_pick_file(key: String) -> Option<String>;
        /// The credentials that the provider's own tools have left on this computer. Asks no server.
        account_found(provider: String) -> Vec<AccountSource>;
        /// Where the provider has `accountInCluster`: the accounts that a connected cluster is, or holds.
        account_found_in(provider: String, cluster: ClusterId) -> Vec<AccountSource>;
        /// As `account_save`, with the fields of a source from `account_found_in`.
        account_save_from(name: String, provider: String, cluster: ClusterId, found: String, address: Option<String>, replace: bool, assume_gone: bool) -> AccountSaved;
        /// Checks it with its provider first. `picked` names the fields whose file was chosen. With `found`,
        /// a source from `account_found`, all fields come from there. A replacement that cannot be shown to be
        /// of the same project fails with `needs-consent`, unless the user has said to `assume_gone` its clusters.
        account_save(name: String, provider: String, fields: BTreeMap<String, Secret>, picked: Vec<String>, found: Option<String>, replace: bool, assume_gone: bool) -> AccountSaved;
        account_test(name: String) -> ();
        /// What its cloud says about it now, such as its balance. Empty for most providers.
        account_facts(name: String) -> Vec<AccountFact>;
        account_remove(name: String) -> ();
        /// The clusters that were created with it or are attached to it. Asks nobody.
        account_clusters(name: String) -> Vec<RegistryEntry>;
        account_survey(name: String) -> Survey;
        /// Of one of the survey's clusters, by its id there.
        account_view(name: String, found: String) -> CloudView;
        /// Where the provider `isManaged`: connects one of the survey's clusters, in whatever state, to be treated
        /// like a created one. With an empty `name` it gets the cloud's name for it, made valid and free.
        account_connect(account: String, found: String, name: String) -> Cluster;
    }

    GuestCommands {
        /// Every scoped credential, those of created clusters too. Asks nobody.
        guest_list() -> Vec<GuestCredential>;
        /// The namespaces to choose from. Empty where the account may not list them.
        guest_namespaces(account: String) -> Vec<String>;
        /// Checks the rights first, and creates nothing if one is missing.
        guest_issue(account: String, request: GuestRequest) -> GuestCredential;
        /// Makes and delivers a new token, and then ends the earlier ones.
        guest_rotate(id: GuestId) -> GuestCredential;
        /// `typed_name` must be the guest's name.
        guest_revoke(id: GuestId, typed_name: String) -> Revocation;
        /// Drops the record of one that could not be revoked in full, and removes nothing.
        guest_forget(id: GuestId) -> ();
        /// Saves its kubeconfig. Gives the path, or null if the dialog was dismissed.
        guest_export(id: GuestId) -> Option<String>;
    }

    CreationCommands {
        provider_list() -> Vec<ProviderInfo>;
        /// The provider's wizard pages for a draft. The name is not among the fields.
        provider_form(spec: ClusterSpec) -> Vec<FormPage>;
        /// Every fault of a draft, with its field. For a new cluster, a name that is taken is one.
        spec_faults(spec: ClusterSpec, is_new: bool) -> Vec<Error>;
        /// Takes a half-filled draft too. Null where the provider bills nothing, or no account is chosen.
        spec_estimate(spec: ClusterSpec) -> Option<Estimate>;
        spec_review(spec: ClusterSpec) -> Review;
        /// Creates or changes the cluster of that name; also "Edit and retry". Null if there is nothing to do.
        /// Refused if it would remove more than `removes`, which the review showed.
        spec_apply(spec: ClusterSpec, removes: Vec<Resource>) -> Option<OperationId>;
        /// Asks the machines, so it may take some seconds. Empty for a connected cluster.
        cluster_inventory(id: ClusterId) -> Inventory;
        /// A created cluster's spec, to edit, review and apply.
        cluster_spec(id: ClusterId) -> ClusterSpec;
        cluster_action_plan(id: ClusterId, action: String) -> Plan;
        /// Refused if it would remove more than `removes`, which its plan showed.
        cluster_act(id: ClusterId, action: String, removes: Vec<Resource>) -> Option<OperationId>;
        cluster_destroy_plan(id: ClusterId, delete_volumes: bool) -> Plan;
        /// `typed_name` must be the cluster's name.
        cluster_destroy(id: ClusterId, typed_name: String, delete_volumes: bool) -> OperationId;
    }

    CloudCommands {
        /// Also stores the cost, so `registry-changed` may follow.
        cluster_cloud(id: ClusterId) -> CloudView;
        /// Links a connected cluster to one of the account's survey, by its id there.
        cluster_attach(id: ClusterId, account: String, found: String) -> ();
        cluster_detach(id: ClusterId) -> ();
        /// Where the view has `deletesInstances`. Takes their ids; `typed_name` must be the cluster's name.
        cluster_delete_instances(id: ClusterId, instances: Vec<String>, typed_name: String) -> ();
    }

    MachineCommands {
        machine_log(id: ClusterId, machine: String, lines: u32) -> String;
        terminal_open(id: ClusterId, machine: String, size: TerminalSize) -> TerminalId;
        /// Waits for the next output. Null once the session has ended.
        terminal_read(id: TerminalId) -> Option<Vec<u8>>;
        /// Calls may overtake each other, so await one before the next.
        terminal_write(id: TerminalId, keys: Secret) -> ();
        terminal_resize(id: TerminalId, size: TerminalSize) -> ();
        terminal_close(id: TerminalId) -> ();
        /// Saves it encrypted. Gives the path, or null if the dialog was dismissed.
        snapshot_download(id: ClusterId, snapshot: String, lock: BackupLock) -> Option<String>;
        /// Puts the file chosen with `backup_pick` among the cluster's snapshots, and gives its name there.
        snapshot_upload(id: ClusterId, key: Secret) -> String;
        /// What `cluster_file_export` can save. Asks no server. Empty for a connected cluster.
        cluster_files(id: ClusterId) -> Vec<ClusterFile>;
        /// Saves one, by its id, with its secrets. Gives the path, or null if the dialog was dismissed.
        cluster_file_export(id: ClusterId, file: String) -> Option<String>;
    }

    OperationCommands {
        /// Newest first.
        operation_list() -> Vec<Operation>;
        operation_get(id: OperationId) -> Operation;
        operation_retry(id: OperationId) -> ();
        operation_roll_back(id: OperationId) -> ();
        operation_cancel(id: OperationId) -> ();
        /// Agrees to a step's question. To decline, cancel.
        operation_agree(id: OperationId, step: String) -> ();
    }
}
