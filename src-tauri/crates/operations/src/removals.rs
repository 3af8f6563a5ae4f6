//! A plan removes only what the user agreed to.

use keelyard_model::{Error, Plan, Resource, Result};

pub(crate) fn check_shown(plan: &Plan, shown: &[Resource]) -> Result<()> {
    let Some(unseen) = plan.removes.iter().find(|resource| !shown.contains(resource)) else { return Ok(()) };
    let message = format!("The plan has changed, and would now also remove {}.", unseen.name);
    Err(Error::conflict(message, "Go back, and review it again."))
}

pub(crate) fn check_removals(plan: &Plan, may_remove: bool) -> Result<()> {
    if may_remove || plan.removes.is_empty() {
        return Ok(());
    }
    let names: Vec<_> =
        plan.removes.iter().map(|resource| format!("{} {}", resource.kind, resource.name)).collect();
    Err(Error::conflict(
        format!("This plan removes {}.", names.join(", ")),
        "Add --allow-delete to agree to that.",
    ))
}
