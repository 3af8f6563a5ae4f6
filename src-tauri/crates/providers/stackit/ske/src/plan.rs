//! The steps towards a goal.

use keelyard_model::{Error, Plan, Result, Step};
use keelyard_operations::{Goal, Observed, Subject};
use keelyard_provider_kit::settings::word;
use serde::Deserialize;
use serde_json::json;

use crate::catalogue::Catalogue;
use crate::cluster::{Cluster, State};
use crate::estate::{Detail, Estate, HIBERNATE, WAKE};
use crate::settings::{self, CLUSTER_NAME};
use crate::steps::Task;
use crate::tie::Stage;
use crate::validate;
use crate::wanted::{self, Changes};

pub fn towards(goal: &Goal, subject: &Subject, observed: &Observed) -> Result<Plan> {
    let Detail { estate, catalogue } = Detail::deserialize(&observed.detail).map_err(Error::internal)?;
    let catalogue = catalogue.as_deref().map_err(Error::clone);
    match (goal, &estate.ours) {
        (Goal::Destroy { .. }, _) => Ok(destroy(&estate, observed)),
        (Goal::Action(action), Some(_)) => act(action),
        (Goal::Action(_), None) => Err(estate.gone()),
        (Goal::Apply, ours) => {
            check_name_is_kept(subject, &estate)?;
            match ours {
                Some(cluster) => change(subject, cluster, estate.tie.stage, catalogue),
                None => create(subject, &estate, catalogue),
            }
        }
    }
}

/// Each waits for the one before.
fn in_turn(tasks: Vec<(&str, String, Task)>) -> Plan {
    let mut steps: Vec<Step> = Vec::new();
    for (id, title, task) in tasks {
        let after = steps.last().map(|last| last.id.clone()).into_iter().collect();
        steps.push(Step { after, ..Step::new(id, title, json!(task)) });
    }
    Plan::of(steps)
}

fn connect() -> (&'static str, String, Task) {
    ("connect", "Fetch a kubeconfig".into(), Task::Connect)
}

fn check_name_is_kept(subject: &Subject, estate: &Estate) -> Result<()> {
    let given = word(&subject.spec.settings, CLUSTER_NAME)?;
    let is_bound = estate.ours.is_some() || estate.tie.stage == Stage::Ordered;
    if is_bound && given.is_some_and(|name| name != estate.tie.name) {
        let action = format!("Keep it as {}.", estate.tie.name);
        return Err(Error::invalid("SKE cannot rename a cluster.", action).at("settings.clusterName"));
    }
    Ok(())
}

pub fn name_is_taken(subject: &Subject, name: &str) -> Error {
    Error::conflict(
        format!("The project already has an SKE cluster named {name}, which Keelyard will not overwrite."),
        "Choose another name, or connect that cluster from the account.",
    )
    .at(if subject.spec.settings.contains_key(CLUSTER_NAME) { "settings.clusterName" } else { "name" })
}

fn check_spec(subject: &Subject, cluster: Option<&Cluster>, catalogue: Option<&Catalogue>) -> Result<()> {
    validate::faults(&subject.spec, cluster, catalogue).into_iter().next().map_or(Ok(()), Err)
}

fn create(subject: &Subject, estate: &Estate, catalogue: Result<&Catalogue>) -> Result<Plan> {
    let tie = &estate.tie;
    if tie.stage == Stage::Adopted {
        let gone = estate.gone();
        return Err(Error {
            message: gone.message + " Keelyard did not create it, and makes no new one.",
            ..gone
        });
    }
    let name =
        if tie.stage == Stage::Ordered { tie.name.clone() } else { settings::cluster_name(&subject.spec)? };
    if estate.is_taken && name == tie.name {
        return Err(name_is_taken(subject, &name));
    }
    let catalogue = catalogue?;
    check_spec(subject, None, Some(catalogue))?;
    let body = wanted::new_cluster(&subject.spec, &subject.id, catalogue)?;
    let version = catalogue.version(settings::version(&subject.spec)?)?;
    let title = format!("Create the SKE cluster {name}, with Kubernetes {version}");
    let vanished = tie.has_existed().then(|| tie.clone());
    let mut plan = in_turn(vec![
        ("enable", "Enable SKE in the project, if it is not yet".into(), Task::Enable),
        ("create", title, Task::Create { name, body, vanished }),
        ("ready", "Wait until it is healthy".into(), Task::Await),
        connect(),
    ]);
    if tie.has_existed() {
        plan.notes.push(format!("{} This creates a new, empty one.", estate.absence()));
    }
    Ok(plan)
}

