//! Runs or undoes a plan's steps, storing the intent before each and the result after.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use keelyard_model::{Progress, Question, Result, Secret, Step, StepRun, StepState, Timestamp};
use keelyard_store::{Lock, OperationRecord, StepRecord};
use serde_json::Value;
use tokio::time::Instant;

use crate::run::POLL;
use crate::{Journal, Memory, Provider, StepContext, Subject};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

pub(crate) struct Steps<'a> {
    journal: &'a Journal,
    operation: &'a OperationRecord,
    provider: Arc<dyn Provider>,
    subject: Subject,
    memory: Memory,
    records: Mutex<BTreeMap<String, StepRecord>>,
    held: tokio::sync::Mutex<BTreeMap<String, Lock>>,
}

impl<'a> Steps<'a> {
    pub(crate) fn new(
        journal: &'a Journal,
        operation: &'a OperationRecord,
        provider: Arc<dyn Provider>,
        subject: Subject,
    ) -> Self {
        let records = Mutex::new(operation.steps.clone());
        Self {
            journal,
            operation,
            provider,
            subject,
            memory: Memory::default(),
            records,
            held: Default::default(),
        }
    }

    /// After a failure no new step starts, but those under way finish, so that their results are stored.
    pub(crate) async fn run_all(&self) -> Result<()> {
        let parallel = self.provider.limits().parallel_steps.max(1);
        let is_done = |id: &str| self.state(id) == Some(StepState::Done);
        let mut started = HashSet::new();
        let mut running = FuturesUnordered::new();
        let mut outcome = Ok(());
        loop {
            for step in &self.operation.plan.steps {
                let is_ready = !is_done(&step.id) && step.after.iter().all(|id| is_done(id));
                if outcome.is_ok() && is_ready && running.len() < parallel && started.insert(&step.id) {
                    running.push(self.run(step));
                }
            }
            match running.next().await {
                Some(result) => outcome = outcome.and(result),
                None => return outcome,
            }
        }
    }

    /// Last step first. A step that failed or was cut off is undone too: it may have made something.
    pub(crate) async fn undo_all(&self) -> Result<()> {
        for step in self.operation.plan.steps.iter().rev() {
            if self.state(&step.id).is_none_or(|state| state == StepState::Undone) {
                continue;
            }
            let context = Context::new(self, step);
            let undone =
                self.attempt(step, StepState::Undoing, || self.provider.undo_step(step, &context)).await;
            self.store_result(step, &undone, [StepState::Undone, StepState::UndoFailed], None).await?;
            undone?;
        }
        Ok(())
    }

    async fn run(&self, step: &Step) -> Result<()> {
        let context = Context::new(self, step);
        let ran = self.attempt(step, StepState::Running, || self.provider.run_step(step, &context)).await;
        self.store_result(step, &ran, [StepState::Done, StepState::Failed], ran.as_ref().ok()).await?;
        ran.map(drop)
    }

    async fn attempt<T, F>(&self, step: &Step, state: StepState, work: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let limits = self.provider.limits();
        let started_at = Some(Timestamp::now());
        let mut attempts = 0;
        loop {
            attempts += 1;
            self.journal.pace.wait_turn(self.subject.spec.account.as_deref(), limits.step_interval).await;
            self.update(step, |record| {
                record.run = StepRun { state, attempts, started_at, ..StepRun::default() }
            })
            .await?;
            match work().await {
                Err(error) if error.is_transient() && attempts < limits.attempts => {
                    tracing::warn!(operation = %self.operation.id, step = step.id, code = ?error.code, "trying again");
                    let delay = limits.retry_delay * 2u32.pow((attempts - 1).min(6));
                    tokio::time::sleep(delay.mul_f64(0.75 + fastrand::f64() / 2.0)).await;
                }
                result => return result,
            }
        }
    }

    async fn store_result<T>(
        &self,
        step: &Step,
        result: &Result<T>,
        [good, bad]: [StepState; 2],
        output: Option<&Value>,
    ) -> Result<()> {
        let error = result.as_ref().err().cloned();
        let record = |record: &mut StepRecord| {
            record.run.state = if error.is_none() { good } else { bad };
            record.run.error = error;
            record.run.progress = None;
            record.run.finished_at = Some(Timestamp::now());
            if let Some(output) = output {
                record.output = Some(output.clone());
            }
        };
        self.update(step, record).await
    }

    /// Memory follows the disk, so that no step starts on a result that is not stored.
    async fn update(&self, step: &Step, edit: impl FnOnce(&mut StepRecord)) -> Result<()> {
        let mut record = self.records().get(&step.id).cloned().unwrap_or_default();
        edit(&mut record);
        let mut change = self.journal.store.change().await?;
        change.save_step(&self.operation.id, &step.id, &record).await?;
        change.commit().await?;
        self.records().insert(step.id.clone(), record);
        Ok(())
    }

    fn state(&self, id: &str) -> Option<StepState> {
        self.records().get(id).map(|record| record.run.state)
    }

    fn records(&self) -> MutexGuard<'_, BTreeMap<String, StepRecord>> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Context<'a> {
    steps: &'a Steps<'a>,
    step: &'a Step,
    next_report: tokio::sync::Mutex<Instant>,
}

impl<'a> Context<'a> {
    fn new(steps: &'a Steps<'a>, step: &'a Step) -> Self {
        Self { steps, step, next_report: Instant::now().into() }
    }
}

#[async_trait]
impl StepContext for Context<'_> {
    fn subject(&self) -> &Subject {
        &self.steps.subject
    }

    fn output(&self, step: &str) -> Option<Value> {
        self.steps.records().get(step)?.output.clone()
    }

    fn memory(&self) -> Memory {
        self.steps.memory.clone()
    }

    async fn report(&self, progress: Progress) {
        let mut next_report = self.next_report.lock().await;
        if Instant::now() >= *next_report {
            *next_report = Instant::now() + PROGRESS_INTERVAL;
            // A bar that does not move is no reason to fail the step.
            let _ = self.steps.update(self.step, |record| record.run.progress = Some(progress)).await;
        }
    }

    async fn ask(&self, question: Question) -> Result<()> {
        let Steps { journal, operation, .. } = self.steps;
        let is_agreed = || async {
            let agreed = journal.store.agreed_to(&operation.id, &self.step.id).await;
            agreed.map(|text| text.as_ref() == Some(&question.text))
        };
        if is_agreed().await? {
            return Ok(());
        }
        let resumed = self.steps.state(&self.step.id).unwrap_or_default();
        let show = |state, question| {
            self.steps
                .update(self.step, move |record| (record.run.state, record.run.question) = (state, question))
        };
        show(StepState::Waiting, Some(question.clone())).await?;
        while !is_agreed().await? {
            tokio::time::sleep(POLL).await;
        }
        show(resumed, None).await
    }

    async fn try_hold(&self, name: &str) -> Result<bool> {
        let mut held = self.steps.held.lock().await;
        if !held.contains_key(name) {
            let lock = self.steps.journal.store.lock(&format!("shared-{name}"), Duration::ZERO).await?;
            held.extend(lock.map(|lock| (name.to_owned(), lock)));
        }
        Ok(held.contains_key(name))
    }

    async fn store_kubeconfig(&self, kubeconfig: Secret) -> Result<()> {
        self.steps.journal.host.store_kubeconfig(&self.subject().id, kubeconfig).await
    }
}
