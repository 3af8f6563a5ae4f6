//! What can be done with an operation that has begun: answer, cancel, retry or roll back.

use keelyard_model::{Error, OperationId, OperationKind, OperationState, PLAN_VERSION, Result, StepState};
use keelyard_store::{Lock, OperationRecord};

use crate::report::{at_rest, can_roll_back};
use crate::{Journal, Run};

impl Journal {
    pub async fn retry(&self, id: &OperationId) -> Result<Run> {
        let (operation, lock) = self.take_over(id).await?;
        self.resume(operation, OperationState::Running, lock).await
    }

    pub async fn roll_back(&self, id: &OperationId) -> Result<Run> {
        let (operation, lock) = self.take_over(id).await?;
        if !can_roll_back(&operation) {
            let message = "This operation has taken a step that cannot be undone.";
            return Err(Error::conflict(message, "Retry it, to carry it through."));
        }
        self.resume(operation, OperationState::RollingBack, lock).await
    }

    /// Asks whichever process runs the operation to stop.
    pub async fn cancel(&self, id: &OperationId) -> Result<()> {
        let mut change = self.store.change().await?;
        change.request_cancel(id).await?;
        change.commit().await
    }

    /// Agrees to the question at which a step is waiting.
    pub async fn agree(&self, id: &OperationId, step: &str) -> Result<()> {
        let operation = self.store.operation(id).await?;
        let question =
            operation.steps.get(step).and_then(|step| step.run.question.as_ref()).ok_or_else(|| {
                Error::conflict("That step is not waiting for an answer.", "Look at the operation again.")
            })?;
        let mut change = self.store.change().await?;
        change.agree(id, step, &question.text).await?;
        change.commit().await
    }

    async fn take_over(&self, id: &OperationId) -> Result<(OperationRecord, Lock)> {
        let ended = || Error::conflict("That operation has ended.", "Start a new one.");
        let seen = Some(self.store.operation(id).await?).filter(is_unfinished).ok_or_else(ended)?;
        let lock = self.hold(&self.store.cluster(&seen.cluster_id).await?).await?;
        let held = Some(self.store.operation(id).await?).filter(is_unfinished).ok_or_else(ended)?;
        Ok((held, lock))
    }

    /// So that nothing more is made for a plan that could not be carried through.
    fn check_readable(&self, operation: &OperationRecord) -> Result<()> {
        let provider = self.provider(&operation.spec.provider)?;
        operation.plan.steps.iter().try_for_each(|step| {
            provider.check_step(step, operation.steps.get(&step.id).and_then(|step| step.output.as_ref()))
        })
    }

    pub(crate) async fn resume(
        &self,
        mut operation: OperationRecord,
        state: OperationState,
        lock: Lock,
    ) -> Result<Run> {
        if operation.plan.version > PLAN_VERSION {
            return Err(Error::conflict(
                "A newer Keelyard planned this operation.",
                "Update Keelyard to go on with it.",
            ));
        }
        if state == OperationState::Running {
            self.check_readable(&operation)?;
        }
        let mut change = self.store.change().await?;
        if state == OperationState::Running
            && !operation.leftovers.is_empty()
            && operation.kind == OperationKind::Destroy
        {
            // Its steps all ran and yet left something, so they run again.
            for (id, step) in &mut operation.steps {
                step.run.state = StepState::Pending;
                change.save_step(&operation.id, id, step).await?;
            }
        }
        // A step that was cut off must not show its old question while it waits for its turn.
        for (id, step) in &mut operation.steps {
            step.run = at_rest(std::mem::take(&mut step.run));
            change.save_step(&operation.id, id, step).await?;
        }
        let operation =
            OperationRecord { state, error: None, leftovers: Vec::new(), finished_at: None, ..operation };
        change.save_operation(&operation).await?;
        change.commit().await?;
        Ok(Run::new(self.clone(), operation, lock))
    }
}

/// To the holder of the cluster's lock, an operation stored as active is one whose process has died.
pub(crate) fn is_unfinished(operation: &OperationRecord) -> bool {
    operation.state.is_active() || operation.state.is_stopped()
}
