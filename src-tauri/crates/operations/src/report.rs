//! Operations as users see them.

use keelyard_model::{
    Operation, OperationId, OperationKind, OperationState, Result, StepReport, StepRun, StepState,
};
use keelyard_store::OperationRecord;

use crate::Journal;
use crate::journal::lock_name;

const HISTORY: u32 = 200;

impl Journal {
    /// Newest first: recent ones, and all that have not ended.
    pub async fn operations(&self) -> Result<Vec<Operation>> {
        let mut operations = Vec::new();
        for record in self.store.operations(HISTORY).await? {
            operations.push(self.report(record).await?);
        }
        Ok(operations)
    }

    pub async fn operation(&self, id: &OperationId) -> Result<Operation> {
        self.report(self.store.operation(id).await?).await
    }

    async fn report(&self, mut record: OperationRecord) -> Result<Operation> {
        if record.state.is_active() && !self.store.is_locked(&lock_name(&record.cluster_id))? {
            // It may simply have ended since it was read.
            record = self.store.operation(&record.id).await?;
            if record.state.is_active() {
                record.state = OperationState::Interrupted;
            }
        }
        let is_active = record.state.is_active();
        let step = |step: &keelyard_model::Step| {
            let mut run = record.steps.get(&step.id).map(|step| step.run.clone()).unwrap_or_default();
            if !is_active {
                run = at_rest(run);
            }
            StepReport { id: step.id.clone(), title: step.title.clone(), run }
        };
        Ok(Operation {
            steps: record.plan.steps.iter().map(step).collect(),
            can_retry: record.state.is_stopped(),
            can_roll_back: record.state.is_stopped() && can_roll_back(&record),
            id: record.id,
            cluster_id: record.cluster_id,
            cluster_name: record.cluster_name,
            kind: record.kind,
            title: record.title,
            state: record.state,
            spec: record.spec,
            error: record.error,
            leftovers: record.leftovers,
            started_at: record.started_at,
            finished_at: record.finished_at,
        })
    }
}

/// A step that was cut off is stored as it last was, but is not under way.
pub(crate) fn at_rest(run: StepRun) -> StepRun {
    let state = match run.state {
        StepState::Running | StepState::Waiting => StepState::Failed,
        StepState::Undoing => StepState::UndoFailed,
        state => state,
    };
    StepRun { state, question: None, progress: None, ..run }
}

pub(crate) fn can_roll_back(record: &OperationRecord) -> bool {
    let has_started = |id| record.steps.contains_key(id);
    record.kind != OperationKind::Destroy
        && !record.plan.steps.iter().any(|step| step.irreversible && has_started(&step.id))
}
