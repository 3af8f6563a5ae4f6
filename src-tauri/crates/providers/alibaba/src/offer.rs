//! What can be ordered now: zones, Kubernetes versions, and the instance types that a zone has in stock.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use keelyard_model::{Error, ErrorCode, Result};
use keelyard_provider_kit::paging::{Page, Place, all_pages};
use keelyard_provider_kit::settings::quoted;
use serde::{Deserialize, Serialize};

use crate::api::{Api, Call, Product, unexpected};
use crate::reading::{MAX_PAGES, list_at};
use crate::settings::Size;

pub const DISK_CATEGORY: &str = "cloud_essd";
/// With several, a pool can still grow when one is sold out.
const TYPES_PER_POOL: usize = 5;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Offer {
    pub region: String,
    pub zones: Vec<Zone>,
    /// The one that was asked for, or else the first.
    pub zone: String,
    /// For new clusters, newest first.
    pub versions: Vec<String>,
    pub types: Vec<InstanceType>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Zone {
    pub zone_id: String,
    pub local_name: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InstanceType {
    #[serde(rename = "InstanceTypeId")]
    pub name: String,
    #[serde(rename = "CpuCoreCount")]
    pub cores: u32,
    #[serde(rename = "MemorySize")]
    pub memory_gb: f64,
    #[serde(rename = "CpuArchitecture")]
    architecture: String,
    #[serde(rename = "GPUAmount")]
    gpus: f64,
    in_stock: bool,
}

impl InstanceType {
    /// Workers get an x86 image, and ACK takes nothing smaller.
    fn can_be_ordered(&self) -> bool {
        let is_x86 = !self.architecture.eq_ignore_ascii_case("arm");
        self.in_stock
            && is_x86
            && self.cores >= 2
            && self.memory_gb >= 4.0
            && !self.name.starts_with("ecs.t5")
    }

    /// Those with a GPU or a burstable CPU are ordered only by name.
    fn is_ordinary(&self) -> bool {
        self.can_be_ordered() && self.gpus == 0.0 && !self.name.starts_with("ecs.t6")
    }

    pub fn has(&self, cores: u32, memory_gb: u32) -> bool {
        self.cores == cores && self.memory_gb == f64::from(memory_gb)
    }

    /// Alibaba Cloud's mainstream families come first, and of those the newer generations.
    fn rank(&self) -> (bool, Reverse<u32>) {
        let family = self.name.split('.').nth(1).unwrap_or_default();
        let (letters, rest) = family.split_at(family.find(|c: char| c.is_ascii_digit()).unwrap_or_default());
        (
            !["c", "g", "r", "u"].contains(&letters),
            Reverse(numbers(rest).first().copied().unwrap_or_default()),
        )
    }
}

impl Offer {
    pub async fn read(api: &Api, zone: Option<&str>) -> Result<Self> {
        let query = [("RegionId", api.region.as_str()), ("AcceptLanguage", "en-US")];
        let mut zones: Vec<Zone> =
            list_at(&api.call(Call::rpc(Product::Ecs, "DescribeZones", &query)).await?, "/Zones/Zone")?;
        zones.sort_by(|a, b| a.zone_id.cmp(&b.zone_id));
        let chosen = zones.iter().find(|found| Some(&*found.zone_id) == zone).or(zones.first());
        let zone = chosen.ok_or_else(unexpected)?.zone_id.clone();
        let (versions, mut types, stock) =
            tokio::try_join!(api.versions(&[("Mode", "creatable")]), instance_types(api), stock(api, &zone))?;
        types.iter_mut().for_each(|found| found.in_stock = stock.contains(&found.name));
        types.sort_by_key(|found| (found.rank(), found.name.clone()));
        let creatable = versions.into_iter().filter(|found| found.creatable != Some(false));
        let mut versions = Vec::from_iter(creatable.map(|found| found.version));
        versions.sort_by_key(|version| Reverse(numbers(version)));
        Ok(Self { region: api.region.clone(), zones, zone, versions, types })
    }

    pub fn check_zone(&self, zone: Option<&str>) -> Result<()> {
        if zone == Some(&self.zone) {
            return Ok(());
        }
        let message = match zone {
            Some(zone) => format!("{} is no zone of the region {}.", quoted(zone), self.region),
            None => "The spec names no zone.".into(),
        };
        let zones = Vec::from_iter(self.zones.iter().map(|zone| zone.zone_id.as_str())).join(", ");
        Err(Error::invalid(message, format!("Set location to one of: {zones}.")).at("location"))
    }

    /// The newest that fits.
    pub fn version(&self, wanted: Option<&str>) -> Result<&String> {
        self.versions.iter().find(|version| wanted.is_none_or(|wanted| fits(version, wanted))).ok_or_else(
            || {
                let message =
                    format!("ACK creates no clusters of version {}.", quoted(wanted.unwrap_or("any")));
                Error::invalid(message, format!("Use one of: {}.", self.versions.join(", "))).at("version")
            },
        )
    }

    /// A fault's field starts at the pool.
    pub fn types_for(&self, size: &Size) -> Result<Vec<String>> {
        let fitting = self.types.iter().filter(|found| match size {
            Size::Type(name) => found.name == *name && found.can_be_ordered(),
            Size::Shape { cores, memory_gb } => found.has(*cores, *memory_gb) && found.is_ordinary(),
        });
        let names = Vec::from_iter(fitting.take(TYPES_PER_POOL).map(|found| found.name.clone()));
        if !names.is_empty() {
            return Ok(names);
        }
        let (what, field) = match size {
            Size::Type(name) => (format!("type {}", quoted(name)), "machineType"),
            Size::Shape { cores, memory_gb } => {
                (format!("{cores} vCPU and {memory_gb} GiB"), "settings.cores")
            }
        };
        let message = format!("{} has no x86 workers of {what} in stock.", self.zone);
        let action = format!("Choose another zone or size. In stock, as vCPU/GiB: {}.", self.shapes());
        Err(Error::new(ErrorCode::Invalid, message, action).at(field))
    }

    pub fn orderable(&self) -> impl Iterator<Item = &InstanceType> {
        self.types.iter().filter(|found| found.can_be_ordered())
    }

    /// vCPU and GiB of the ordinary types in stock, smallest first.
    pub fn sizes(&self) -> BTreeSet<(u32, u32)> {
        let whole = self.types.iter().filter(|found| found.is_ordinary() && found.memory_gb.fract() == 0.0);
        whole.map(|found| (found.cores, found.memory_gb as u32)).collect()
    }

    pub fn shapes(&self) -> String {
        let shapes = Vec::from_iter(self.sizes().iter().take(16).map(|(cores, gb)| format!("{cores}/{gb}")));
        if shapes.is_empty() { "none".into() } else { shapes.join(", ") }
    }
}

/// Whether a version such as `1.34.1-aliyun.1` is what `1.34`, `v1.34.1` or the like asks for.
pub fn fits(version: &str, wanted: &str) -> bool {
    let rest = version.trim_start_matches('v').strip_prefix(wanted.trim_start_matches('v'));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-', '+']))
}

pub fn numbers(version: &str) -> Vec<u32> {
    version.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect()
}

async fn instance_types(api: &Api) -> Result<Vec<InstanceType>> {
    all_pages(MAX_PAGES, unexpected, |Place { token, .. }| async move {
        let mut query = vec![("MaxResults", "1600")];
        query.extend((!token.is_empty()).then_some(("NextToken", token.as_str())));
        let reply = api.call(Call::rpc(Product::Ecs, "DescribeInstanceTypes", &query)).await?;
        let next = reply["NextToken"].as_str().unwrap_or_default().into();
        Ok(Page { items: list_at(&reply, "/InstanceTypes/InstanceType")?, next })
    })
    .await
}

/// The types that can be had by the hour, with the kind of disk that workers get.
async fn stock(api: &Api, zone: &str) -> Result<HashSet<String>> {
    let query = [
        ("RegionId", api.region.as_str()),
        ("ZoneId", zone),
        ("DestinationResource", "InstanceType"),
        ("InstanceChargeType", "PostPaid"),
        ("IoOptimized", "optimized"),
        ("SystemDiskCategory", DISK_CATEGORY),
    ];
    let mut level = vec![api.call(Call::rpc(Product::Ecs, "DescribeAvailableResource", &query)).await?];
    for name in ["AvailableZone", "AvailableResource", "SupportedResource"] {
        let lists = level.iter().filter_map(|item| item[format!("{name}s")][name].as_array());
        level = lists.flatten().filter(|item| item["Status"] != "SoldOut").cloned().collect();
    }
    Ok(level.iter().filter_map(|item| item["Value"].as_str().map(Into::into)).collect())
}