fn change(subject: &Subject, cluster: &Cluster, stage: Stage, catalogue: Result<&Catalogue>) -> Result<Plan> {
    let offers = catalogue.as_ref().ok().copied();
    check_spec(subject, Some(cluster), offers)?;
    let Changes { edits, differences, removes, notes, is_irreversible } =
        Changes::between(cluster, &subject.spec, offers)?;
    let (differs, is_unfinished) =
        (!differences.is_empty(), !matches!(stage, Stage::Finished | Stage::Adopted));
    if cluster.state() == State::Deleting && (differs || stage != Stage::Adopted) {
        return Err(being_deleted(cluster));
    }
    let mut tasks = Vec::new();
    if differs {
        catalogue?;
        tasks.push(("update", format!("Change the SKE cluster {}", cluster.name), Task::Update { edits }));
    }
    if differs || is_unfinished {
        tasks.push(("ready", "Wait until SKE has carried it out".into(), Task::Await));
    }
    tasks.extend(is_unfinished.then(connect));
    let mut plan = Plan { removes, notes: [differences, notes].concat(), ..in_turn(tasks) };
    if let Some(update) = plan.steps.first_mut().filter(|_| differs) {
        update.irreversible = is_irreversible;
        plan.notes
            .extend(cluster.is_stopped().then(|| "The cluster is hibernated; this does not wake it.".into()));
    }
    Ok(plan)
}

pub fn being_deleted(cluster: &Cluster) -> Error {
    Error::conflict(format!("SKE is deleting the cluster {}.", cluster.name), "Wait until it is gone.")
}

fn act(action: &str) -> Result<Plan> {
    match action {
        HIBERNATE => Ok(Plan {
            notes: vec![
                "Its nodes and API stop, and what is on the nodes' own disks is lost.".into(),
                "Its objects and volumes stay. Volumes and load balancers may still be billed.".into(),
            ],
            ..in_turn(vec![(HIBERNATE, "Hibernate the cluster".into(), Task::Hibernate)])
        }),
        WAKE => Ok(in_turn(vec![(WAKE, "Wake the cluster".into(), Task::Wake), connect()])),
        _ => Err(Error::invalid("SKE has no such action.", "Use hibernate or wake.")),
    }
}

fn destroy(estate: &Estate, observed: &Observed) -> Plan {
    let Estate { tie, ours, is_taken } = estate;
    let step = Step::new("delete", format!("Delete the SKE cluster {}", tie.name), json!(Task::Delete));
    let mut notes = Vec::new();
    if tie.stage == Stage::Adopted {
        notes.push("Keelyard did not create this cluster. Others may depend on it.".into());
    }
    if ours.is_some() {
        notes.push(
            "Expect SKE to delete the cluster's volumes and load balancers with it, whether or not you choose \
             to delete volumes. Back up their data first."
                .into(),
        );
        notes.push(
            "Keelyard does not list those. Look in the STACKIT Portal for any that stay billed.".into(),
        );
    } else {
        notes.push(estate.absence() + if *is_taken { " That one stays." } else { "" });
    }
    let may_land = ours.is_none() && tie.stage == Stage::Ordered;
    notes.extend(
        may_land.then(|| "It has been ordered, so Keelyard waits for it, and deletes it if it comes.".into()),
    );
    let steps = if ours.is_some() || may_land { vec![step.irreversible()] } else { Vec::new() };
    Plan { removes: observed.resources.clone(), notes, ..Plan::of(steps) }
}
