//! Turns a wish into a stored plan.

use std::collections::BTreeMap;

use keelyard_model::{
    AccountId, ClusterId, ClusterSpec, Error, ErrorCode, OperationId, OperationKind, OperationState, Plan,
    Resource, Result, Timestamp,
};
use keelyard_store::{Change, ClusterRecord, Lock, OperationRecord};

use crate::journal::set_spec;
use crate::removals::{check_removals, check_shown};
use crate::resuming::is_unfinished;
use crate::{Goal, Journal, Run, created_spec};

impl Journal {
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
