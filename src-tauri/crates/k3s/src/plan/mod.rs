//! From a goal and what exists to steps.

mod actions;
mod apply;
mod needs;
mod pools;
mod repair;
mod summary;

use std::collections::BTreeSet;

use keelyard_model::{ClusterSpec, Plan, Result, Timestamp};
use keelyard_operations::Goal;

pub use pools::spec_after;

use crate::marks::Marks;
use crate::state::State;
use crate::task::Task;
use crate::{Chore, Host, Slot, Supplier, Terms};

pub fn plan(supplier: &dyn Supplier, spec: &ClusterSpec, goal: &Goal, state: &State) -> Result<Plan> {
    match goal {
        Goal::Apply => match repair::while_out_of_reach(state) {
            Some(plan) => Ok(plan),
            None => apply::plan(supplier, spec, state, supplier.wanted(spec, &state.held)?),
        }
        .map(|mut plan| {
            let sets_up = |step| {
                matches!(
                    Task::of(step),
                    Ok(Task::Foundation { .. } | Task::Mend { .. } | Task::AddOns { .. })
                )
            };
            if plan.steps.iter().any(sets_up) {
                plan.notes.extend(supplier.notes(spec));
            }
            plan
        }),
        Goal::Action(action) if let Some(plan) = pools::plan(supplier, spec, action, state) => plan,
        Goal::Action(action) => actions::plan(supplier, spec, action, state),
        Goal::Destroy { delete_volumes } => Ok(destroy(&supplier.terms(), state, *delete_volumes)),
    }
}

/// A plan that grows in stages, each of which waits for the one before.
struct Stages {
    plan: Plan,
    last: Vec<String>,
}

impl Stages {
    fn new() -> Self {
        Self { plan: Plan::of(Vec::new()), last: Vec::new() }
    }

    /// The tasks of a chain run in order, and the chains side by side.
    fn chains(&mut self, chains: impl IntoIterator<Item = Vec<Task>>) {
        let mut ends = Vec::new();
        for chain in chains.into_iter().filter(|chain| !chain.is_empty()) {
            let mut after = self.last.clone();
            for task in chain {
                let mut step = task.step();
                step.after = std::mem::replace(&mut after, vec![step.id.clone()]);
                self.plan.steps.push(step);
            }
            ends.append(&mut after);
        }
        if !ends.is_empty() {
            self.last = ends;
        }
    }

    fn in_turn(&mut self, tasks: impl IntoIterator<Item = Task>) {
        self.chains([tasks.into_iter().collect()]);
    }

    fn at_once(&mut self, tasks: impl IntoIterator<Item = Task>) {
        self.chains(tasks.into_iter().map(|task| vec![task]));
    }

    fn note(&mut self, note: impl Into<String>) {
        self.plan.notes.push(note.into());
    }
}

pub fn marks_of(spec: &ClusterSpec, slot: &Slot) -> Marks {
    spec.pools.iter().find(|pool| pool.name == slot.pool).map(Marks::of).unwrap_or_default()
}

fn after_add_ons(chores: &[Chore]) -> impl Iterator<Item = Task> {
    chores.iter().map(|chore| Task::Chore { chore: chore.clone(), awaits_add_ons: true })
}

/// The time in its name lets a step that runs twice see that the snapshot has been taken.
fn snapshot(occasion: &str, except: Vec<String>) -> Task {
    Task::Snapshot { prefix: format!("{occasion}-{:x}", Timestamp::now().as_microsecond()), except }
}

fn destroy(terms: &Terms, state: &State, delete_volumes: bool) -> Plan {
    let keep_volumes = terms.machines_outlive_cluster && !delete_volumes;
    let mut stages = Stages::new();
    // A cloud may hold two of one name, and one release gives up both.
    let mut named = BTreeSet::new();
    let machines = state.held.machines.iter().filter(|host| named.insert(&host.slot.name));
    stages.chains(machines.map(|host| {
        let machine = host.slot.name.clone();
        let uninstall = Task::Uninstall { machine: machine.clone(), keep_volumes };
        terms
            .machines_outlive_cluster
            .then_some(uninstall)
            .into_iter()
            .chain([Task::Release { machine }])
            .collect()
    }));
    if !terms.settling_time.is_zero() || !state.held.others.is_empty() {
        stages.in_turn([Task::Sweep { delete_volumes }]);
    }
    if terms.machines_outlive_cluster {
        stages.note("k3s is uninstalled. The machines themselves stay.");
    }
    stages.note("Every Kubernetes object is lost, and so is every snapshot that you have not downloaded.");
    if keep_volumes && !state.volumes().is_empty() {
        stages.note("The data of local volumes stays on the machines, in /var/lib/rancher/k3s/storage.");
    }
    if state.api.is_err() {
        stages.note("The cluster's API does not answer, so its local volumes are not listed.");
    }

    let mut plan = stages.plan;
    plan.notes.extend(state.held.spared.iter().cloned());
    plan.removes.extend(state.held.machines.iter().map(Host::resource));
    let local = state.volumes().iter().map(|volume| (&volume.resource, keep_volumes));
    let others = state.held.others.iter().map(|other| (other, other.holds_data && !delete_volumes));
    for (resource, is_kept) in local.chain(others) {
        if is_kept { &mut plan.keeps } else { &mut plan.removes }.push(resource.clone());
    }
    plan
}
