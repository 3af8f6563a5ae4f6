//! The commands that plan and run operations.

use std::path::Path;

use keelyard_model::{
    ClusterSpec, Error, ErrorCode, MAX_DOCUMENT_BYTES, OperationId, Plan, Resource, Result,
};

use crate::arguments::OperationCommand;
use crate::output::{ago, note, table, word};
use crate::{Cli, Failure, Outcome, input};

const SHORT_ID: usize = 8;

impl Cli {
    pub async fn plan(&self, file: &Path) -> Outcome {
        let spec = read_spec(file).await?;
        if spec.account.is_some() {
            self.unlock().await?;
        }
        let plan = self.app.review(&spec).await?.plan;
        self.out.show(&plan, || describe(&plan))
    }

    pub async fn apply(&self, file: &Path, yes: bool, allow_delete: bool) -> Outcome {
        let spec = read_spec(file).await?;
        self.unlock().await?;
        if !yes {
            agree_to(&self.app.review(&spec).await?.plan).await?;
        }
        let started = self.app.apply(&spec, allow_delete).await?;
        if started.is_none() {
            // Such as a machine that does not answer, and that no step could mend.
            self.app.review(&spec).await?.plan.notes.iter().for_each(note);
        }
        self.follow(started, yes).await
    }

    pub async fn spec(&self, name: &str) -> Outcome {
        let spec = self.app.spec(&self.app.cluster_named(name).await?.id).await?;
        let yaml = spec.to_yaml()?;
        self.out.show(&spec, || yaml.lines().map(str::to_owned).collect())
    }

    pub async fn actions(&self, name: &str) -> Outcome {
        let actions = self.app.actions(&self.unlocked_cluster(name).await?.id).await?;
        let rows = actions.iter().map(|action| vec![action.id.clone(), action.description.clone()]);
        self.out.show(&actions, || table(&["ACTION", "DESCRIPTION"], rows))
    }

    pub async fn act(&self, name: &str, action: &str, yes: bool) -> Outcome {
        let id = self.unlocked_cluster(name).await?.id;
        if !yes && self.app.actions(&id).await?.iter().any(|offer| offer.id == action && offer.needs_review) {
            agree_to(&self.app.action_plan(&id, action).await?).await?;
        }
        self.follow(self.app.act(&id, action).await?, yes).await
    }

    pub async fn destroy(&self, name: &str, yes: bool, delete_volumes: bool) -> Outcome {
        let id = self.unlocked_cluster(name).await?.id;
        let plan = self.app.destroy_plan(&id, delete_volumes).await?;
        consequences(&plan).for_each(note);
        let typed = if yes {
            name.to_owned()
        } else {
            needs_a_terminal_or_yes()?;
            input::ask(&format!("Type {name} to destroy it:")).await?
        };
        self.follow(Some(self.app.destroy(&id, &typed, delete_volumes).await?), yes).await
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

async fn read_spec(file: &Path) -> Result<ClusterSpec> {
    ClusterSpec::parse(&input::read(file, MAX_DOCUMENT_BYTES).await?)
}

async fn agree_to(plan: &Plan) -> Outcome {
    if plan.steps.is_empty() {
        return Ok(());
    }
    describe(plan).iter().for_each(note);
    needs_a_terminal_or_yes()?;
    if input::confirm("Go ahead?").await? { Ok(()) } else { Err(Error::cancelled().into()) }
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

fn describe(plan: &Plan) -> Vec<String> {
    if plan.steps.is_empty() {
        return ["Nothing to do.".into()].into_iter().chain(plan.notes.clone()).collect();
    }
    let steps = plan.steps.iter().zip(1..).map(|(step, number)| format!("{number}. {}", step.title));
    steps.chain(consequences(plan)).collect()
}

fn consequences(plan: &Plan) -> impl Iterator<Item = String> {
    let removed = plan.removes.iter().map(|resource| format!("Removes: {}", label(resource)));
    removed
        .chain(plan.keeps.iter().map(|resource| format!("Keeps: {}", label(resource))))
        .chain(plan.notes.clone())
}

pub fn label(resource: &Resource) -> String {
    let data = if resource.holds_data { " (holds data)" } else { "" };
    format!("{} {}{data}{}", resource.kind, resource.name, if resource.billed { " (billed)" } else { "" })
}
