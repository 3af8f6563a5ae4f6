//! What a cluster's order must obey beyond its shape, and what the service fills in.

use std::collections::BTreeSet;

use ipnet::IpNet;
use serde_json::{Value, json};

use super::catalogue::{IMAGES, MACHINE_TYPES, VERSIONS, VOLUME_TYPES, ZONES};
use super::error::{Refusal, Result, ensure};
use super::shape;
use crate::kit::{items, text};

pub(super) fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

pub(super) fn check_name(name: &str, at: &str, most: usize) -> Result<()> {
    let fits = is_word(name, "-", most) && !name.contains(|letter: char| letter.is_ascii_uppercase());
    ensure(fits, at, &format!("must be 1 to {most} lowercase letters, digits and inner hyphens"))
}

fn is_word(word: &str, inner: &str, most: usize) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric();
    word.len() <= most
        && word.starts_with(is_plain)
        && word.ends_with(is_plain)
        && word.chars().all(|letter| is_plain(letter) || inner.contains(letter))
}

/// The cluster's new settings. Nothing of `before` carries over.
pub(super) fn accept(order: &Value, before: Option<&Value>) -> Result<Value> {
    shape::CLUSTER.check(order, "cluster")?;
    let version = offered_version(&order["kubernetes"]["version"], "kubernetes.version")?;
    if let Some(before) = before {
        check_upgrade(offered_version(&before["kubernetes"]["version"], "")?, version, "kubernetes.version")?;
    }
    check_labels(&order["labels"], "labels")?;
    for range in items(&order["extensions"]["acl"]["allowedCidrs"]) {
        ensure(text(range).parse::<IpNet>().is_ok(), "extensions.acl.allowedCidrs", "must hold CIDR ranges")?;
    }
    let pools = items(&order["nodepools"]);
    for (index, pool) in pools.iter().enumerate() {
        let at = format!("nodepools[{index}]");
        check_pool(pool, &at)?;
        let at = format!("{at}.kubernetes.version");
        let own = offered_version(kubelet_version(order, pool), &at)?;
        ensure(
            own <= version && own[1] + 1 >= version[1],
            &at,
            "must be the cluster's, or at most one minor below",
        )?;
        let Some(before) = before else { continue };
        if let Some(old) = items(&before["nodepools"]).iter().find(|old| old["name"] == pool["name"]) {
            check_upgrade(offered_version(kubelet_version(before, old), "")?, own, &at)?;
        }
    }
    let names: BTreeSet<_> = pools.iter().map(|pool| text(&pool["name"])).collect();
    ensure(names.len() == pools.len(), "nodepools", "names must be unique")?;
    let has_system_pool = pools.iter().any(|pool| pool["allowSystemComponents"] == true);
    ensure(has_system_pool, "nodepools", "at least one must have allowSystemComponents")?;
    ensure(least_nodes(order) <= 1000, "nodepools", "the sum of all minima must not exceed 1000")?;
    Ok(with_defaults(order.clone()))
}

pub(super) fn least_nodes(settings: &Value) -> u64 {
    items(&settings["nodepools"]).iter().map(|pool| number(&pool["minimum"])).sum()
}

pub(super) fn kubelet_version<'a>(settings: &'a Value, pool: &'a Value) -> &'a Value {
    pool["kubernetes"].get("version").unwrap_or(&settings["kubernetes"]["version"])
}

fn offered_version(version: &Value, at: &str) -> Result<[u32; 3]> {
    let offered = VERSIONS.iter().find(|(offered, _)| version == offered);
    let parts = offered.map(|(version, _)| version.split('.').flat_map(str::parse).collect::<Vec<u32>>());
    (parts.and_then(|parts| parts.try_into().ok()))
        .ok_or_else(|| Refusal::invalid(format!("{at}: {version} is not in the provider options")))
}

fn check_upgrade(from: [u32; 3], to: [u32; 3], at: &str) -> Result<()> {
    ensure(to >= from, at, "a downgrade is not supported")?;
    ensure(to[1] <= from[1] + 1, at, "an upgrade cannot skip a minor version")
}

fn check_pool(pool: &Value, at: &str) -> Result<()> {
    let field = |name: &str| format!("{at}.{name}");
    let offered = |is_offered, name: &str| ensure(is_offered, &field(name), "is not in the provider options");
    check_name(text(&pool["name"]), &field("name"), 15)?;
    let zones: BTreeSet<_> = items(&pool["availabilityZones"]).iter().map(text).collect();
    offered(zones.iter().all(|zone| ZONES.contains(zone)), "availabilityZones")?;
    ensure(
        zones.len() == items(&pool["availabilityZones"]).len(),
        &field("availabilityZones"),
        "repeats a zone",
    )?;
    offered(MACHINE_TYPES.iter().any(|(name, ..)| pool["machine"]["type"] == *name), "machine.type")?;
    let image = &pool["machine"]["image"];
    let versions = IMAGES.iter().filter(|(name, _)| image["name"] == *name).flat_map(|(_, all)| all.iter());
    offered(
        versions.map(|(version, _)| *version).any(|version| image["version"] == version),
        "machine.image",
    )?;
    offered(pool["volume"].get("type").is_none_or(|kind| VOLUME_TYPES.contains(&text(kind))), "volume.type")?;
    ensure(number(&pool["minimum"]) <= number(&pool["maximum"]), &field("minimum"), "exceeds the maximum")?;
    let steps = ["maxSurge", "maxUnavailable"].map(|name| (name, number(&pool[name])));
    ensure(steps.iter().any(|(_, step)| *step > 0), at, "maxSurge or maxUnavailable must be above 0")?;
    for (name, step) in steps {
        ensure(
            step == 0 || step >= zones.len() as u64,
            &field(name),
            "must be 0, or at least the number of zones",
        )?;
    }
    check_labels(&pool["labels"], &field("labels"))
}

fn check_labels(labels: &Value, at: &str) -> Result<()> {
    for (key, value) in labels.as_object().into_iter().flatten() {
        let key_fits = match key.split_once('/') {
            Some((domain, name)) => is_word(domain, "-.", 250) && is_word(name, "-_.", 63),
            None => is_word(key, "-_.", 63),
        };
        ensure(key_fits, at, &format!("invalid key \"{key}\""))?;
        ensure(value == "" || is_word(text(value), "-_.", 63), at, &format!("invalid value of \"{key}\""))?;
    }
    Ok(())
}

fn with_defaults(mut settings: Value) -> Value {
    let fill = |slot: &mut Value, default: Value| {
        if slot.is_null() {
            *slot = default;
        }
    };
    if let Some(fields) = settings.as_object_mut() {
        fields.remove("status");
    }
    let maintenance = &mut settings["maintenance"];
    fill(&mut maintenance["autoUpdate"], json!({"kubernetesVersion": true, "machineImageVersion": true}));
    fill(
        &mut maintenance["timeWindow"],
        json!({"start": "2000-01-01T01:00:00Z", "end": "2000-01-01T02:00:00Z"}),
    );
    for pool in settings["nodepools"].as_array_mut().into_iter().flatten() {
        fill(&mut pool["cri"], json!({"name": "containerd"}));
        fill(&mut pool["volume"]["type"], json!("storage_premium_perf1"));
        fill(&mut pool["allowSystemComponents"], json!(false));
        fill(&mut pool["maxSurge"], json!(0));
        fill(&mut pool["maxUnavailable"], json!(0));
    }
    settings
}
