//! From what exists and what is wanted to steps, which run one after another as ACK's tasks do.

mod changing;
mod creating;
mod destroying;
pub mod orders;

use keelyard_model::{ClusterAction, ClusterSpec, Error, Plan, Result, Step};
use keelyard_operations::Goal;
use keelyard_provider_kit::settings::fault;
use orders::Job;
use serde::{Deserialize, Serialize};

use crate::estate::{Estate, gone};
use crate::foundations::Kind;
use crate::offer::Offer;
use crate::settings::{self, CLUSTER_ID};

pub use changing::unlisted_pools;

pub const ALLOW_DELETION: &str = "allow-deletion";

/// What `observe` hands to `plan`. What could not be read stops only the plans that need it.
#[derive(Serialize, Deserialize)]
pub struct Situation {
    pub estate: Estate,
    pub offer: Result<Offer>,
    /// The versions that the cluster can be upgraded to, if the spec asks for another than it has.
    pub upgrades: Result<Vec<String>>,
}

struct Planner<'a> {
    spec: &'a ClusterSpec,
    situation: &'a Situation,
    estate: &'a Estate,
    plan: Plan,
}

pub fn towards(goal: &Goal, spec: &ClusterSpec, situation: &Situation) -> Result<Plan> {
    let mut planner = Planner { spec, situation, estate: &situation.estate, plan: Plan::of(Vec::new()) };
    match goal {
        Goal::Apply => planner.apply()?,
        Goal::Destroy { delete_volumes } => planner.destroy(*delete_volumes)?,
        Goal::Action(id) if id == ALLOW_DELETION => {
            planner.add(ALLOW_DELETION, "Switch deletion protection off", Job::AllowDeletion)?;
            planner.note(
                "Afterwards anyone with the permission can delete the cluster, here or in the console.",
            );
        }
        Goal::Action(id) => return Err(Error::internal(format!("there is no action {id}"))),
    }
    Ok(planner.plan)
}

pub fn actions(estate: &Estate) -> Vec<ClusterAction> {
    let is_protected = estate.clusters.iter().any(|cluster| cluster.deletion_protection);
    Vec::from_iter(is_protected.then(|| ClusterAction {
        id: ALLOW_DELETION.into(),
        title: "Allow deletion".into(),
        description: "Switches ACK's deletion protection off. It deletes nothing.".into(),
        target: None,
        needs_review: true,
    }))
}

pub fn protected() -> Error {
    Error::conflict(
        "The cluster has deletion protection at Alibaba Cloud.",
        format!("If it is to go, run its action \"Allow deletion\" ({ALLOW_DELETION}) first."),
    )
}

impl<'a> Planner<'a> {
    fn apply(&mut self) -> Result<()> {
        let Estate { record, clusters, .. } = self.estate;
        if settings::cluster_id(self.spec)?.is_some_and(|id| record.cluster_id != Some(id)) {
            let action = "Connect that cluster from its account, or remove the setting to create a new one.";
            return Err(fault(
                CLUSTER_ID,
                "This spec is that of another cluster, which was connected.",
                action,
            ));
        }
        match clusters.as_slice() {
            [] if record.is_adopted => Err(gone()),
            [] => self.create(),
            [cluster] if cluster.state == "failed" && !record.is_adopted && !record.is_ready => self.create(),
            [cluster] => self.change(cluster),
            _ => Err(crate::steps::several("cluster")),
        }
    }

    fn offer(&self) -> Result<&'a Offer> {
        self.situation.offer.as_ref().map_err(Clone::clone)
    }

    fn add(&mut self, id: impl Into<String>, title: impl Into<String>, job: Job) -> Result<()> {
        let irreversible = match &job {
            Job::ChangePool { from, to, .. } => to.count.is_some() && to.count < from.count,
            // It waits for a cluster that an earlier operation made, and only a destroy may delete that.
            Job::Create(order) => order.pools.is_empty(),
            Job::RemovePool { .. } | Job::Upgrade { .. } | Job::UpgradePool { .. } => true,
            Job::Delete { .. } | Job::Remove { .. } | Job::DropKept => true,
            _ => false,
        };
        let step = Step::new(id, title, serde_json::to_value(job).map_err(Error::internal)?);
        let after = Vec::from_iter(self.plan.steps.last().map(|last| last.id.clone()));
        self.plan.steps.push(Step { after, irreversible, ..step });
        Ok(())
    }

    fn make(&mut self, kind: Kind) -> Result<()> {
        self.add(
            format!("make/{}", kind.in_api().1),
            format!("Create the {}", kind.noun()),
            Job::Make { kind },
        )
    }

    fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.plan.notes.contains(&note) {
            self.plan.notes.push(note);
        }
    }
}
