//! Shows a running operation or download, and answers its questions.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use keelyard_model::{
    Error, Operation, OperationId, OperationKind, OperationState, Progress, StepReport, StepState,
};

use crate::output::note;
use crate::plans::label;
use crate::{Cli, Outcome, input};

const POLL: Duration = Duration::from_millis(100);

impl Cli {
    /// Waits for the operation to end. `yes` agrees to the questions that its plan foresaw.
    pub async fn follow(&self, id: Option<OperationId>, yes: bool) -> Outcome {
        let Some(id) = id else { return self.out.say(&None::<Operation>, "Nothing to do.".into()) };
        let mut shown = HashMap::new();
        let mut bar: Option<ProgressBar> = None;
        let operation = loop {
            let operation = self.app.operation(&id).await?;
            match operation.steps.iter().find_map(|step| step.run.progress) {
                Some(progress) => advance(bar.get_or_insert_with(byte_bar), progress),
                None => drop(bar.take().map(|bar| bar.finish_and_clear())),
            }
            for step in &operation.steps {
                let now = (step.run.state, step.run.question.clone());
                if shown.insert(step.id.clone(), now.clone()) != Some(now) {
                    self.show_step(&id, step, yes).await?;
                }
            }
            if !operation.state.is_active() {
                break operation;
            }
            tokio::time::sleep(POLL).await;
        };
        operation
            .leftovers
            .iter()
            .for_each(|resource| note(format!("Still there: {}", label(resource, &[]))));
        self.app.settle().await;
        self.note_cost_after(&operation).await;
        if self.is_first_cloud_create(&operation).await {
            note(
                "Only this computer's vault has the cluster's keys. Back it up with `keelyard backup create FILE`.",
            );
        }
        match operation.state {
            OperationState::Succeeded => self.out.say(&operation, format!("{}: done", operation.title)),
            OperationState::RolledBack => {
                self.out.say(&operation, format!("{}: rolled back", operation.title))
            }
            _ => Err(stopped(operation).into()),
        }
    }

    async fn is_first_cloud_create(&self, operation: &Operation) -> bool {
        let providers = self.app.providers();
        let made_one = |operation: &Operation| {
            (operation.kind, operation.state) == (OperationKind::Create, OperationState::Succeeded)
                && providers.iter().any(|info| info.is_cloud && info.id == operation.spec.provider)
        };
        made_one(operation)
            && self
                .app
                .operations()
                .await
                .is_ok_and(|all| all.iter().filter(|one| made_one(one)).count() == 1)
    }

    async fn show_step(&self, id: &OperationId, step: &StepReport, yes: bool) -> Outcome {
        match (step.run.state, &step.run.question) {
            (StepState::Waiting, Some(question)) => {
                question.text.lines().for_each(note);
                if self.agree
                    || yes && question.foreseen
                    || input::confirm(&format!("{}?", question.agree)).await?
                {
                    self.app.agree(id, &step.id).await?;
                } else {
                    if !input::can_ask() {
                        note("There is no terminal to ask on. To say yes, add --agree.");
                    }
                    self.app.cancel(id).await?;
                }
            }
            (StepState::Running, _) => note(format!("  …  {}", step.title)),
            (StepState::Done, _) => note(format!("  ok {}", step.title)),
            (StepState::Undone, _) => note(format!("  undone: {}", step.title)),
            _ => {}
        }
        Ok(())
    }
}

fn stopped(operation: Operation) -> Error {
    let unstored = || Error::internal("the operation's outcome could not be stored");
    let error = operation.error.unwrap_or_else(unstored);
    let roll_back =
        if operation.can_roll_back { ", or undo it with `roll-back` in place of `retry`" } else { "" };
    let action =
        format!("{}\nThen go on with `keelyard operation retry {}`{roll_back}.", error.action, operation.id);
    Error { action, ..error }
}

pub async fn install_tools(folder: &Path) -> Outcome {
    let bar = byte_bar();
    let installed =
        keelyard_app::install_kubernetes_programs(folder, &|progress| advance(&bar, progress)).await;
    bar.finish_and_clear();
    installed?;
    note(format!("The Kubernetes programs are in {}.", folder.display()));
    Ok(())
}

/// Draws nothing unless standard error is a terminal.
fn byte_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("     {bar:32} {bytes} of {total_bytes}");
    ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

fn advance(bar: &ProgressBar, progress: Progress) {
    progress.total.into_iter().for_each(|total| bar.set_length(total));
    bar.set_position(progress.done);
}
