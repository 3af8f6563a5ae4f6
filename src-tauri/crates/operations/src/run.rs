//! One process's hold on an operation, from its start or resumption to its stored outcome.

use std::time::Duration;

use keelyard_model::{
    Error, ErrorCode, Operation, OperationId, OperationKind, OperationState, Resource, Result, Timestamp,
};
use keelyard_store::{Lock, OperationRecord, Store};

use crate::journal::set_spec;
use crate::steps::Steps;
use crate::{Journal, Observed};

pub(crate) const POLL: Duration = Duration::from_millis(150);

/// Does nothing until `finish` is awaited. Dropping it at any point leaves the operation resumable.
pub struct Run {
    journal: Journal,
    record: OperationRecord,
    lock: Lock,
}

impl Run {
    pub(crate) fn new(journal: Journal, record: OperationRecord, lock: Lock) -> Self {
        Self { journal, record, lock }
    }

    pub fn id(&self) -> &OperationId {
        &self.record.id
    }

    /// A failed step is reported in the operation. `Err` means that the outcome could not be stored.
    pub async fn finish(mut self) -> Result<Operation> {
        let rolling_back = self.record.state == OperationState::RollingBack;
        let worked = tokio::select! {
            worked = self.work(rolling_back) => worked,
            () = cancel_request(&self.journal.store, &self.record.id) => Err(Error::cancelled()),
        };
        let cluster = self.journal.store.cluster(&self.record.cluster_id).await?;
        let observed = self.journal.observe(&cluster).await;

        let ends_cluster =
            self.record.kind == if rolling_back { OperationKind::Create } else { OperationKind::Destroy };
        let mut outcome = worked;
        if ends_cluster {
            self.record.leftovers = observed.iter().flat_map(|observed| observed.resources.clone()).collect();
            outcome = outcome.and_then(|()| confirm_gone(&observed, &self.record.plan.keeps));
        }
        self.record.state = match &outcome {
            Ok(()) if rolling_back => OperationState::RolledBack,
            Ok(()) => OperationState::Succeeded,
            Err(error) if error.code == ErrorCode::Cancelled => OperationState::Cancelled,
            Err(_) => OperationState::Failed,
        };
        self.record.error = outcome.err();
        self.record.finished_at = Some(Timestamp::now());
        tracing::info!(operation = %self.record.id, state = ?self.record.state, "operation ended");
        self.store_outcome(ends_cluster, observed.ok()).await?;
        drop(self.lock);
        self.journal.operation(&self.record.id).await
    }

    async fn work(&self, rolling_back: bool) -> Result<()> {
        let mut cluster = self.journal.store.cluster(&self.record.cluster_id).await?;
        cluster.spec = Some(self.record.spec.clone());
        let (provider, subject) = self.journal.subject(&cluster).await?;
        let steps = Steps::new(&self.journal, &self.record, provider, subject);
        if rolling_back { steps.undo_all().await } else { steps.run_all().await }
    }

    async fn store_outcome(&self, ends_cluster: bool, observed: Option<Observed>) -> Result<()> {
        let mut change = self.journal.store.change().await?;
        let mut cluster = change.cluster(&self.record.cluster_id).await?;
        let is_gone = ends_cluster && self.record.error.is_none();
        if is_gone && self.record.leftovers.is_empty() {
            change.delete_cluster(cluster.id()).await?;
        } else {
            if is_gone {
                // What was kept still carries this id, and may be billed.
                cluster.cluster.forgotten_at = self.record.finished_at;
                cluster.cluster.hub = false;
            }
            if let (OperationState::RolledBack, Some(spec)) = (self.record.state, &self.record.previous_spec)
            {
                set_spec(&mut cluster, spec);
            }
            if let Some(observed) = observed {
                cluster.cluster.facts = observed.facts;
            }
            cluster.access_revision += 1;
            change.save_cluster(&cluster).await?;
        }
        change.save_operation(&self.record).await?;
        change.commit().await
    }
}

async fn cancel_request(store: &Store, id: &OperationId) {
    while !store.is_cancel_requested(id).await.unwrap_or(false) {
        tokio::time::sleep(POLL).await;
    }
}

/// "Could not ask" is never read as "gone".
fn confirm_gone(observed: &Result<Observed>, kept: &[Resource]) -> Result<()> {
    let observed = observed.as_ref().map_err(|error| Error {
        message: format!("Keelyard could not confirm that nothing is left. {}", error.message),
        ..error.clone()
    })?;
    let is_kept =
        |resource: &Resource| kept.iter().any(|kept| kept.kind == resource.kind && kept.id == resource.id);
    let left = observed.resources.iter().filter(|resource| !is_kept(resource));
    let names: Vec<_> = left.map(|resource| format!("{} {}", resource.kind, resource.name)).collect();
    if names.is_empty() {
        return Ok(());
    }
    Err(Error::conflict(
        format!("These are still there: {}.", names.join(", ")),
        "Destroy the cluster to remove them.",
    ))
}
