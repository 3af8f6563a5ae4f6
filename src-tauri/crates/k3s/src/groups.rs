//! Counted pools as a cloud view shows them, and how they differ from the spec.

use keelyard_model::{ClusterSpec, Instance, InstanceGroup, Pool, Result, text};

use crate::Slot;

/// A group for each pool, and one for the strays. `request_of` is as in `counted_slots`.
pub fn pool_groups(
    spec: &ClusterSpec,
    mut machines: Vec<(Slot, Instance)>,
    strays: Vec<Instance>,
    request_of: impl Fn(&Pool) -> Result<String>,
) -> Vec<InstanceGroup> {
    let mut groups: Vec<_> = spec.pools.iter().map(group).collect();
    machines.sort_by_key(|(slot, _)| (slot.name.len(), slot.name.clone()));
    for (Slot { name, pool, role, request }, instance) in machines {
        let is_current = |found: &Pool| {
            found.name == pool && found.role == role && request_of(found).as_ref() == Ok(&request)
        };
        let needs_update = Some(!spec.pools.iter().any(is_current));
        let instance = Instance { name, role: Some(role), needs_update, ..instance };
        match groups.iter_mut().find(|group| group.name == pool) {
            Some(group) => group.instances.push(instance),
            // A pool that has left the spec, and whose machines have yet to follow.
            None => groups.push(InstanceGroup {
                name: pool,
                role: Some(role),
                target: Some(0),
                instances: vec![instance],
                ..InstanceGroup::default()
            }),
        }
    }
    if !strays.is_empty() {
        groups.push(InstanceGroup {
            name: "No known pool".into(),
            is_stray: true,
            instances: strays,
            ..InstanceGroup::default()
        });
    }
    groups
}

fn group(pool: &Pool) -> InstanceGroup {
    InstanceGroup {
        name: pool.name.clone(),
        role: Some(pool.role),
        machine_type: Some(pool.machine_type.as_deref().unwrap_or_default().trim().to_lowercase()),
        min: pool.min,
        target: pool.count,
        max: pool.max,
        ..InstanceGroup::default()
    }
}

/// A sentence for each difference.
pub fn pool_drift(groups: &[InstanceGroup]) -> Vec<String> {
    let mut drift = Vec::new();
    for InstanceGroup { name, target, instances, machine_type, .. } in groups {
        let Some(target) = target.map(|target| target as usize) else {
            drift.extend(
                instances.iter().map(|stray| format!("The server {} is in no known pool.", stray.name)),
            );
            continue;
        };
        if instances.len() != target {
            drift.push(format!(
                "The pool {name} has {}, and should have {target}.",
                text::count(instances.len(), "machine")
            ));
        }
        let Some(wanted) = machine_type else { continue };
        for old in instances.iter().filter(|instance| instance.needs_update == Some(true)) {
            drift.push(match &old.machine_type {
                found if found != wanted => {
                    format!("{} is of the type {found}, and should be {wanted}.", old.name)
                }
                _ => format!("{} was made from an earlier spec of its pool.", old.name),
            });
        }
    }
    drift
}
