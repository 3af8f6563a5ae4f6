//! Reads a spec. What it leaves out has a default in a new cluster, and stays as it is in an existing one.

use std::ops::RangeInclusive;

use ipnet::IpNet;
use keelyard_model::{ClusterSpec, Error, Pool, Result};
use keelyard_provider_kit::settings::{self as read, fault, quoted};

use crate::cluster::Cluster;
use crate::version::Version;

pub const CLUSTER_NAME: &str = "clusterName";
pub const ALLOWED_RANGES: &str = "allowedRanges";
pub const KEYS: [&str; 2] = [CLUSTER_NAME, ALLOWED_RANGES];

pub const ZONES: &str = "zones";
pub const IMAGE: &str = "image";
pub const DISK_GB: &str = "diskGb";
pub const DISK_TYPE: &str = "diskType";
pub const SYSTEM_COMPONENTS: &str = "systemComponents";
pub const POOL_KEYS: [&str; 5] = [ZONES, IMAGE, DISK_GB, DISK_TYPE, SYSTEM_COMPONENTS];

pub const DISK_SIZES: RangeInclusive<u32> = 20..=10240;
pub const USUAL_DISK_GB: u32 = 50;
const MAX_RANGES: usize = 10;
const MAX_ZONES: usize = 16;

pub fn cluster_name(spec: &ClusterSpec) -> Result<String> {
    Ok(read::word(&spec.settings, CLUSTER_NAME)?.unwrap_or_else(|| spec.name.clone()))
}

pub fn location(spec: &ClusterSpec) -> Option<String> {
    spec.location.as_ref().map(|zone| zone.trim().to_lowercase()).filter(|zone| !zone.is_empty())
}

pub fn version(spec: &ClusterSpec) -> Result<Option<Version>> {
    let parse = |written: &str| {
        Version::parse(written).ok_or_else(|| {
            let message = format!("{} is no Kubernetes version.", quoted(written));
            Error::invalid(message, "Write one such as 1.34 or 1.34.2.").at("version")
        })
    };
    spec.version.as_deref().filter(|written| !written.trim().is_empty()).map(parse).transpose()
}

pub fn allowed_ranges(spec: &ClusterSpec) -> Result<Option<Vec<IpNet>>> {
    // The wizard leaves an empty list where a field was cleared.
    if read::words(&spec.settings, ALLOWED_RANGES, MAX_RANGES)?.is_none_or(|words| words.is_empty()) {
        return Ok(None);
    }
    read::allowed_ranges(spec, MAX_RANGES)
}

/// The cluster's own, in the form of `allowed_ranges`. `None` if it has none, or any cannot be read.
pub fn ranges_of(cluster: &Cluster) -> Option<Vec<IpNet>> {
    let mut ranges: Vec<IpNet> =
        cluster.allowed_ranges()?.iter().map(|it| it.parse().ok()).collect::<Option<_>>()?;
    ranges.sort();
    ranges.dedup();
    Some(ranges)
}

pub struct PoolSettings {
    pub zones: Option<Vec<String>>,
    pub image: Option<String>,
    pub disk_gb: Option<u32>,
    pub disk_type: Option<String>,
    pub system_components: Option<bool>,
}

impl PoolSettings {
    pub fn of(pool: &Pool) -> Result<Self> {
        let mut zones = read::words(&pool.settings, ZONES, MAX_ZONES)?.unwrap_or_default();
        zones.iter_mut().for_each(|zone| zone.make_ascii_lowercase());
        if let Some(twice) = (0..zones.len()).find(|at| zones[..*at].contains(&zones[*at])) {
            return Err(fault(
                ZONES,
                format!("The zone {} is named twice.", quoted(&zones[twice])),
                "Remove one.",
            ));
        }
        Ok(Self {
            zones: Some(zones).filter(|zones| !zones.is_empty()),
            image: read::word(&pool.settings, IMAGE)?,
            disk_gb: read::number(&pool.settings, DISK_GB, DISK_SIZES)?,
            disk_type: read::word(&pool.settings, DISK_TYPE)?,
            system_components: read::switch(&pool.settings, SYSTEM_COMPONENTS)?,
        })
    }
}

/// SKE's minimum and maximum.
pub fn bounds(pool: &Pool) -> (u32, u32) {
    let count = pool.count.unwrap_or_default();
    (count, pool.max.unwrap_or(count))
}
