//! The commands that plan and run operations.

use keelyard_app::confirmed;
use keelyard_model::{ClusterSpec, Error, ErrorCode, OperationId, Plan, Quote, Result};
use serde::Serialize;

use crate::arguments::{Changing, OperationCommand};
use crate::output::{ago, note, table, word};
use crate::plans::{consequences, describe, describe_review};
use crate::{Cli, Failure, Outcome, input, prices};

const SHORT_ID: usize = 8;

#[derive(Serialize)]
pub struct PricedPlan<'a> {
    #[serde(flatten)]
    pub plan: &'a Plan,
    #[serde(flatten)]
    pub quote: &'a Quote,
}

impl Cli {
    pub async fn plan(&self, spec: &ClusterSpec) -> Outcome {
        if spec.account.is_some() {
            self.unlock().await?;
        }
        let review = self.app.review(spec).await?;
        self.out.show(&PricedPlan { plan: &review.plan, quote: &review.quote }, || {
            describe_review(&review, self.is_priced(&spec.provider))
        })
    }

    pub async fn apply(&self, spec: &ClusterSpec, yes: bool, allow_delete: bool) -> Outcome {
        self.unlock().await?;
        self.app.permit_spec(spec).await?;
        let is_priced = self.is_priced(&spec.provider);
        let (started, unseen_price) = if yes {
            let price = if is_priced { prices::summary(&self.app.quote(spec).await) } else { None };
            (self.app.apply(spec, allow_delete).await?, price)
        } else {
            let review = self.app.review(spec).await?;
            agree_to(&review.plan, describe_review(&review, is_priced)).await?;
            match allow_delete {
                true => (self.app.apply_reviewed(spec, &review.plan.removes).await?, None),
                false => (self.app.apply(spec, false).await?, None),
            }
        };
        match &started {
            Some(id) if yes => self.app.operation_notes(id).await?.iter().chain(&unseen_price).for_each(note),
            Some(_) => {}
            // Such as a machine that does not answer, and that no step could mend.
            None => self.app.plan(spec).await?.notes.iter().for_each(note),
        }
        self.follow(started, yes).await
    }

    pub async fn set(&self, name: &str, edits: &[(String, String)], changing: Changing) -> Outcome {
        let spec = self.app.spec_with(&self.unlocked_cluster(name).await?.id, edits).await?;
        if changing.dry_run {
            return self.plan(&spec).await;
        }
        self.apply(&spec, changing.yes, changing.allow_delete).await
    }

    pub async fn spec(&self, name: &str) -> Outcome {
        let spec = self.app.spec(&self.app.cluster_named(name).await?.id).await?;
        let yaml = spec.to_yaml()?;
        self.out.show(&spec, || yaml.lines().map(str::to_owned).collect())
    }

    pub async fn actions(&self, name: &str) -> Outcome {
        let actions = self.app.actions(&self.unlocked_cluster(name).await?.id).await?;
        let rows = actions.iter().map(|action| vec![action.id.clone(), action.description.clone()]);
        self.out.show(&actions, || {
            if actions.is_empty() {
                note("It offers no action in its present state.");
            }
            table(&["ACTION", "DESCRIPTION"], rows)
        })
    }

    pub async fn act(&self, name: &str, action: &str, yes: bool) -> Outcome {
        let cluster = self.unlocked_cluster(name).await?;
        let id = &cluster.id;
        self.app.permit_machines(id).await?;
        if !yes && self.app.actions(id).await?.iter().any(|offer| offer.id == action && offer.needs_review) {
            let (plan, priced) =
                tokio::join!(self.app.action_plan(id, action), self.priced_resources(&cluster));
            let plan = plan?;
            agree_to(&plan, describe(&plan, &priced)).await?;
            return self.follow(self.app.act_reviewed(id, action, &plan.removes).await?, yes).await;
        }
        self.follow(self.app.act(id, action).await?, yes).await
    }

    /// Runs `action`, or what a managed service has in its place.
    pub async fn switch(&self, name: &str, action: &str, if_managed: &str, yes: bool) -> Outcome {
        let provider = self.app.cluster_named(name).await?.provider;
        let is_managed = provider.is_some_and(|provider| self.is_managed(&provider));
        self.act(name, if is_managed { if_managed } else { action }, yes).await
    }

