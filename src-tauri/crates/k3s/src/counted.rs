//! Pools that have a count: their faults, and which machines stay or come.

use std::collections::BTreeSet;

use keelyard_model::{ClusterSpec, Error, Pool, Result};

use crate::{Holdings, Slot, Terms};

const MAX_NAME: usize = 63;

/// With the key that it is about.
pub(crate) fn fault(pool: &Pool, terms: &Terms) -> Option<(&'static str, Error)> {
    let fault = |key, message: String, action: &str| Some((key, Error::invalid(message, action)));
    let (min, max) = (pool.min.unwrap_or(0), pool.max.unwrap_or(u32::MAX));
    match pool.count {
        _ if !pool.hosts.is_empty() => fault(
            "hosts",
            "This provider makes the machines, so a pool has no hosts.".into(),
            "Give it a count.",
        ),
        None => fault("count", "The pool has no count.".into(), "Say how many machines it should have."),
        _ if min > max => {
            fault("min", format!("The minimum, {min}, is above the maximum, {max}."), "Lower it.")
        }
        Some(count) if count < min => fault(
            "count",
            format!("The count, {count}, is below the pool's minimum of {min}."),
            "Raise it, or lower the minimum.",
        ),
        Some(count) if count > max => fault(
            "count",
            format!("The count, {count}, is above the pool's maximum of {max}."),
            "Lower it, or raise the maximum.",
        ),
        _ if pool.machine_type.is_none() && !terms.has_no_machine_types => {
            fault("machineType", "The pool has no machine type.".into(), "Choose one.")
        }
        _ => None,
    }
}

/// A machine stays while its `Slot::request` is what `request_of` gives for its pool. New ones are
/// named `cluster-pool-n`, with the lowest number that is neither held nor `taken`.
pub fn counted_slots(
    spec: &ClusterSpec,
    held: &Holdings,
    mut taken: BTreeSet<String>,
    request_of: impl Fn(&Pool) -> Result<String>,
) -> Result<Vec<Slot>> {
    taken.extend(held.machines.iter().map(|host| host.slot.name.clone()));
    taken.extend(held.strays().map(|stray| stray.name.clone()));
    let mut slots = Vec::new();
    for pool in &spec.pools {
        let (request, count) = (request_of(pool)?, pool.count.unwrap_or(0) as usize);
        let slot = |name| Slot { name, pool: pool.name.clone(), role: pool.role, request: request.clone() };
        let mut staying: Vec<_> = held.machines.iter().map(|host| host.slot.clone()).collect();
        staying.retain(|found| *found == slot(found.name.clone()) && !held.doomed.contains(&found.name));
        // A pool that shrinks loses first the machines that are off, then those of the highest numbers.
        staying.sort_by_key(|found| (held.idle.contains(&found.name), found.name.len(), found.name.clone()));
        staying.dedup();
        let coming = (1..).map(|number| name(spec, pool, number)).filter(|name| taken.insert(name.clone()));
        slots.extend(staying.into_iter().chain(coming.map(slot)).take(count));
    }
    Ok(slots)
}

fn name(spec: &ClusterSpec, pool: &Pool, number: u32) -> String {
    let ending = format!("-{}-{number}", pool.name);
    let start: String = spec.name.chars().take(MAX_NAME.saturating_sub(ending.len())).collect();
    format!("{}{ending}", start.trim_end_matches('-'))
}
