//! Which extended resources are GPUs, and how many cards stand behind them.

use std::collections::BTreeMap;

use crate::object::ResourceList;

/// Vendors also advertise memory, tiles and monitoring handles, which are the same cards again.
pub fn is_gpu(resource: &str) -> bool {
    matches!(resource, "amd.com/gpu" | "gpu.intel.com/i915" | "gpu.intel.com/xe") || is_nvidia(resource)
}

fn is_nvidia(resource: &str) -> bool {
    resource == "nvidia.com/gpu" || is_nvidia_share(resource)
}

fn is_nvidia_share(resource: &str) -> bool {
    resource == "nvidia.com/gpu.shared" || resource.starts_with("nvidia.com/mig-")
}

fn count(resources: &ResourceList, counts: fn(&str) -> bool) -> i64 {
    let amounts = resources.iter().filter(|(name, _)| counts(name)).map(|(_, amount)| amount.whole());
    amounts.fold(0, i64::saturating_add)
}

/// The GPU devices that pods can ask for: cards, or shares of cards.
pub fn devices(resources: &ResourceList) -> i64 {
    count(resources, is_gpu)
}

/// How a node's devices relate to its cards.
#[derive(Clone, Copy, PartialEq)]
pub struct Sharing {
    cards: i64,
    devices: i64,
}

impl Sharing {
    /// Time-slicing and MIG advertise one card as several devices; only NVIDIA's labels tell how many.
    pub fn of(capacity: &ResourceList, labels: &BTreeMap<String, String>) -> Self {
        let label = |key: &str| labels.get(key)?.parse::<i64>().ok().filter(|number| *number > 0);
        let (devices, nvidia) = (devices(capacity), count(capacity, is_nvidia));
        let replicas = label("nvidia.com/gpu.replicas").unwrap_or(1);
        let nvidia_cards = if replicas > 1 || count(capacity, is_nvidia_share) > 0 {
            label("nvidia.com/gpu.count").unwrap_or((nvidia / replicas).max(1)).min(nvidia)
        } else {
            nvidia
        };
        Self { cards: devices.saturating_sub(nvidia).saturating_add(nvidia_cards), devices }
    }

    /// The cards that so many devices amount to, rounded up.
    pub fn cards(self, devices: i64) -> i64 {
        match (u64::try_from(devices), u64::try_from(self.cards), u64::try_from(self.devices)) {
            (Ok(part), Ok(cards), Ok(all @ 1..)) => {
                let exact = u128::from(part) * u128::from(cards);
                i64::try_from(exact.div_ceil(all.into())).unwrap_or(i64::MAX)
            }
            _ => devices,
        }
    }
}
