//! Turns a wish into a stored plan, and decides what may be started, resumed or undone.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{
    AccountId, ClusterId, ClusterSpec, Error, ErrorCode, OperationId, OperationKind, OperationState,
    PLAN_VERSION, Plan, Resource, Result, Secret, StepState, Timestamp, text,
};
use keelyard_store::{Change, ClusterRecord, Lock, OperationRecord, Store};

use crate::pace::Pace;
use crate::report::{at_rest, can_roll_back};
use crate::vault::StoredVault;
use crate::{AccountFields, Goal, Provider, Run, Subject};

/// What the journal needs from the layer above it.
#[async_trait]
pub trait Host: Send + Sync {
    async fn store_kubeconfig(&self, cluster: &ClusterId, kubeconfig: Secret) -> Result<()>;
}

#[derive(Clone)]
pub struct Journal {
    pub(crate) store: Store,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) pace: Arc<Pace>,
    providers: Arc<[Arc<dyn Provider>]>,
}

pub(crate) fn lock_name(cluster: &ClusterId) -> String {
    format!("cluster-{cluster}")
}

/// Refuses a cluster that was only connected.
pub fn created_spec(record: &ClusterRecord) -> Result<ClusterSpec> {
    record.spec.clone().ok_or_else(|| {
        Error::conflict(
            format!(
                "\"{}\" was connected, not created here, so Keelyard cannot change or destroy it.",
                record.name()
            ),
            "To remove it from the list, forget it. To create a cluster, use another name.",
        )
    })
}

impl Journal {
    pub fn new(store: Store, providers: Vec<Arc<dyn Provider>>, host: Arc<dyn Host>) -> Self {
        Self { store, host, pace: Arc::default(), providers: providers.into() }
    }

    pub fn providers(&self) -> &[Arc<dyn Provider>] {
        &self.providers
    }

    pub fn provider(&self, id: &str) -> Result<Arc<dyn Provider>> {
        self.providers.iter().find(|provider| provider.info().id == id).cloned().ok_or_else(|| {
            let known: Vec<_> = self.providers.iter().map(|provider| provider.info().id).collect();
            let message = format!("There is no provider \"{}\".", text::one_line(id));
            Error::invalid(message, format!("Use one of: {}.", known.join(", "))).at("provider")
        })
    }

    pub async fn account_fields(&self, account: Option<&AccountId>) -> Result<Option<AccountFields>> {
        let Some(id) = account else { return Ok(None) };
        self.store.account_fields(id).await?.map(Some).ok_or_else(|| {
            Error::new(
                ErrorCode::Unauthorized,
                "The account's credential is not in the vault.",
                "Restore a backup, or replace the account's credential.",
            )
        })
    }

    /// The provider of a created cluster, and the cluster as that provider sees it.
    pub async fn subject(&self, record: &ClusterRecord) -> Result<(Arc<dyn Provider>, Subject)> {
        let spec = created_spec(record)?;
        let provider = self.provider(&spec.provider)?;
        let account = self.account_fields(record.account.as_ref()).await?;
        let folder = self.store.folder().join("clusters").join(record.id().as_str());
        let vault = Arc::new(StoredVault { store: self.store.clone(), cluster: record.id().clone() });
        Ok((provider, Subject { id: record.id().clone(), spec, account, folder, vault }))
    }

    /// Creates or changes the cluster of that name, or resumes what stopped on the way to the same
    /// spec. `None` if there is nothing to do. The spec must have been validated.
    pub async fn apply(
        &self,
        spec: &ClusterSpec,
        account: Option<AccountId>,
        may_remove: bool,
    ) -> Result<Option<Run>> {
        self.apply_checked(spec, account, |plan| check_removals(plan, may_remove)).await
    }

    /// As `apply`, but removes nothing that the user was not shown: the cluster may have changed since.
    pub async fn apply_removing(
        &self,
        spec: &ClusterSpec,
        account: Option<AccountId>,
        shown: &[Resource],
    ) -> Result<Option<Run>> {
        self.apply_checked(spec, account, |plan| check_shown(plan, shown)).await
    }

