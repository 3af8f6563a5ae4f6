//! ECS's regions, zones, instance types and stock.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::cloud::Cloud;
use super::error::{ApiError, Result, ensure, valid};
use super::input::Call;

pub const REGION: &str = "eu-central-1";
pub const OTHER_REGION: &str = "ap-southeast-1";
const REGIONS: [(&str, &str); 2] = [(REGION, "Germany (Frankfurt)"), (OTHER_REGION, "Singapore")];
const DISKS: [&str; 3] = ["cloud_efficiency", "cloud_ssd", "cloud_essd"];
/// Small, so that a client has to follow `NextToken`.
const TYPES_PER_PAGE: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct InstanceType {
    pub id: &'static str,
    pub cores: u32,
    pub memory_gib: u32,
}

/// The unfit ones come first, so that taking the first of a size is found out.
const TYPES: [InstanceType; 15] = [
    sized("ecs.c5.xlarge", 4, 8),
    sized("ecs.c8y.xlarge", 4, 8),
    sized("ecs.t5-c1m2.xlarge", 4, 8),
    sized("ecs.gn6i-c4g1.xlarge", 4, 8),
    sized("ecs.sn1ne.xlarge", 4, 8),
    sized("ecs.n4.small", 1, 2),
    sized("ecs.c6.large", 2, 4),
    sized("ecs.g6.large", 2, 8),
    sized("ecs.c6.xlarge", 4, 8),
    sized("ecs.c7.xlarge", 4, 8),
    sized("ecs.u1-c1m2.xlarge", 4, 8),
    sized("ecs.g6.xlarge", 4, 16),
    sized("ecs.g7.xlarge", 4, 16),
    sized("ecs.c6.2xlarge", 8, 16),
    sized("ecs.g6.2xlarge", 8, 32),
];

const fn sized(id: &'static str, cores: u32, memory_gib: u32) -> InstanceType {
    InstanceType { id, cores, memory_gib }
}

impl InstanceType {
    pub fn named(id: &str) -> Result<Self> {
        let unknown =
            || ApiError::new("InvalidInstanceType.ValueNotSupported", format!("{id} does not exist."));
        TYPES.into_iter().find(|it| it.id == id).ok_or_else(unknown)
    }

    pub fn family(&self) -> &'static str {
        &self.id[..self.id.find('-').or_else(|| self.id.rfind('.')).unwrap_or_default()]
    }

    pub fn architecture(&self) -> &'static str {
        if self.family() == "ecs.c8y" { "ARM" } else { "X86" }
    }

    fn gpus(&self) -> u32 {
        (self.family() == "ecs.gn6i").into()
    }

    pub fn disks(&self) -> &'static [&'static str] {
        match self.family() {
            "ecs.sn1ne" | "ecs.n4" => &DISKS[..2],
            "ecs.c7" | "ecs.g7" | "ecs.c8y" => &DISKS[2..],
            _ => &DISKS,
        }
    }

    fn render(&self) -> Value {
        let level = if self.family() == "ecs.t5" { "CreditEntryLevel" } else { "EnterpriseLevel" };
        json!({
            "InstanceTypeId": self.id,
            "InstanceTypeFamily": self.family(),
            "InstanceFamilyLevel": level,
            "CpuCoreCount": self.cores,
            "MemorySize": f64::from(self.memory_gib),
            "CpuArchitecture": self.architecture(),
            "GPUAmount": self.gpus(),
            "GPUSpec": if self.gpus() > 0 { "NVIDIA T4" } else { "" },
        })
    }
}

pub(super) fn known_region(id: &str) -> Result<&'static str> {
    let unknown = || ApiError::new("InvalidRegionId.NotFound", format!("The region {id} does not exist."));
    REGIONS.into_iter().map(|(region, _)| region).find(|region| *region == id).ok_or_else(unknown)
}

pub(super) fn zones(region: &str) -> [String; 2] {
    ["a", "b"].map(|letter| format!("{region}{letter}"))
}

pub(super) fn check_zone(region: &str, zone: &str) -> Result<()> {
    let exists = zones(region).iter().any(|it| it == zone);
    ensure(exists, "InvalidZoneId.NotFound", &format!("The zone {zone} does not exist in {region}."))
}

pub(super) fn sold_out_at_first() -> BTreeSet<(String, String)> {
    REGIONS.iter().flat_map(|(region, _)| zones(region)).map(|zone| (TYPES[0].id.to_owned(), zone)).collect()
}

fn stock(mut entry: Value, is_available: bool) -> Value {
    let (status, category) =
        if is_available { ("Available", "WithStock") } else { ("SoldOut", "WithoutStock") };
    (entry["Status"], entry["StatusCategory"]) = (status.into(), category.into());
    entry
}

