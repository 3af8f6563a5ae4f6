//! From a goal and what exists to steps.

use keelyard_model::{Error, ErrorCode, Plan, Result, Step, text};
use keelyard_operations::{Goal, Observed, Subject};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::programs::Program;
use super::state::{START, STOP, State};
use super::{NO_PODS, settings};

/// A step's input. Stored plans hold it, so a later release must still read it.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "task", rename_all = "kebab-case")]
pub enum Task {
    Download,
    /// `new` if the folder did not exist, so that a roll back may remove it.
    Prepare {
        port: Option<u16>,
        new: bool,
    },
    Start {
        program: Program,
    },
    HandOver,
    Stop,
    Remove,
}

impl Task {
    pub fn of(step: &Step) -> Result<Self> {
        Self::deserialize(&step.input).map_err(|_| {
            let message =
                format!("This Keelyard does not know the step \"{}\".", text::one_line(&step.title));
            Error::invalid(message, "Update Keelyard, or start the operation afresh.")
        })
    }

    fn step(self) -> Step {
        let step = |id: &str, title: &str| Step::new(id, title, json!(self));
        match self {
            Self::Download => step("download", "Download etcd and kube-apiserver"),
            Self::Prepare { new: true, .. } => step("prepare", "Create the folder and certificates"),
            // It overwrites what was there.
            Self::Prepare { new: false, .. } => {
                step("prepare", "Set the port and certificates").irreversible()
            }
            Self::Start { program } => step(&format!("start-{program}"), &format!("Start {program}")),
            Self::HandOver => step("hand-over", "Save the kubeconfig in the vault"),
            Self::Stop => step("stop", "Stop the cluster's programs"),
            Self::Remove => step("remove", "End the cluster's programs and delete its folder").irreversible(),
        }
    }
}

pub fn plan(subject: &Subject, goal: &Goal, observed: &Observed) -> Result<Plan> {
    let state = State::of(observed)?;
    match goal {
        Goal::Apply => bring_up(&state, settings::port(&subject.spec)?),
        Goal::Action(action) if action == START && state.folder.is_none() => Err(Error::new(
            ErrorCode::NotFound,
            "This cluster has no folder on this computer, so there is nothing to start.",
            "Apply its spec to create it anew, or destroy it.",
        )),
        // A start keeps the port that the cluster has.
        Goal::Action(action) if action == START && state.record.is_some() => bring_up(&state, None),
        Goal::Action(action) if action == START => bring_up(&state, settings::port(&subject.spec)?),
        Goal::Action(action) if action == STOP => Ok(in_order(state.is_any_running().then_some(Task::Stop))),
        Goal::Action(action) => Err(Error::invalid(
            format!("A local cluster has no action \"{}\".", text::one_line(action)),
            "Its actions are start and stop.",
        )),
        // The folder is the cluster, not a volume to keep.
        Goal::Destroy { .. } => {
            let removes = observed.resources.clone();
            let mut plan = in_order((!removes.is_empty()).then_some(Task::Remove));
            plan.removes = removes;
            plan.notes
                .extend(state.folder.map(|_| "Every object in the cluster goes with its folder.".into()));
            Ok(plan)
        }
    }
}

fn bring_up(state: &State, port: Option<u16>) -> Result<Plan> {
    let new = state.folder.is_none();
    let moves = state.record.as_ref().zip(port).is_some_and(|(record, port)| record.api_port != port);
    let prepares = moves || state.record.is_none();
    let hands_over = prepares || !state.is_handed_over();
    let first = state.first_missing().into_iter().chain(moves.then_some(Program::ApiServer)).min();
    if first.is_none() && !hands_over {
        return Ok(in_order([]));
    }
    let downloads = state.programs.clone()?.is_none();
    let starts =
        state.wanted_programs().into_iter().filter(|program| first.is_some_and(|first| *program >= first));

    let mut tasks = Vec::from_iter(downloads.then_some(Task::Download));
    tasks.extend(prepares.then_some(Task::Prepare { port, new }));
    tasks.extend(starts.map(|program| Task::Start { program }));
    tasks.extend(hands_over.then_some(Task::HandOver));
    let notes = [
        (new, NO_PODS),
        (
            downloads,
            "etcd and kube-apiserver are not on this computer. Keelyard asks before downloading them.",
        ),
        (moves, "The API server restarts on the new port. Kubeconfigs exported earlier stop working."),
    ];
    let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect();
    Ok(Plan { notes, ..in_order(tasks) })
}

fn in_order(tasks: impl IntoIterator<Item = Task>) -> Plan {
    let mut steps: Vec<Step> = Vec::new();
    for task in tasks {
        let after = Vec::from_iter(steps.last().map(|previous| previous.id.clone()));
        steps.push(Step { after, ..task.step() });
    }
    Plan::of(steps)
}