    async fn apply_checked(
        &self,
        spec: &ClusterSpec,
        account: Option<AccountId>,
        check: impl Fn(&Plan) -> Result<()>,
    ) -> Result<Option<Run>> {
        let (lock, existing) = match self.store.cluster_named(&spec.name).await? {
            Some(found) => (Some(self.hold(&found).await?), Some(self.store.cluster(found.id()).await?)),
            None => (None, None),
        };
        let is_new = existing.is_none();
        let previous_spec = existing.as_ref().and_then(|record| record.spec.clone());
        let (wanted, secrets) = self.wanted(existing, spec, account).await?;
        let spec = &created_spec(&wanted)?;
        let lock = match lock {
            Some(lock) => lock,
            None => self.hold(&wanted).await?,
        };
        let latest = self.store.latest_operation(wanted.id()).await?;
        let still_creating = latest.as_ref().is_some_and(|latest| {
            latest.kind == OperationKind::Create && latest.state != OperationState::Succeeded
        });
        let applies = |kind| matches!(kind, OperationKind::Create | OperationKind::Change);
        let unfinished =
            latest.filter(|latest| is_unfinished(latest) && applies(latest.kind) && latest.spec == *spec);
        // It is planned afresh if something that it counts on has gone, or if it removes what was not
        // agreed to, which may have gone too, or if a secret setting differs.
        let can_go_on = |operation: &OperationRecord| {
            secrets.is_empty()
                && check(&operation.plan).is_ok()
                && operation.error.as_ref().is_none_or(|error| error.code != ErrorCode::NotFound)
        };
        if let Some(operation) = unfinished.filter(can_go_on) {
            return self.resume(operation, OperationState::Running, lock).await.map(Some);
        }

        let plan = self.plan_wanted(&wanted, &secrets).await?;
        check(&plan)?;
        let mut change = self.store.change().await?;
        // Read again, so that an edit made while we planned is kept.
        let mut record = if is_new { wanted } else { change.cluster(wanted.id()).await? };
        if is_new || record.spec.as_ref() != Some(spec) {
            set_spec(&mut record, spec);
            change.save_cluster(&record).await?;
        }
        secrets.save(&mut change, record.id()).await?;
        let (kind, verb) = if is_new || still_creating {
            (OperationKind::Create, "Create")
        } else {
            (OperationKind::Change, "Change")
        };
        let operation = OperationRecord { previous_spec, ..new_operation(&record, kind, verb, plan)? };
        self.begin(change, operation, lock).await
    }

    /// Runs one of the provider's extra actions. `None` if there is nothing to do.
    pub async fn act(&self, cluster: &ClusterId, action: &str) -> Result<Option<Run>> {
        self.act_checked(cluster, action, |_| Ok(())).await
    }

    /// As `act`, but removes nothing that the user was not shown.
    pub async fn act_removing(
        &self,
        cluster: &ClusterId,
        action: &str,
        shown: &[Resource],
    ) -> Result<Option<Run>> {
        self.act_checked(cluster, action, |plan| check_shown(plan, shown)).await
    }

    async fn act_checked(
        &self,
        cluster: &ClusterId,
        action: &str,
        check: impl Fn(&Plan) -> Result<()>,
    ) -> Result<Option<Run>> {
        let record = self.store.cluster(cluster).await?;
        let lock = self.hold(&record).await?;
        let (action, plan, spec) = self.prepare_action(&record, action).await?;
        check(&plan)?;
        let verb = match action.target {
            Some(target) => format!("{} {} in", action.title, target.name()),
            None => action.title,
        };
        let mut change = self.store.change().await?;
        let mut record = change.cluster(cluster).await?;
        let previous_spec = record.spec.clone().filter(|previous| *previous != spec);
        if previous_spec.is_some() {
            set_spec(&mut record, &spec);
            change.save_cluster(&record).await?;
        }
        let operation = new_operation(&record, OperationKind::Action, &verb, plan)?;
        self.begin(change, OperationRecord { previous_spec, ..operation }, lock).await
    }