impl Cloud {
    pub(super) fn has_stock(&self, instance_type: &str, zone: &str) -> bool {
        !self.sold_out.contains(&(instance_type.to_owned(), zone.to_owned()))
    }

    pub(super) fn describe_regions(&mut self, _: &Call) -> Result<Value> {
        let regions = REGIONS.map(|(id, name)| json!({"RegionId": id, "LocalName": name}));
        Ok(json!({"Regions": {"Region": regions}}))
    }

    pub(super) fn describe_zones(&mut self, call: &Call) -> Result<Value> {
        let word = if call.get("AcceptLanguage") == Some("en-US") { "Zone" } else { "可用区" };
        let zones = zones(call.region()?).map(|zone| {
            json!({
                "ZoneId": zone,
                "LocalName": format!("{word} {}", zone[zone.len() - 1..].to_uppercase()),
                "ZoneType": "AvailabilityZone",
                "AvailableResourceCreation": {"ResourceTypes": ["VSwitch", "IoOptimized", "Instance", "Disk"]},
                "AvailableDiskCategories": {"DiskCategories": DISKS},
                "AvailableInstanceTypes": {"InstanceTypes": TYPES.map(|it| it.id)},
            })
        });
        Ok(json!({"Zones": {"Zone": zones}}))
    }

    pub(super) fn describe_available(&mut self, call: &Call) -> Result<Value> {
        let (region, wanted) = (call.region()?, call.required("DestinationResource")?);
        call.get("ZoneId").map_or(Ok(()), |zone| check_zone(region, zone))?;
        let (cores, memory) = (call.parsed::<u32>("Cores")?, call.parsed::<f64>("Memory")?);
        let fits = |it: &&InstanceType| {
            call.allows("InstanceType", it.id)
                && cores.is_none_or(|cores| cores == it.cores)
                && memory.is_none_or(|memory| memory == f64::from(it.memory_gib))
                && call.get("SystemDiskCategory").is_none_or(|disk| it.disks().contains(&disk))
        };
        let mut found = Vec::new();
        for zone in zones(region).iter().filter(|zone| call.allows("ZoneId", zone)) {
            let supported: Vec<_> = match wanted {
                "InstanceType" => (TYPES.iter().filter(fits))
                    .map(|it| stock(json!({"Value": it.id}), self.has_stock(it.id, zone)))
                    .collect(),
                "SystemDisk" => (InstanceType::named(call.required("InstanceType")?)?.disks().iter())
                    .map(|disk| stock(json!({"Value": disk, "Min": 20, "Max": 2048, "Unit": "GiB"}), true))
                    .collect(),
                _ => return Err(ApiError::invalid("DestinationResource", "it is not simulated")),
            };
            if !supported.is_empty() {
                let resource =
                    json!({"Type": wanted, "SupportedResources": {"SupportedResource": supported}});
                let resources = json!({"AvailableResource": [resource]});
                found.push(stock(
                    json!({"RegionId": region, "ZoneId": zone, "AvailableResources": resources}),
                    true,
                ));
            }
        }
        Ok(if found.is_empty() { json!({}) } else { json!({"AvailableZones": {"AvailableZone": found}}) })
    }

    pub(super) fn describe_types(&mut self, call: &Call) -> Result<Value> {
        let named = call.repeated("InstanceTypes");
        valid(named.len() <= 10, "InstanceTypes", "at most 10 can be named")?;
        let size = call.parsed("MaxResults")?.unwrap_or(1600);
        valid((1..=1600).contains(&size), "MaxResults", "it must be 1 to 1600")?;
        let range = |name: &str| -> Result<_> {
            let least = call.parsed(&format!("Minimum{name}"))?.unwrap_or(0.0);
            Ok(least..=call.parsed(&format!("Maximum{name}"))?.unwrap_or(f64::MAX))
        };
        let (cores, memory, gpus) = (range("CpuCoreCount")?, range("MemorySize")?, range("GPUAmount")?);
        valid(*gpus.end() > 0.0, "MaximumGPUAmount", "it must be positive")?;
        let fits = |it: &&InstanceType| {
            (named.is_empty() || named.contains(&it.id))
                && cores.contains(&f64::from(it.cores))
                && memory.contains(&f64::from(it.memory_gib))
                && gpus.contains(&f64::from(it.gpus()))
                && call.allows("CpuArchitecture", it.architecture())
                && call.allows("InstanceTypeFamily", it.family())
        };
        let (start, size) = (call.parsed("NextToken")?.unwrap_or(0), TYPES_PER_PAGE.min(size));
        let mut rest = TYPES.iter().filter(fits).skip(start);
        let page: Vec<_> = rest.by_ref().take(size).map(InstanceType::render).collect();
        let next = rest.next().map(|_| (start + size).to_string()).unwrap_or_default();
        Ok(json!({"InstanceTypes": {"InstanceType": page}, "NextToken": next}))
    }
}
