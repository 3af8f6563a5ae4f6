//! What a spec asks for, and the faults that can be told without asking Alibaba Cloud.

use keelyard_k3s::marks::{Taint, is_key, is_value};
use keelyard_model::{ClusterSpec, Error, Labels, Pool, Result, Role, text};
use keelyard_provider_kit::settings::{fault, in_pool, number, quoted, unknown_keys, word};
use serde::{Deserialize, Serialize};

/// In the spec of a cluster that was connected. It keeps that spec from ever creating one.
pub const CLUSTER_ID: &str = "clusterId";
pub const EDITION: &str = "edition";
pub const CORES: &str = "cores";
pub const MEMORY: &str = "memoryGb";
pub const DISK: &str = "diskGb";

pub const DEFAULT_DISK_GB: u32 = 40;
pub const MAX_DISK_GB: u32 = 500;
pub const BASIC: &str = "ack.standard";
const PRO: &str = "ack.pro.small";
const MAX_WORKERS: u32 = 5000;

pub enum Size {
    Type(String),
    Shape { cores: u32, memory_gb: u32 },
}

/// What can change in a pool that exists.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PoolState {
    /// `None` leaves the size alone.
    pub count: Option<u32>,
    pub labels: Labels,
    /// Sorted.
    pub taints: Vec<String>,
}

impl PoolState {
    pub fn of(pool: &Pool) -> Self {
        let taints = pool.taints.iter().filter_map(|taint| Taint::parse(taint));
        let mut taints = Vec::from_iter(taints.map(|taint| taint.written()));
        taints.sort();
        Self { count: pool.count, labels: pool.labels.clone(), taints }
    }
}

pub fn cluster_id(spec: &ClusterSpec) -> Result<Option<String>> {
    word(&spec.settings, CLUSTER_ID)
}

/// As ACK's `cluster_spec`.
pub fn edition(spec: &ClusterSpec) -> Result<Option<&'static str>> {
    match word(&spec.settings, EDITION)?.map(|word| word.to_lowercase()).as_deref() {
        None => Ok(None),
        Some("basic") => Ok(Some(BASIC)),
        Some("pro") => Ok(Some(PRO)),
        Some(other) => {
            Err(fault(EDITION, format!("There is no edition {}.", quoted(other)), "Write basic or pro."))
        }
    }
}

/// Here and below, a fault's field starts at the pool.
pub fn size(pool: &Pool) -> Result<Option<Size>> {
    let shape = (number(&pool.settings, CORES, 2..=1024)?, number(&pool.settings, MEMORY, 4..=32_768)?);
    match (pool.machine_type.as_ref().filter(|name| !name.is_empty()), shape) {
        (Some(name), _) => Ok(Some(Size::Type(name.clone()))),
        (None, (Some(cores), Some(memory_gb))) => Ok(Some(Size::Shape { cores, memory_gb })),
        (None, (None, None)) => Ok(None),
        (None, (cores, _)) => Err(no_size(if cores.is_none() { CORES } else { MEMORY })),
    }
}

pub fn no_size(key: &str) -> Error {
    let action = "Set both cores and memoryGb in the pool's settings, or name a machineType.";
    fault(key, "The size of the pool's workers is not given.", action)
}

pub fn disk_gb(pool: &Pool) -> Result<Option<u32>> {
    number(&pool.settings, DISK, DEFAULT_DISK_GB..=MAX_DISK_GB)
}

pub fn faults(spec: &ClusterSpec) -> Vec<Error> {
    let mut faults = unknown_keys(&spec.settings, &[EDITION, CLUSTER_ID]);
    faults.extend([edition(spec).err(), cluster_id(spec).err()].into_iter().flatten());
    for (index, pool) in spec.pools.iter().enumerate() {
        faults.extend(pool_faults(pool, &spec.pools[..index]).into_iter().map(|fault| in_pool(index, fault)));
    }
    faults
}

fn pool_faults(pool: &Pool, earlier: &[Pool]) -> Vec<Error> {
    let mut faults = unknown_keys(&pool.settings, &[CORES, MEMORY, DISK]);
    faults.extend([size(pool).err(), disk_gb(pool).err()].into_iter().flatten());
    let mut refuse = |is_wrong: bool, field: &str, message: &str, action: &str| {
        faults.extend(is_wrong.then(|| Error::invalid(message, action).at(field)));
    };
    let is_unfit = pool.name.is_empty() || pool.name.len() > 250 || pool.name.contains(text::is_disruptive);
    refuse(is_unfit, "name", "The pool's name is empty or cannot be used.", "Use a word such as workers.");
    let is_repeated = earlier.iter().any(|other| other.name == pool.name);
    refuse(is_repeated, "name", "Two pools have this name.", "Rename one.");
    refuse(pool.role != Role::Worker, "role", "ACK runs the control plane itself.", "Remove this pool.");
    refuse(!pool.hosts.is_empty(), "hosts", "ACK makes the pool's machines itself.", "Give a count instead.");
    let bounds = pool.min.unwrap_or(0)..=pool.max.unwrap_or(MAX_WORKERS).min(MAX_WORKERS);
    let message = format!("The count is not between {} and {}.", bounds.start(), bounds.end());
    let is_outside = pool.count.is_some_and(|count| !bounds.contains(&count));
    refuse(is_outside, "count", &message, "Change the count, or the pool's min and max.");
    for (key, value) in &pool.labels {
        let message = format!("{} is no Kubernetes label.", quoted(&format!("{key}={value}")));
        refuse(!is_key(key) || !is_value(value), "labels", &message, "Write it as in tier=web.");
    }
    for taint in &pool.taints {
        let message = format!("{} is no taint.", quoted(taint));
        refuse(Taint::parse(taint).is_none(), "taints", &message, "Write it as in key=value:NoSchedule.");
    }
    faults
}