    pub async fn destroy(&self, cluster: &ClusterId, delete_volumes: bool) -> Result<Run> {
        let record = self.store.cluster(cluster).await?;
        let lock = self.hold(&record).await?;
        let plan = self.plan(&record, &Goal::Destroy { delete_volumes }).await?;
        let operation = new_operation(&record, OperationKind::Destroy, "Destroy", plan)?;
        let run = self.begin(self.store.change().await?, operation, lock);
        run.await?.ok_or_else(|| Error::internal("a destroy did not start"))
    }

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

    /// Keeps every process from starting an operation on the cluster.
    pub async fn hold(&self, record: &ClusterRecord) -> Result<Lock> {
        self.store.lock(&lock_name(record.id()), Duration::from_secs(1)).await?.ok_or_else(|| {
            let message = format!("An operation is running on \"{}\".", record.name());
            Error::conflict(message, "Wait for it to end, or cancel it.")
        })
    }

    /// Whether an operation is running on the cluster, in any process.
    pub fn is_held(&self, cluster: &ClusterId) -> Result<bool> {
        self.store.is_locked(&lock_name(cluster))
    }

    async fn begin(&self, mut change: Change, operation: OperationRecord, lock: Lock) -> Result<Option<Run>> {
        let latest = self.store.latest_operation(&operation.cluster_id).await?;
        if let Some(stopped) = latest.filter(is_unfinished) {
            change.save_operation(&OperationRecord { state: OperationState::Superseded, ..stopped }).await?;
        }
        // A destroy with no steps still has to confirm that nothing is left, and end the record.
        let has_work = !operation.plan.steps.is_empty() || operation.kind == OperationKind::Destroy;
        if has_work {
            change.save_operation(&operation).await?;
        }
        change.commit().await?;
        Ok(has_work.then(|| Run::new(self.clone(), operation, lock)))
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

    async fn resume(&self, mut operation: OperationRecord, state: OperationState, lock: Lock) -> Result<Run> {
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
fn is_unfinished(operation: &OperationRecord) -> bool {
    operation.state.is_active() || operation.state.is_stopped()
}

fn check_shown(plan: &Plan, shown: &[Resource]) -> Result<()> {
    let Some(unseen) = plan.removes.iter().find(|resource| !shown.contains(resource)) else { return Ok(()) };
    let message = format!("The plan has changed, and would now also remove {}.", unseen.name);
    Err(Error::conflict(message, "Go back, and review it again."))
}

fn check_removals(plan: &Plan, may_remove: bool) -> Result<()> {
    if may_remove || plan.removes.is_empty() {
        return Ok(());
    }
    let names: Vec<_> =
        plan.removes.iter().map(|resource| format!("{} {}", resource.kind, resource.name)).collect();
    Err(Error::conflict(
        format!("This plan removes {}.", names.join(", ")),
        "Add --allow-delete to agree to that.",
    ))
}

/// The spec's labels follow the spec; labels added by hand stay.
pub(crate) fn set_spec(record: &mut ClusterRecord, spec: &ClusterSpec) {
    let labels = &mut record.cluster.details.labels;
    if let Some(old) = record.spec.replace(spec.clone()) {
        labels.retain(|key, _| !old.labels.contains_key(key));
    }
    labels.extend(spec.labels.clone());
    record.cluster.updated_at = Timestamp::now();
}

fn new_operation(
    record: &ClusterRecord,
    kind: OperationKind,
    verb: &str,
    plan: Plan,
) -> Result<OperationRecord> {
    Ok(OperationRecord {
        id: OperationId::random(),
        cluster_id: record.id().clone(),
        cluster_name: record.name().to_owned(),
        kind,
        title: format!("{verb} {}", record.name()),
        spec: created_spec(record)?,
        previous_spec: None,
        plan,
        state: OperationState::Running,
        error: None,
        leftovers: Vec::new(),
        started_at: Timestamp::now(),
        finished_at: None,
        steps: BTreeMap::new(),
    })
}
