//! Shows a running operation or download, and answers its questions.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use keelyard_model::{
    Error, Operation, OperationId, OperationKind, OperationState, Progress, Question, Result, StepReport,
    StepState,
};

use crate::output::note;
use crate::plans::label;
use crate::{Cli, Outcome, input};

pub const POLL: Duration = Duration::from_millis(100);

/// What has been shown of one operation.
pub struct Watch {
    pub id: OperationId,
    /// Starts each line. Empty where the operation is the only one.
    prefix: String,
    shown: HashMap<String, (StepState, Option<Question>)>,
    bar: Option<ProgressBar>,
}

impl Watch {
    fn alone(id: OperationId) -> Self {
        Self { id, prefix: String::new(), shown: HashMap::new(), bar: None }
    }

    pub fn among_others(id: OperationId, cluster: &str) -> Self {
        Self { prefix: format!("{cluster}: "), ..Self::alone(id) }
    }

    fn note(&self, line: &str) {
        note(format!("{}{line}", self.prefix));
    }
}

impl Cli {
    /// Waits for the operation to end. `yes` agrees to the questions that its plan foresaw.
    pub async fn follow(&self, id: Option<OperationId>, yes: bool) -> Outcome {
        let Some(id) = id else { return self.out.say(&None::<Operation>, "Nothing to do.".into()) };
        let mut watch = Watch::alone(id);
        let operation = loop {
            match self.look(&mut watch, yes).await? {
                Some(ended) => break ended,
                None => tokio::time::sleep(POLL).await,
            }
        };
        self.note_aftermath(&[&operation]).await;
        match operation.state {
            OperationState::Succeeded => self.out.say(&operation, format!("{}: done", operation.title)),
            OperationState::RolledBack => {
                self.out.say(&operation, format!("{}: rolled back", operation.title))
            }
            _ => Err(stopped(operation).into()),
        }
    }

    /// Shows what is new, and gives the operation once it has ended.
    pub async fn look(&self, watch: &mut Watch, yes: bool) -> Result<Option<Operation>> {
        let operation = self.app.operation(&watch.id).await?;
        // Several bars would draw over each other.
        match operation.steps.iter().find_map(|step| step.run.progress).filter(|_| watch.prefix.is_empty()) {
            Some(progress) => advance(watch.bar.get_or_insert_with(byte_bar), progress),
            None => drop(watch.bar.take().map(|bar| bar.finish_and_clear())),
        }
        for step in &operation.steps {
            let now = (step.run.state, step.run.question.clone());
            if watch.shown.insert(step.id.clone(), now.clone()) != Some(now) {
                self.show_step(watch, step, yes).await?;
            }
        }
        if operation.state.is_active() {
            return Ok(None);
        }
        for resource in &operation.leftovers {
            watch.note(&format!("Still there: {}", label(resource, &[])));
        }
        Ok(Some(operation))
    }

    /// For all the operations that this command ran, once they have ended.
    pub async fn note_aftermath(&self, operations: &[&Operation]) {
        self.app.settle().await;
        for operation in operations {
            self.note_cost_after(operation).await;
        }
        if self.are_first_cloud_creates(operations).await {
            note(
                "Only this computer's vault has the cluster's keys. Back it up with `keelyard backup create FILE`.",
            );
        }
    }

    async fn are_first_cloud_creates(&self, operations: &[&Operation]) -> bool {
        let providers = self.app.providers();
        let made_one = |operation: &&Operation| {
            (operation.kind, operation.state) == (OperationKind::Create, OperationState::Succeeded)
                && providers.iter().any(|info| info.is_cloud && info.id == operation.spec.provider)
        };
        let made = operations.iter().copied().filter(made_one).count();
        made > 0 && self.app.operations().await.is_ok_and(|all| all.iter().filter(made_one).count() == made)
    }

    async fn show_step(&self, watch: &Watch, step: &StepReport, yes: bool) -> Result<()> {
        match (step.run.state, &step.run.question) {
            (StepState::Waiting, Some(question)) => {
                question.text.lines().for_each(|line| watch.note(line));
                if self.agree
                    || yes && question.foreseen
                    || input::confirm(&format!("{}{}?", watch.prefix, question.agree)).await?
                {
                    self.app.agree(&watch.id, &step.id).await?;
                } else {
                    if !input::can_ask() {
                        watch.note("There is no terminal to ask on. To say yes, add --agree.");
                    }
                    self.app.cancel(&watch.id).await?;
                }
            }
            (StepState::Running, _) => watch.note(&format!("  …  {}", step.title)),
            (StepState::Done, _) => watch.note(&format!("  ok {}", step.title)),
            (StepState::Undone, _) => watch.note(&format!("  undone: {}", step.title)),
            _ => {}
        }
        Ok(())
    }
}

pub fn stopped(operation: Operation) -> Error {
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
