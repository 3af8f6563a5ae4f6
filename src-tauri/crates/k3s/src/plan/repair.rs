//! What the supplier alone can put right, while the cluster itself does not answer.

use keelyard_model::Plan;

use super::Stages;
use crate::state::State;
use crate::task::Task;

/// `None` if the cluster answers, or if neither a foundation nor a machine that is off may be the cause.
pub fn while_out_of_reach(state: &State) -> Option<Plan> {
    // A balancer that is no longer public shows no address until it is mended.
    let hides_address = state.held.api_address.is_none() && !state.held.outdated.is_empty();
    if !state.record.founded || !(state.is_out_of_reach() || hides_address) {
        return None;
    }
    let mut stages = Stages::new();
    stages.in_turn(mending(state));
    let idle = state.held.idle.iter().filter_map(|name| state.held.machine(name));
    stages.at_once(idle.map(|host| Task::Acquire {
        slot: host.slot.clone(),
        previous: Some(host.slot.clone()),
        new: false,
    }));
    stages.note(
        "The cluster does not fully answer this computer, so this plan uses the provider's API alone. If \
         the spec has other changes, apply it again afterwards.",
    );
    Some(stages.plan).filter(|plan| !plan.steps.is_empty())
}

pub fn mending(state: &State) -> impl Iterator<Item = Task> {
    state.held.outdated.iter().map(|kind| Task::Mend { kind: kind.clone() })
}
