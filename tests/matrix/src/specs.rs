//! Specs of the cluster "lab", and short ways to vary them.

use keelyard_model::{ClusterSpec, Pool, Role};
use serde_json::{Value, json};

use crate::machines::MIRROR;

/// The cluster that every scenario and [`Lab`](crate::Lab) is about.
pub(crate) const CLUSTER: &str = "lab";

/// With the pools "servers" and "workers", for a cloud that supplies machines.
pub fn on_machines(provider: &str, machine_type: Option<&str>, servers: u32, workers: u32) -> ClusterSpec {
    let pool = |name: &str, role, count| Pool {
        name: name.into(),
        role,
        count: Some(count),
        machine_type: machine_type.map(Into::into),
        ..Pool::default()
    };
    let spec = ClusterSpec {
        account: Some("test".into()),
        pools: vec![pool("servers", Role::ControlPlane, servers), pool("workers", Role::Worker, workers)],
        ..ClusterSpec::new(CLUSTER, provider)
    };
    with(json!({"mirror": MIRROR}), spec)
}

pub fn edited(mut spec: ClusterSpec, edit: impl FnOnce(&mut ClusterSpec)) -> ClusterSpec {
    edit(&mut spec);
    spec
}

pub fn with(settings: Value, spec: ClusterSpec) -> ClusterSpec {
    edited(spec, |spec| spec.settings.extend(settings.as_object().unwrap().clone()))
}

pub fn pool_with(pool: usize, settings: Value, spec: ClusterSpec) -> ClusterSpec {
    edited(spec, |spec| spec.pools[pool].settings.extend(settings.as_object().unwrap().clone()))
}

pub fn typed(pool: usize, machine_type: &str, spec: ClusterSpec) -> ClusterSpec {
    edited(spec, |spec| spec.pools[pool].machine_type = Some(machine_type.into()))
}

pub fn at_version(version: &str, spec: ClusterSpec) -> ClusterSpec {
    ClusterSpec { version: Some(version.into()), ..spec }
}

pub fn with_add_ons(spec: ClusterSpec) -> ClusterSpec {
    with(json!({"cloudController": true, "csi": true}), spec)
}
