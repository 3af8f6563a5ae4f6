//! The concerns that follow from the database alone. No cluster and no cloud is asked.

use std::collections::HashSet;

use keelyard_model::{
    Cluster, ClusterId, ConcernKind, ConcernLink, Mute, Operation, OperationState, Result, text,
};
use keelyard_store::ClusterRecord;

use super::expiry::{Expiry, Unsealed};
use super::finding::Finding;
use crate::App;

const MAX_NAMED_LEFTOVERS: usize = 3;

pub(super) struct Stored {
    /// Those that have, or are about to have, a way in.
    pub clusters: Vec<Cluster>,
    /// Those on which an operation is running.
    pub changing: HashSet<ClusterId>,
    pub findings: Vec<Finding>,
    /// Missing while the vault is locked.
    pub expiries: Option<Vec<Expiry>>,
    pub mutes: Vec<Mute>,
}

impl App {
    pub(super) async fn read_stored(&self, unsealed: &mut Unsealed) -> Result<Stored> {
        let (records, operations) = (self.store.clusters().await?, self.journal.operations().await?);
        let accounts = self.store.accounts().await?;
        let mut findings = Vec::new();
        for record in &records {
            let cluster = &record.cluster;
            let mut own = operations.iter().filter(|operation| operation.cluster_id == cluster.id).peekable();
            let latest = own.peek().copied();
            findings.extend(own.filter_map(|operation| of_operation(cluster, operation)));
            let account = accounts.iter().find(|account| record.account.as_ref() == Some(&account.id));
            if self.is_at_cloud(record) && account.is_some_and(|account| !self.is_unbilled(&account.provider))
            {
                findings.extend(billed(record, latest));
            }
            findings.extend(changed_source(cluster).filter(|_| !record.is_forgotten()));
        }
        let expiries = match self.store.is_unlocked() {
            true => self
                .expiries(&records, unsealed)
                .await
                .inspect_err(|error| {
                    tracing::warn!(code = ?error.code, "expiry dates were not read");
                })
                .ok(),
            false => None,
        };
        let active = operations.into_iter().filter(|operation| operation.state.is_active());
        let is_watched = |record: &ClusterRecord| {
            !record.is_forgotten() && (record.cluster.endpoint.is_some() || self.awaits_kubeconfig(record))
        };
        Ok(Stored {
            clusters: records.into_iter().filter(is_watched).map(|record| record.cluster).collect(),
            changing: active.map(|operation| operation.cluster_id).collect(),
            findings,
            expiries,
            mutes: self.store.mutes().await?,
        })
    }
}

fn of_operation(cluster: &Cluster, operation: &Operation) -> Option<Finding> {
    use ConcernKind::{OperationFailed, OperationWaits};
    let Operation { id, title, error, .. } = operation;
    let decide = "Retry it or roll it back.";
    let (key, kind, what, action) = match (operation.state, error) {
        (OperationState::Failed, Some(error)) => {
            ("failed", OperationFailed, format!("{title} failed. {}", error.message), error.action.as_str())
        }
        (OperationState::Failed, None) => ("failed", OperationFailed, format!("{title} failed."), decide),
        (OperationState::Interrupted, _) => {
            ("interrupted", OperationFailed, format!("{title} stopped when its process ended."), decide)
        }
        (OperationState::Cancelled, _) => {
            ("cancelled", OperationWaits, format!("{title} was cancelled midway."), decide)
        }
        _ => {
            let question = operation.steps.iter().find_map(|step| step.run.question.as_ref())?;
            ("asks", OperationWaits, format!("{title} asks: {}", question.text), "Answer it, or cancel.")
        }
    };
    let last_step = operation.steps.iter().filter_map(|step| step.run.started_at).max();
    Some(Finding {
        since: operation.finished_at.or(last_step),
        link: ConcernLink::Operation { id: id.clone() },
        ..Finding::of(cluster, &format!("operation/{id}/{key}"), kind, what, action)
    })
}

/// What a destroy or a roll back has left, or a whole cluster that was forgotten.
fn billed(record: &ClusterRecord, latest: Option<&Operation>) -> Option<Finding> {
    let cluster = &record.cluster;
    let link = cluster.cloud.as_ref()?;
    let ended = latest.filter(|latest| !latest.state.is_active() && !latest.leftovers.is_empty());
    // The cloud has said since that nothing is left to pay for.
    let is_later = link.checked_at > ended.and_then(|ended| ended.finished_at);
    if is_later && link.monthly.as_ref().is_some_and(|monthly| monthly.times(0).as_ref() == Some(monthly)) {
        return None;
    }
    let (what, since) = match ended {
        Some(Operation { title, leftovers, finished_at, .. }) => {
            let billed = leftovers.iter().filter(|left| left.billed);
            let mut names: Vec<_> = billed.map(|left| format!("{} {}", left.kind, left.name)).collect();
            let count = text::count(Some(names.len()).filter(|count| *count > 0)?, "billed resource");
            if names.len() > MAX_NAMED_LEFTOVERS {
                names.splice(MAX_NAMED_LEFTOVERS.., ["…".into()]);
            }
            (format!("{title} left {count}: {}.", names.join(", ")), *finished_at)
        }
        None => (
            "It was forgotten here, but not destroyed, so it is still billed.".into(),
            Some(cluster.forgotten_at?),
        ),
    };
    let action = match record.is_forgotten() {
        true => "To end the cost, restore the cluster and destroy it.",
        false => "To end the cost, destroy the cluster.",
    };
    Some(Finding {
        since,
        link: ConcernLink::Account { name: link.account.clone() },
        ..Finding::of(cluster, "billed", ConcernKind::Billed, what, action)
    })
}

fn changed_source(cluster: &Cluster) -> Option<Finding> {
    let source = cluster.source.as_ref().filter(|source| source.changed)?;
    let what = format!("Its context has changed in {}.", source.path);
    Some(Finding::of(cluster, "source", ConcernKind::SourceChanged, what, "Connect it again to update it."))
}
