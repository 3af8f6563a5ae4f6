//! The pools of a cluster whose spec this computer does not have.

use std::collections::BTreeMap;

use keelyard_model::{Instance, InstanceGroup, Role, text};

/// Each machine comes with its pool's name, if it has one. A group takes its role and type from its first.
pub fn by_pool<'a>(machines: impl IntoIterator<Item = (Option<&'a str>, Instance)>) -> Vec<InstanceGroup> {
    let mut members: BTreeMap<Option<&str>, Vec<Instance>> = BTreeMap::new();
    for (pool, instance) in machines {
        members.entry(pool).or_default().push(instance);
    }
    let group = |(name, instances): (Option<&str>, Vec<Instance>)| InstanceGroup {
        name: text::one_line(name.unwrap_or("No known group")),
        role: instances.first().and_then(|first| first.role),
        machine_type: instances.first().map(|first| first.machine_type.clone()),
        is_stray: name.is_none(),
        instances,
        ..InstanceGroup::default()
    };
    let mut groups: Vec<_> = members.into_iter().map(group).collect();
    groups.sort_by_key(|group| (group.is_stray, group.role != Some(Role::ControlPlane)));
    groups
}
