//! Connecting clusters. Kubeconfigs wait here in memory, under an id, while the user chooses.

mod matching;
mod saving;

use std::collections::HashMap;
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use keelyard_access::{Context, Interaction, Kubeconfig, Loaded};
use keelyard_model::{
    Candidate, ClusterDetails, ClusterId, Error, ErrorCode, Existing, Import, ImportId, Result, SecretRef,
    validate_labels,
};

use crate::access::Access;
use crate::sign_in::{Cancellable, Purpose, Unsaved};
use crate::sources::own_context;
use crate::{App, blocking, locked};

#[derive(Default)]
pub(crate) struct Imports(Mutex<HashMap<ImportId, Arc<Held>>>);

struct Held {
    offers: Vec<Offer>,
    kubeconfigs: Vec<PathBuf>,
    /// The user's own files may refer to others freely, as they do for kubectl.
    may_read_files: bool,
    /// What passed its test, by key.
    tested: Mutex<HashMap<usize, Kubeconfig>>,
    sign_ins: Unsaved,
    tests: Cancellable,
}

struct Offer {
    context: Context,
    /// The plugin that was approved when this context was imported before.
    approved_exec: Option<String>,
}

impl Imports {
    fn get(&self, id: &ImportId) -> Result<Arc<Held>> {
        let held = locked(&self.0).get(id).cloned();
        held.ok_or_else(|| {
            Error::new(ErrorCode::NotFound, "That import has been closed.", "Choose the source again.")
        })
    }

    pub(crate) fn close_all(&self) {
        locked(&self.0).drain().for_each(|(_, held)| held.tests.cancel_all());
    }
}