    pub async fn destroy(&self, name: &str, yes: bool, delete_volumes: bool) -> Outcome {
        let cluster = self.unlocked_cluster(name).await?;
        confirmed(to_be_typed(name, yes), self.app.permit_machines(&cluster.id)).await?;
        let (plan, priced) =
            tokio::join!(self.app.destroy_plan(&cluster.id, delete_volumes), self.priced_resources(&cluster));
        consequences(&plan?, &priced).for_each(note);
        let typed = typed_name(name, "destroy it", yes).await?;
        let started = self.app.destroy(&cluster.id, &typed, delete_volumes).await?;
        confirmed(vec![typed], self.follow(Some(started), yes)).await
    }

    pub async fn operation(&self, command: OperationCommand) -> Outcome {
        let started = match command {
            OperationCommand::List => {
                let operations = self.app.operations().await?;
                let rows = operations.iter().map(|operation| {
                    let cause =
                        operation.error.as_ref().map(|error| error.message.clone()).unwrap_or_default();
                    let id = operation.id.as_str()[..SHORT_ID].to_owned();
                    vec![
                        id,
                        operation.title.clone(),
                        word(&operation.state),
                        ago(operation.started_at),
                        cause,
                    ]
                });
                return self
                    .out
                    .show(&operations, || table(&["ID", "OPERATION", "STATE", "STARTED", "CAUSE"], rows));
            }
            OperationCommand::Cancel { id } => {
                let operation = self.app.operation(&self.operation_id(&id).await?).await?;
                if !operation.state.is_active() {
                    return Err(Error::conflict(
                        "That operation is not running.",
                        "There is nothing to cancel.",
                    )
                    .into());
                }
                self.app.cancel(&operation.id).await?;
                return self.out.say(&operation, format!("Cancelling: {}", operation.title));
            }
            OperationCommand::Retry { id } => {
                self.unlock().await?;
                self.app.retry(&self.operation_id(&id).await?).await?
            }
            OperationCommand::RollBack { id } => {
                self.unlock().await?;
                self.app.roll_back(&self.operation_id(&id).await?).await?
            }
        };
        self.follow(Some(started), false).await
    }

    /// The list shows only the start of each id.
    async fn operation_id(&self, start: &str) -> Result<OperationId> {
        let ids = self.app.operations().await?.into_iter().map(|operation| operation.id);
        let mut found = ids.filter(|id| start.len() >= SHORT_ID && id.as_str().starts_with(start));
        found.next().filter(|_| found.next().is_none()).ok_or_else(|| {
            let message = format!("No one operation has the id \"{start}\".");
            Error::new(ErrorCode::NotFound, message, "`keelyard operation list` shows the ids.")
        })
    }
}

async fn agree_to(plan: &Plan, description: Vec<String>) -> Outcome {
    if plan.steps.is_empty() {
        return Ok(());
    }
    description.iter().for_each(note);
    go_ahead().await
}

pub async fn go_ahead() -> Outcome {
    needs_a_terminal_or_yes()?;
    if input::confirm("Go ahead?").await? { Ok(()) } else { Err(Error::cancelled().into()) }
}

/// What the user types as the cluster's name. `purpose` completes "Type NAME to …".
pub async fn typed_name(name: &str, purpose: &str, yes: bool) -> Result<String, Failure> {
    if yes {
        return Ok(name.to_owned());
    }
    needs_a_terminal_or_yes()?;
    Ok(input::ask(&format!("Type {name} to {purpose}:")).await?)
}

/// The name that `typed_name` is going to ask for. `--yes` types none, so it answers no production mark.
pub fn to_be_typed(name: &str, yes: bool) -> Vec<String> {
    if yes || !input::can_ask() { Vec::new() } else { vec![name.to_owned()] }
}

pub fn needs_a_terminal_or_yes() -> Outcome {
    if input::can_ask() {
        return Ok(());
    }
    Err(Failure::Misuse(Error::invalid(
        "There is no terminal to ask on, so nothing was done.",
        "Add --yes to go ahead.",
    )))
}
