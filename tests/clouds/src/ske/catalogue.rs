//! The provider options. They are invented, and in no order, as the API promises none.

use serde_json::{Value, json};

pub(super) const ZONES: [&str; 4] = ["eu01-1", "eu01-2", "eu01-3", "eu01-m"];
pub(super) const VOLUME_TYPES: [&str; 4] =
    ["storage_premium_perf0", "storage_premium_perf1", "storage_premium_perf2", "storage_premium_perf4"];

pub(super) const VERSIONS: [(&str, &str); 6] = [
    ("1.33.6", "supported"),
    ("1.35.0", "preview"),
    ("1.34.2", "supported"),
    ("1.32.9", "deprecated"),
    ("1.34.1", "supported"),
    ("1.33.5", "supported"),
];

pub(super) const IMAGES: [(&str, &[(&str, &str)]); 2] = [
    ("ubuntu", &[("2204.20250728.0", "supported")]),
    ("flatcar", &[("4152.2.3", "deprecated"), ("4230.2.4", "supported"), ("4459.2.0", "preview")]),
];

/// Name, cores, memory in GB, and GPUs.
pub(super) const MACHINE_TYPES: [(&str, u32, u32, u32); 8] = [
    ("g2i.4", 4, 16, 0),
    ("g2i.1", 1, 4, 0),
    ("g2i.2", 2, 8, 0),
    ("g2i.8", 8, 32, 0),
    ("c2i.2", 2, 4, 0),
    ("c2i.4", 4, 8, 0),
    ("m2i.2", 2, 16, 0),
    ("n2.14d.g1", 14, 56, 1),
];

pub(super) fn provider_options(only_supported: bool) -> Value {
    let versions = |all: &[(&str, &str)]| -> Vec<Value> {
        let listed = all.iter().filter(|(_, state)| !only_supported || *state == "supported");
        listed.map(|(version, state)| versioned(version, state)).collect()
    };
    let images = IMAGES.map(|(name, all)| {
        let mut versions = versions(all);
        versions.iter_mut().for_each(|version| version["cri"] = json!([{"name": "containerd"}]));
        json!({"name": name, "versions": versions})
    });
    let types = MACHINE_TYPES.map(|(name, cpu, memory, gpu)| {
        json!({"name": name, "cpu": cpu, "memory": memory, "gpu": gpu, "architecture": "amd64"})
    });
    json!({
        "kubernetesVersions": versions(&VERSIONS),
        "machineImages": images,
        "machineTypes": types,
        "volumeTypes": VOLUME_TYPES.map(|name| json!({"name": name})),
        "availabilityZones": ZONES.map(|name| json!({"name": name})),
    })
}

fn versioned(version: &str, state: &str) -> Value {
    let mut entry = json!({"version": version, "state": state});
    if state == "deprecated" {
        entry["expirationDate"] = json!("2099-01-01T00:00:00Z");
    }
    entry
}