/// Reads one byte past `limit`, so that the parser refuses an endless input at once.
pub fn read_limited(input: impl Read, limit: usize) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(limit as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

impl App {
    /// The contexts in `KUBECONFIG` or `~/.kube/config`. As for kubectl, a missing file is no fault.
    pub async fn import_found(&self) -> Result<Import> {
        let (mut loaded, paths) = load(keelyard_access::default_paths().await).await?;
        loaded.problems.retain(|problem| problem.code != ErrorCode::NotFound);
        self.hold(loaded, paths, true).await
    }

    /// Without `may_read_files`, files that these refer to are read only with consent.
    pub async fn import_files(&self, paths: Vec<PathBuf>, may_read_files: bool) -> Result<Import> {
        let (loaded, paths) = load(paths).await?;
        self.hold(usable(loaded)?, paths, may_read_files).await
    }

    pub async fn import_text(&self, bytes: Vec<u8>, origin: &'static str) -> Result<Import> {
        let loaded = blocking(move || keelyard_access::load_text(&bytes, origin)).await?;
        self.hold(usable(loaded)?, Vec::new(), false).await
    }

    /// Reads a cluster's source file again. The one context on offer is the cluster's own.
    pub async fn import_source(&self, id: &ClusterId) -> Result<Import> {
        let record = self.store.cluster(id).await?;
        let access = Access::load(&self.store, &record).await?;
        let (loaded, paths) = load(access.origin.kubeconfigs.clone()).await?;
        let context = own_context(&loaded.contexts, &record.cluster, &access).cloned().ok_or_else(|| {
            let message = format!("The context of \"{}\" is no longer in a source file.", record.name());
            Error::new(ErrorCode::NotFound, message, "Replace its kubeconfig from another file.")
        })?;
        let may_read_files = context.entry.as_ref().is_ok_and(|entry| entry.files() == access.origin.files);
        self.hold(Loaded { contexts: vec![context], problems: Vec::new() }, paths, may_read_files).await
    }

    /// The Secrets in a cluster that hold a kubeconfig, in one namespace or in all.
    pub async fn kubeconfig_secrets(
        &self,
        id: &ClusterId,
        namespace: Option<&str>,
        interaction: Interaction,
    ) -> Result<Vec<SecretRef>> {
        keelyard_access::kubeconfig_secrets(
            &self.connection(id, Purpose::Asked(interaction)).await?,
            namespace,
        )
        .await
    }

    pub async fn import_secrets(
        &self,
        id: &ClusterId,
        secrets: &[SecretRef],
        interaction: Interaction,
    ) -> Result<Import> {
        let connection = self.connection(id, Purpose::Asked(interaction)).await?;
        self.hold(usable(keelyard_access::load_secrets(&connection, secrets).await?)?, Vec::new(), false)
            .await
    }

    /// The members of a KubeVela hub.
    pub async fn import_hub(&self, id: &ClusterId, interaction: Interaction) -> Result<Import> {
        let connection = self.connection(id, Purpose::Asked(interaction)).await?;
        self.hold(usable(keelyard_access::load_hub_members(&connection).await?)?, Vec::new(), false).await
    }

    /// Empty where it came from no file.
    pub(crate) fn imported_files(&self, id: &ImportId) -> Result<Vec<PathBuf>> {
        Ok(self.imports.get(id)?.kubeconfigs.clone())
    }

    /// Drops the import's secrets, and ends its tests.
    pub fn close_import(&self, id: &ImportId) {
        if let Some(held) = locked(&self.imports.0).remove(id) {
            held.tests.cancel_all();
        }
    }

    async fn hold(&self, loaded: Loaded, kubeconfigs: Vec<PathBuf>, may_read_files: bool) -> Result<Import> {
        let matches = matching::imported_before(self, &loaded.contexts).await?;
        let mut names = self.names().await?;
        let describe = move || {
            let contexts = loaded.contexts.into_iter().zip(matches).enumerate();
            let described = contexts.map(|(key, (context, before))| {
                let mut candidate = candidate(key, &context, names.claim(&context.name), may_read_files);
                let mut approved_exec = None;
                if let (Some((record, access)), Ok(entry)) = (before, &context.entry) {
                    let now = candidate.files.is_empty().then(|| entry.inline().ok()).flatten();
                    let changed = access.as_ref().is_none_or(|access| match &now {
                        Some(now) => *now != access.kubeconfig || entry.digest() != access.origin.digest,
                        None => true,
                    });
                    let path = context.path.as_ref().map(|path| path.display().to_string());
                    let same_file = path.is_some()
                        && path == record.cluster.source.as_ref().map(|source| source.path.clone());
                    let both = now.as_ref().zip(access.as_ref());
                    let renews =
                        same_file && both.is_some_and(|(now, access)| now.is_renewal_of(&access.kubeconfig));
                    approved_exec = access.and_then(|access| access.approved_exec);
                    if now.is_some_and(|now| now.exec_digest() == approved_exec) {
                        candidate.exec = None;
                    }
                    candidate.existing = Some(Existing {
                        id: record.id().clone(),
                        name: record.name().into(),
                        changed,
                        renews,
                    });
                }
                (candidate, Offer { context, approved_exec })
            });
            described.unzip()
        };
        let (contexts, offers) = blocking(describe).await?;
        let id = ImportId::random();
        let held = Held {
            offers,
            kubeconfigs,
            may_read_files,
            tested: Mutex::default(),
            sign_ins: Unsaved::default(),
            tests: Cancellable::default(),
        };
        locked(&self.imports.0).insert(id.clone(), Arc::new(held));
        Ok(Import { id, contexts, problems: loaded.problems })
    }
}

async fn load(paths: Vec<PathBuf>) -> Result<(Loaded, Vec<PathBuf>)> {
    blocking(move || {
        let paths: Vec<_> =
            paths.into_iter().map(|path| std::path::absolute(&path).unwrap_or(path)).collect();
        (keelyard_access::load_files(&paths), paths)
    })
    .await
}

/// With nothing to offer, the first problem is the answer.
fn usable(loaded: Loaded) -> Result<Loaded> {
    if !loaded.contexts.is_empty() {
        return Ok(loaded);
    }
    let nothing = || Error::new(ErrorCode::NotFound, "No context was found there.", "Choose another source.");
    Err(loaded.problems.into_iter().next().unwrap_or_else(nothing))
}

fn candidate(key: usize, context: &Context, name: String, may_read_files: bool) -> Candidate {
    let entry = context.entry.as_ref().ok();
    let files = entry.filter(|_| !may_read_files).map(|entry| entry.files()).unwrap_or_default();
    let mut labels = context.labels.clone();
    labels.retain(|key, value| validate_labels(&[(key.clone(), value.clone())].into()).is_ok());
    Candidate {
        key,
        context: context.name.clone(),
        origin: context.origin.clone(),
        current: context.current,
        endpoint: entry.map(|entry| entry.endpoint()),
        problem: context.entry.as_ref().err().cloned(),
        warnings: entry.map(|entry| entry.warnings()).unwrap_or_default(),
        exec: entry.and_then(|entry| entry.exec()),
        files: files.iter().map(|file| file.display().to_string()).collect(),
        suggested: ClusterDetails { alias: context.alias.clone(), labels, ..ClusterDetails::named(name) },
        existing: None,
    }
}
