//! What can be ordered. The names follow STACKIT's; the figures are invented.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::bodies::PLANS;
use super::error::{ApiError, Result};
use super::shape::Checked;
use super::{PROJECT_ID, REGION};

pub(super) const METRO_ZONE: &str = "eu01-m";
pub(super) const ZONES: [&str; 4] = ["eu01-1", "eu01-2", "eu01-3", METRO_ZONE];
pub(super) const DEFAULT_DISK_CLASS: &str = "storage_premium_perf1";

/// The public Ubuntu 24.04 for x86.
pub const UBUNTU_IMAGE: &str = "1a9e0000-0000-4000-8000-000000000004";

pub(super) static MACHINE_TYPES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let (intel, arm) = ("intel-icelake-generic", "arm-ampere-altra");
    let types = [
        ("t2i.1", 1, 1, intel),
        ("c2i.1", 1, 2, intel),
        ("c2i.2", 2, 4, intel),
        ("c2i.4", 4, 8, intel),
        ("g2i.1", 1, 4, intel),
        ("g2i.2", 2, 8, intel),
        ("g2i.4", 4, 16, intel),
        ("g2i.8", 8, 32, intel),
        ("m2i.2", 2, 16, intel),
        ("g1r.2d", 2, 8, arm),
    ];
    let describe = |(name, vcpus, gib, cpu): (&str, u64, u64, &str)| json!({"name": name, "vcpus": vcpus, "ram": gib * 1024, "disk": 20, "extraSpecs": {"cpu": cpu}});
    types.map(describe).into()
});

/// Look-alikes come before the image that a client wants.
pub(super) static IMAGES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let image = |number: u8, name: &str, distro: &str, version: &str, architecture: &str| {
        json!({
            "id": format!("1a9e0000-0000-4000-8000-{number:012}"),
            "name": name,
            "status": "AVAILABLE",
            "scope": "public",
            "diskFormat": "qcow2",
            "minDiskSize": 5,
            "minRam": 512,
            "labels": {},
            "createdAt": "2026-06-01T00:00:00Z",
            "config": {
                "operatingSystem": "linux",
                "operatingSystemDistro": distro,
                "operatingSystemVersion": version,
                "architecture": architecture,
            },
        })
    };
    vec![
        image(1, "Ubuntu 24.04", "ubuntu", "24.04", "x86").with(&json!({"status": "DEACTIVATED"})),
        image(2, "Ubuntu 24.04 ARM64", "ubuntu", "24.04", "arm64"),
        image(3, "shop-golden", "ubuntu", "24.04", "x86").with(&json!({"scope": "local", "owner": PROJECT_ID})),
        image(4, "Ubuntu 24.04", "ubuntu", "24.04", "x86"),
        image(5, "Ubuntu 22.04", "ubuntu", "22.04", "x86"),
        image(6, "Debian 12", "debian", "12", "x86"),
        image(7, "Windows Server 2022", "", "", "x86").with(&json!({
            "minDiskSize": 64,
            "config": {"operatingSystem": "windows", "operatingSystemDistro": null, "operatingSystemVersion": null},
        })),
    ]
});

pub(super) static DISK_CLASSES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let class = |(level, iops, throughput): (u8, u32, u32)| json!({"name": format!("storage_premium_perf{level}"), "iops": iops, "throughput": throughput});
    [(0, 120, 25), (1, 500, 50), (2, 1000, 100), (4, 2000, 150), (6, 5000, 200)].map(class).into()
});

pub(super) fn balancer_plans() -> Value {
    let plans = PLANS.iter().map(|id| json!({"planId": id, "name": id.to_uppercase(), "region": REGION}));
    json!({"validPlans": plans.collect::<Value>()})
}

fn entry(entries: &'static [Value], field: &str, wanted: &str, what: &str) -> Result<&'static Value> {
    entries.iter().find(|entry| entry[field] == wanted).ok_or_else(|| ApiError::not_found(what))
}

pub(super) fn machine_type(name: &str) -> Result<&'static Value> {
    entry(&MACHINE_TYPES, "name", name, "machine type")
}

pub(super) fn image(id: &str) -> Result<&'static Value> {
    entry(&IMAGES, "id", id, "image")
}

pub(super) fn disk_class(name: &str) -> Result<&'static Value> {
    entry(&DISK_CLASSES, "name", name, "volume performance class")
}

pub(super) fn is_arm(machine_type: &Value) -> bool {
    machine_type["extraSpecs"]["cpu"].text().starts_with("arm")
}

/// Of the filter language, only comparisons of numbers joined by `&&`.
pub(super) fn machine_types(filter: Option<&str>) -> Result<Vec<Value>> {
    let mut types = MACHINE_TYPES.clone();
    for term in filter.into_iter().flat_map(|filter| filter.split("&&")) {
        let malformed = || ApiError::new(400, format!("request invalid: cannot filter by {term}"));
        let [field @ ("vcpus" | "ram" | "disk"), sign, bound] =
            term.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return Err(malformed());
        };
        let compare: fn(&u64, &u64) -> bool = match sign {
            "==" => u64::eq,
            ">=" => u64::ge,
            "<=" => u64::le,
            ">" => u64::gt,
            "<" => u64::lt,
            _ => return Err(malformed()),
        };
        let bound = bound.parse().map_err(|_| malformed())?;
        types.retain(|it| compare(&it[field].number(), &bound));
    }
    Ok(types)
}
