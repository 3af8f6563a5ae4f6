//! Creating, changing and destroying clusters. Operations run in the background of this process.

use keelyard_model::{
    AccountId, ClusterAction, ClusterId, ClusterSpec, Error, FormPage, Operation, OperationId, Plan,
    ProviderInfo, Resource, Result, Review,
};
use keelyard_operations::{Goal, Run, created_spec};

use crate::marks::refuse_read_only;
use crate::registry::refuse_hub;
use crate::{App, confirmed};

impl App {
    pub fn providers(&self) -> Vec<ProviderInfo> {
        self.journal.providers().iter().map(|provider| provider.info()).collect()
    }

    pub async fn form(&self, draft: &ClusterSpec) -> Result<Vec<FormPage>> {
        let chosen = if draft.account.is_some() { self.account_of(draft).await? } else { None };
        let account = self.journal.account_fields(chosen.as_ref()).await?;
        self.journal.provider(&draft.provider)?.form(draft, account.as_ref()).await
    }

    /// Every fault of the spec, each with its field. For a new cluster, a name that is taken is one.
    pub async fn faults(&self, spec: &ClusterSpec, is_new: bool) -> Result<Vec<Error>> {
        let mut faults = spec.faults();
        if is_new && self.store.cluster_named(&spec.name).await?.is_some() {
            let message = format!("A cluster named \"{}\" already exists.", spec.name);
            faults.push(Error::conflict(message, "Choose another name.").at("name"));
        } else if is_new {
            faults.extend(self.journal.check_not_out_of_sight(&spec.name).await.err());
        }
        match self.account_of(spec).await {
            Ok(account) => {
                let account = self.journal.account_fields(account.as_ref()).await?;
                faults.extend(self.journal.provider(&spec.provider)?.validate(spec, account.as_ref()).await?);
            }
            Err(fault) if fault.field.is_some() => faults.push(fault),
            Err(error) => return Err(error),
        }
        Ok(faults)
    }

    pub async fn review(&self, spec: &ClusterSpec) -> Result<Review> {
        let (mut plan, quote) = tokio::try_join!(self.plan(spec), async { Ok(self.quote(spec).await) })?;
        let (shown, secrets) = self.journal.split_secrets(spec)?;
        plan.notes.extend(
            secrets
                .keys()
                .map(|key| format!("The {key} is kept in the vault, and left out of the spec's YAML.")),
        );
        Ok(Review { plan, yaml: shown.to_yaml()?, quote })
    }

    /// What `apply` would do.
    pub async fn plan(&self, spec: &ClusterSpec) -> Result<Plan> {
        self.journal.plan_apply(spec, self.validated(spec).await?).await
    }

    /// Creates, changes or resumes. `None` if there is nothing to do.
    pub async fn apply(&self, spec: &ClusterSpec, may_remove: bool) -> Result<Option<OperationId>> {
        self.permit_spec(spec).await?;
        self.start_any(self.journal.apply(spec, self.validated(spec).await?, may_remove).await?).await
    }

    /// As `apply`, but removes nothing that the user was not shown: the cluster may have changed since.
    pub async fn apply_reviewed(
        &self,
        spec: &ClusterSpec,
        shown: &[Resource],
    ) -> Result<Option<OperationId>> {
        self.permit_spec(spec).await?;
        self.start_any(self.journal.apply_removing(spec, self.validated(spec).await?, shown).await?).await
    }

    /// A created cluster's spec, to edit and apply.
    pub async fn spec(&self, id: &ClusterId) -> Result<ClusterSpec> {
        let record = self.store.cluster(id).await?;
        // A backup may have been restored with another name for its account.
        let account = record.cluster.cloud.as_ref().map(|link| link.account.clone());
        Ok(ClusterSpec { name: record.name().to_owned(), account, ..created_spec(&record)? })
    }

    pub async fn action_plan(&self, id: &ClusterId, action: &str) -> Result<Plan> {
        Ok(self.journal.plan_action(&self.store.cluster(id).await?, action).await?.1)
    }

    /// Empty for a connected cluster.
    pub async fn actions(&self, id: &ClusterId) -> Result<Vec<ClusterAction>> {
        Ok(self.inventory(id).await?.actions)
    }

    pub async fn act(&self, id: &ClusterId, action: &str) -> Result<Option<OperationId>> {
        self.permit_machines(id).await?;
        self.start_any(self.journal.act(id, action).await?).await
    }

    /// As `act`, but removes nothing that the user was not shown: the cluster may have changed since.
    pub async fn act_reviewed(
        &self,
        id: &ClusterId,
        action: &str,
        shown: &[Resource],
    ) -> Result<Option<OperationId>> {
        self.permit_machines(id).await?;
        self.start_any(self.journal.act_removing(id, action, shown).await?).await
    }

    pub async fn destroy_plan(&self, id: &ClusterId, delete_volumes: bool) -> Result<Plan> {
        let record = self.store.cluster(id).await?;
        refuse_hub(&record.cluster, "destroyed")?;
        let mut plan = self.journal.plan(&record, &Goal::Destroy { delete_volumes }).await?;
        // Its provider may have said so already.
        if record.is_adopted() && !plan.notes.iter().any(|note| note.contains("Keelyard did not create")) {
            let note = "Keelyard did not create this cluster, and others may depend on it. To only take it \
                        off the list, forget it.";
            plan.notes.insert(0, note.into());
        }
        Ok(plan)
    }

