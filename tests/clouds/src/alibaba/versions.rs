//! The Kubernetes versions on offer, with their runtimes and images.

use serde_json::{Value, json};

use super::catalogue::known_region;
use super::cloud::Cloud;
use super::error::{ApiError, Result, valid};
use super::input::Call;

/// Oldest first. The first is supported, but no longer for new clusters.
pub const VERSIONS: [&str; 3] = ["1.32.7-aliyun.1", "1.33.3-aliyun.1", "1.34.1-aliyun.1"];
pub(super) const DEFAULT_IMAGE: &str = "AliyunLinux3ContainerOptimized";
pub(super) const ARM_IMAGE: &str = "AliyunLinux3Arm64";
pub(super) const IMAGES: [&str; 4] = [ARM_IMAGE, "AliyunLinux3", DEFAULT_IMAGE, "ContainerOS"];

pub(super) fn known_version(name: &str, version: &str) -> Result<&'static str> {
    let unknown = || ApiError::invalid(name, &format!("{version} is not a version on offer"));
    VERSIONS.into_iter().find(|it| *it == version).ok_or_else(unknown)
}

pub(super) fn is_creatable(version: &str) -> bool {
    version != VERSIONS[0]
}

/// An upgrade goes one minor version at a time.
pub(super) fn next_version(version: &str) -> Option<&'static str> {
    VERSIONS.into_iter().skip_while(|it| *it != version).nth(1)
}

pub(super) fn containerd_for(version: &str) -> &'static str {
    if is_creatable(version) { "2.1.4" } else { "1.6.38" }
}

fn render(version: &str, with_upgrades: bool) -> Value {
    let images = IMAGES.map(|image| {
        let architecture = if image == ARM_IMAGE { "arm64" } else { "x86_64" };
        let id = format!("{}_20G_alibase.vhd", image.to_lowercase());
        json!({"image_id": id, "image_type": image, "os_type": "Linux", "architecture": architecture})
    });
    let mut entry = json!({
        "version": version,
        "creatable": is_creatable(version),
        "runtimes": [
            {"name": "Sandboxed-Container.runv", "version": "2.2.0"},
            {"name": "containerd", "version": containerd_for(version)},
        ],
        "images": images,
    });
    if with_upgrades {
        entry["upgradable_versions"] = next_version(version).into_iter().collect();
    }
    entry
}

impl Cloud {
    pub(super) fn describe_versions(&mut self, call: &Call) -> Result<Value> {
        known_region(call.required("Region")?)?;
        valid(call.required("ClusterType")? == "ManagedKubernetes", "ClusterType", "it is not simulated")?;
        let mode = call.get("Mode").unwrap_or("creatable");
        valid(["creatable", "supported"].contains(&mode), "Mode", "it must be creatable or supported")?;
        let named = call.get("KubernetesVersion");
        let with_upgrades = named.is_some() && call.flag("QueryUpgradableVersion")?;
        let is_shown =
            |it: &&str| named.map_or(mode == "supported" || is_creatable(it), |named| named == *it);
        Ok(VERSIONS.into_iter().rev().filter(is_shown).map(|it| render(it, with_upgrades)).collect())
    }
}
