//! Notices when the files that a cluster was imported from change.
//!
//! A changed kubeconfig entry is only offered as an update. A rotated certificate or token file
//! under an unchanged entry is taken at once, as kubectl would take it, if the server accepts it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use keelyard_access::{Context, Entry};
use keelyard_model::{Cluster, ClusterId, Result, Timestamp};

use crate::access::Access;
use crate::sign_in::{Purpose, Unsaved, VaultSource};
use crate::{App, blocking};

const INTERVAL: Duration = Duration::from_secs(2);

type Stamps = HashMap<PathBuf, Option<(SystemTime, u64)>>;

fn stamp(paths: impl IntoIterator<Item = PathBuf>) -> Stamps {
    let read =
        |path: &PathBuf| path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())));
    paths.into_iter().map(|path| (path.clone(), read(&path))).collect()
}

/// The context in its source that a cluster stands for. A file may hold several of one name.
pub(crate) fn own_context<'a>(
    contexts: impl IntoIterator<Item = &'a Context>,
    cluster: &Cluster,
    access: &Access,
) -> Option<&'a Context> {
    let path = cluster.source.as_ref().map(|source| PathBuf::from(&source.path));
    let server = access.kubeconfig.endpoint().server;
    let distance =
        |entry: &Entry| (entry.digest() != access.origin.digest, entry.endpoint().server != server);
    let namesakes =
        contexts.into_iter().filter(|context| context.name == access.origin.context && context.path == path);
    namesakes.min_by_key(|context| context.entry.as_ref().map_or((true, true), distance))
}

impl App {
    pub(crate) async fn watch_sources(self) {
        let (mut stamps, mut seen) = (Stamps::new(), None);
        loop {
            let check = async {
                let now = self.store.is_unlocked().then_some(self.store.revisions().await?.registry);
                let paths: Vec<_> = stamps.keys().cloned().collect();
                if now.is_some() && (now != seen || blocking(|| stamp(paths)).await? != stamps) {
                    let clusters: Vec<_> =
                        self.records().await?.into_iter().map(|record| record.cluster).collect();
                    stamps = self.check_sources(&clusters).await?;
                }
                seen = now;
                Ok::<_, keelyard_model::Error>(())
            };
            if let Err(error) = check.await {
                tracing::warn!(%error, "source files were not checked");
                tokio::time::sleep(INTERVAL * 15).await;
            }
            tokio::time::sleep(INTERVAL).await;
        }
    }

    /// For a one-off call: looks at the source only if the kubeconfig refers to files.
    pub(crate) async fn follow_referenced_files(&self, id: &ClusterId) -> Result<()> {
        if Access::find(&self.store, id).await?.is_some_and(|access| !access.origin.files.is_empty()) {
            self.check_sources(&[self.store.cluster(id).await?.cluster]).await?;
        }
        Ok(())
    }

    /// Gives the files that were looked at, as they were just before.
    pub(crate) async fn check_sources(&self, clusters: &[Cluster]) -> Result<Stamps> {
        let mut groups: HashMap<Vec<PathBuf>, Vec<(Cluster, Access)>> = HashMap::new();
        for cluster in clusters.iter().filter(|cluster| cluster.source.is_some()) {
            // One unreadable credential is that cluster's own problem, and its status reports it.
            if let Ok(Some(access)) = Access::find(&self.store, &cluster.id).await {
                groups.entry(access.origin.kubeconfigs.clone()).or_default().push((cluster.clone(), access));
            }
        }
        let mut stamps = Stamps::new();
        for (kubeconfigs, members) in groups {
            let (seen, findings) = blocking(move || compare(&kubeconfigs, members)).await?;
            stamps.extend(seen);
            futures::future::try_join_all(
                findings.into_iter().map(|(cluster, finding)| self.act_on(cluster, finding)),
            )
            .await?;
        }
        Ok(stamps)
    }

    async fn act_on(&self, cluster: Cluster, finding: Finding) -> Result<()> {
        let (changed, rotated) = match finding {
            Finding::Same => (false, None),
            Finding::EntryChanged => (true, None),
            Finding::FilesChanged(access) => {
                let subject = cluster.id.to_string();
                let source =
                    VaultSource::new(self, (*access).clone(), Purpose::Watching, subject, Unsaved::default());
                let works = async { source.connect()?.greet().await }.await.is_ok();
                (!works, works.then_some(access))
            }
        };
        if rotated.is_none() && cluster.source.as_ref().is_none_or(|source| source.changed == changed) {
            return Ok(());
        }
        let mut change = self.store.change().await?;
        let mut record = change.cluster(&cluster.id).await?;
        // It was edited or replaced while we looked, so the finding may be out of date.
        if record.cluster.updated_at != cluster.updated_at {
            return Ok(());
        }
        record.cluster.source.iter_mut().for_each(|source| source.changed = changed);
        match rotated {
            Some(access) => {
                record.cluster.updated_at = Timestamp::now();
                access.save(&self.store, &mut change, &mut record).await?;
            }
            None => change.save_cluster(&record).await?,
        }
        change.commit().await
    }
}

enum Finding {
    /// Also where the source is gone or broken: the vault's copy is meant to outlive it.
    Same,
    EntryChanged,
    FilesChanged(Box<Access>),
}

fn compare(kubeconfigs: &[PathBuf], members: Vec<(Cluster, Access)>) -> (Stamps, Vec<(Cluster, Finding)>) {
    let referenced = members.iter().flat_map(|(_, access)| &access.origin.files);
    let stamps = stamp(kubeconfigs.iter().chain(referenced).cloned());
    let loaded = keelyard_access::load_files(kubeconfigs);
    let mut by_name: HashMap<&str, Vec<&Context>> = HashMap::new();
    loaded.contexts.iter().for_each(|context| by_name.entry(&context.name).or_default().push(context));
    let find = |(cluster, access): (Cluster, Access)| {
        let namesakes = by_name.get(access.origin.context.as_str()).into_iter().flatten().copied();
        let finding = match own_context(namesakes, &cluster, &access).map(|context| &context.entry) {
            Some(Ok(entry)) if entry.digest() != access.origin.digest => Finding::EntryChanged,
            Some(Ok(entry)) if !access.origin.files.is_empty() => match entry.inline() {
                Ok(kubeconfig) if kubeconfig != access.kubeconfig => {
                    Finding::FilesChanged(Box::new(Access { kubeconfig, ..access }))
                }
                _ => Finding::Same,
            },
            _ => Finding::Same,
        };
        (cluster, finding)
    };
    (stamps, members.into_iter().map(find).collect())
}