    /// `typed_name` must be the cluster's name, and also answers a production mark.
    pub async fn destroy(
        &self,
        id: &ClusterId,
        typed_name: &str,
        delete_volumes: bool,
    ) -> Result<OperationId> {
        let record = self.store.cluster(id).await?;
        refuse_hub(&record.cluster, "destroyed")?;
        if typed_name.trim() != record.name() {
            let action = format!("Type {} to destroy it.", record.name());
            return Err(Error::invalid("That is not the cluster's name, so nothing was destroyed.", action)
                .at("name"));
        }
        confirmed(vec![typed_name.into()], self.permit_machines(id)).await?;
        let run = self.journal.destroy(id, delete_volumes).await?;
        self.remove_kubeconfig_file(id);
        self.start(run).await
    }

    /// Whether this process is getting on with an operation. One that waits for an answer is not, and
    /// loses nothing by being resumed later.
    pub async fn is_working(&self) -> Result<bool> {
        let is_moving = |operation: &Operation| {
            operation.state.is_active() && !operation.steps.iter().any(|step| step.run.question.is_some())
        };
        Ok(!self.runs.is_empty() && self.operations().await?.iter().any(is_moving))
    }

    /// Empty unless this process runs one. It may then also list those of a command that runs beside it.
    pub async fn running_operations(&self) -> Result<Vec<Operation>> {
        let mut operations = if self.runs.is_empty() { Vec::new() } else { self.operations().await? };
        operations.retain(|operation| operation.state.is_active());
        Ok(operations)
    }

    /// Waits until this process's operations have ended, and what their clusters now cost is stored.
    pub async fn settle(&self) {
        self.runs.close();
        self.runs.wait().await;
    }

    pub async fn operations(&self) -> Result<Vec<Operation>> {
        self.journal.operations().await
    }

    pub async fn operation(&self, id: &OperationId) -> Result<Operation> {
        self.journal.operation(id).await
    }

    /// What its plan told the user to know before agreeing.
    pub async fn operation_notes(&self, id: &OperationId) -> Result<Vec<String>> {
        Ok(self.store.operation(id).await?.plan.notes)
    }

    pub async fn retry(&self, id: &OperationId) -> Result<OperationId> {
        self.permit_operation(id).await?;
        self.start(self.journal.retry(id).await?).await
    }

    pub async fn roll_back(&self, id: &OperationId) -> Result<OperationId> {
        self.permit_operation(id).await?;
        self.start(self.journal.roll_back(id).await?).await
    }

    pub async fn cancel(&self, id: &OperationId) -> Result<()> {
        self.journal.cancel(id).await
    }

    pub async fn agree(&self, id: &OperationId, step: &str) -> Result<()> {
        self.permit_operation(id).await?;
        self.journal.agree(id, step).await
    }

    /// Fails with the spec's first fault. Gives its account.
    async fn validated(&self, spec: &ClusterSpec) -> Result<Option<AccountId>> {
        match self.faults(spec, false).await?.into_iter().next() {
            Some(fault) => Err(fault),
            None => self.account_of(spec).await,
        }
    }

    pub(crate) async fn account_of(&self, spec: &ClusterSpec) -> Result<Option<AccountId>> {
        // A provider that needs none says so itself if the spec names one.
        if self.journal.provider(&spec.provider)?.info().account_fields.is_empty() {
            return Ok(None);
        }
        let refuse =
            |message: String| Error::invalid(message, "Choose or add one for this provider.").at("account");
        let name = spec.account.as_ref().ok_or_else(|| refuse("No account is chosen.".into()))?;
        let account = self.account_named(name).await?;
        if account.provider != spec.provider {
            return Err(refuse(format!("The account \"{name}\" is at {}.", account.provider)));
        }
        Ok(Some(account.id))
    }

    async fn start_any(&self, run: Option<Run>) -> Result<Option<OperationId>> {
        let Some(run) = run else { return Ok(None) };
        self.start(run).await.map(Some)
    }

    async fn start(&self, run: Run) -> Result<OperationId> {
        let id = run.id().clone();
        // It may have been marked since it was permitted. From here on, the run's lock rules that out.
        let cluster = self.store.operation(&id).await?.cluster_id;
        let record = self.store.cluster(&cluster).await?;
        refuse_read_only(&record.cluster)?;
        self.marked_platforms(record.account.as_ref()).await?.iter().try_for_each(refuse_read_only)?;
        tracing::info!(operation = %id, "operation started");
        let app = self.clone();
        self.runs.spawn(async move {
            match run.finish().await {
                // Whatever its outcome, it may have made or deleted something.
                Ok(operation) => drop(app.refresh_cost(&operation.cluster_id).await),
                Err(error) => tracing::error!(%error, "an operation's outcome was not stored"),
            }
        });
        Ok(id)
    }
}
