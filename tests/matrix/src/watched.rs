//! Stands between the journal and a provider, to change clocks and to tell which step is calling.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{
    ClusterId, ClusterSpec, Error, FormPage, Plan, Progress, ProviderInfo, Question, Result, Secret, Step,
};
use keelyard_operations::{
    AccountFields, Cloud, ClusterVault, Goal, Host, Limits, Memory, Observed, Provider, StepContext, Subject,
};
use serde_json::Value;

use crate::Faults;
use crate::clocks::Clocks;
use crate::faults::STEP;
use crate::stopwatch::Stopwatch;

/// What has passed from the provider to the journal.
#[derive(Default)]
pub struct Seen {
    pub questions: Mutex<Vec<Question>>,
    pub kubeconfig: Mutex<Option<Secret>>,
    /// Saves most reads of the database, which would otherwise take most of the time.
    secrets: Mutex<HashMap<(ClusterId, String), Option<Secret>>>,
}

#[async_trait]
impl Host for Seen {
    async fn store_kubeconfig(&self, _: &ClusterId, kubeconfig: Secret) -> Result<()> {
        *self.kubeconfig.lock().unwrap() = Some(kubeconfig);
        Ok(())
    }
}

pub struct Watched {
    pub provider: Arc<dyn Provider>,
    pub faults: Faults,
    pub clocks: Clocks,
    pub seen: Arc<Seen>,
    pub stopwatch: Stopwatch,
}

impl Watched {
    pub fn new(provider: Arc<dyn Provider>, faults: Faults, clocks: Clocks) -> Self {
        Self { provider, faults, clocks, seen: Arc::default(), stopwatch: Stopwatch::default() }
    }

    pub fn subject(&self, subject: &Subject) -> Subject {
        let vault = Vault { subject: subject.clone(), clocks: self.clocks.clone(), seen: self.seen.clone() };
        Subject { vault: Arc::new(vault), ..subject.clone() }
    }

    fn context<'a>(&'a self, journal: &'a dyn StepContext) -> Context<'a> {
        Context { watched: self, journal, subject: self.subject(journal.subject()) }
    }
}

#[async_trait]
impl Provider for Watched {
    fn info(&self) -> ProviderInfo {
        self.provider.info()
    }

    /// The journal's own waits are in real time.
    fn limits(&self) -> Limits {
        Limits { step_interval: Duration::ZERO, retry_delay: Duration::ZERO, ..self.provider.limits() }
    }

    async fn check_account(&self, account: &AccountFields) -> Result<()> {
        self.clocks.in_paused_time(self.provider.check_account(account)).await
    }

    /// Its calls stay on the caller's clock, so make them through `Rig::call` or `Rig::ask`.
    fn cloud(&self) -> Option<&dyn Cloud> {
        self.provider.cloud()
    }

    async fn pass_on_account(&self, subject: &Subject) -> Result<bool> {
        self.clocks.in_paused_time(self.provider.pass_on_account(&self.subject(subject))).await
    }

    async fn form(&self, draft: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        self.clocks.in_paused_time(self.provider.form(draft, account)).await
    }

    async fn validate(&self, spec: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<Error>> {
        self.clocks.in_paused_time(self.provider.validate(spec, account)).await
    }

    async fn observe(&self, subject: &Subject) -> Result<Observed> {
        self.clocks.in_paused_time(self.provider.observe(&self.subject(subject))).await
    }

    fn plan(&self, subject: &Subject, goal: &Goal, observed: &Observed) -> Result<Plan> {
        self.provider.plan(subject, goal, observed)
    }

    fn spec_after(
        &self,
        subject: &Subject,
        action: &str,
        observed: &Observed,
    ) -> Result<Option<ClusterSpec>> {
        self.provider.spec_after(subject, action, observed)
    }

    async fn run_step(&self, step: &Step, context: &dyn StepContext) -> Result<Value> {
        let context = self.context(context);
        let attempt = STEP.scope(step.id.clone(), self.provider.run_step(step, &context));
        self.stopwatch.step_starts(&step.id);
        let output = self.clocks.in_paused_time(attempt).await;
        self.stopwatch.step_ends(&step.id, output.is_ok());
        self.faults.after_attempt(&step.id).await;
        output
    }

    async fn undo_step(&self, step: &Step, context: &dyn StepContext) -> Result<()> {
        self.clocks.in_paused_time(self.provider.undo_step(step, &self.context(context))).await
    }
}

struct Context<'a> {
    watched: &'a Watched,
    journal: &'a dyn StepContext,
    subject: Subject,
}

#[async_trait]
impl StepContext for Context<'_> {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn output(&self, step: &str) -> Option<Value> {
        self.journal.output(step)
    }

    fn memory(&self) -> Memory {
        self.journal.memory()
    }

    async fn try_hold(&self, name: &str) -> Result<bool> {
        self.watched.clocks.in_real_time(self.journal.try_hold(name)).await
    }

    async fn report(&self, progress: Progress) {
        self.watched.clocks.in_real_time(self.journal.report(progress)).await;
    }

    async fn ask(&self, question: Question) -> Result<()> {
        self.watched.seen.questions.lock().unwrap().push(question);
        Ok(())
    }

    async fn store_kubeconfig(&self, kubeconfig: Secret) -> Result<()> {
        self.watched.clocks.in_real_time(self.journal.store_kubeconfig(kubeconfig)).await
    }
}

struct Vault {
    subject: Subject,
    clocks: Clocks,
    seen: Arc<Seen>,
}

#[async_trait]
impl ClusterVault for Vault {
    async fn secret(&self, name: &str) -> Result<Option<Secret>> {
        let key = (self.subject.id.clone(), name.to_owned());
        if let Some(known) = self.seen.secrets.lock().unwrap().get(&key) {
            return Ok(known.clone());
        }
        let stored = self.clocks.in_real_time(self.subject.vault.secret(name)).await?;
        Ok(self.seen.secrets.lock().unwrap().entry(key).or_insert(stored).clone())
    }

    async fn store_secret(&self, name: &str, value: Secret) -> Result<()> {
        let key = (self.subject.id.clone(), name.to_owned());
        // If this is cut off, only the database knows whether it took effect.
        self.seen.secrets.lock().unwrap().remove(&key);
        self.clocks.in_real_time(self.subject.vault.store_secret(name, value.clone())).await?;
        self.seen.secrets.lock().unwrap().insert(key, Some(value));
        Ok(())
    }
}
