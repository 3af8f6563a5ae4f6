//! From an estate to the steps towards a goal.

mod actions;
mod apply;
mod destroy;
mod difference;
mod refresh;

use keelyard_model::{ClusterSpec, Plan, Result};
use keelyard_operations::Goal;

pub use actions::spec_after;
pub use difference::{Difference, drift};

use crate::report::Detail;
use crate::settings::Settings;
use crate::task::Task;

pub fn towards(goal: &Goal, spec: &ClusterSpec, Detail { estate, placed }: Detail) -> Result<Plan> {
    match goal {
        Goal::Destroy { .. } => destroy::plan(&estate),
        Goal::Action(action) => actions::plan(action, spec, &estate),
        Goal::Apply => {
            let settings = Settings::read(spec)?;
            let mut difference = Difference::between(spec, &settings, &estate)?;
            for (order, node) in difference.coming.iter_mut().zip(placed?) {
                order.picked = Some(node);
            }
            apply::plan(&settings, &estate, difference)
        }
    }
}

/// One after the other: they share the ledger, and each works on all its nodes at once.
fn in_turn(tasks: impl IntoIterator<Item = Task>) -> Result<Plan> {
    let mut plan = Plan::of(Vec::new());
    for task in tasks {
        let mut step = task.step()?;
        step.after.extend(plan.steps.last().map(|last| last.id.clone()));
        plan.steps.push(step);
    }
    Ok(plan)
}
