//! What Harvester's webhooks would do. These run after the write, so a refusal is a reported problem.

use std::io::Result;

use serde_json::{Value, json};

use super::claims::templates;
use super::kind::{Kind, finalizers_with, name, quantity};
use super::seed::networks;
use super::space::Pass;
use super::vms::{DISKS_FINALIZER, INSTANCE_FINALIZER};
use crate::kit::{items, text};

const MOST_INLINE_BYTES: usize = 2048;
const RESERVED_MIB: u64 = 100;

pub(super) fn memory_mib(vm: &Value) -> Option<u64> {
    Some(quantity(&vm["spec"]["template"]["spec"]["domain"]["resources"]["limits"]["memory"])? >> 20)
}

/// A merge patch with the defaults, at the stock overcommit of 1000% for CPU and 150% for memory.
pub(super) fn vm_defaults(vm: &Value, id: u64) -> Value {
    let sent = &vm["spec"]["template"]["spec"];
    let mut interfaces = items(&sent["domain"]["devices"]["interfaces"]).to_vec();
    for (position, interface) in
        interfaces.iter_mut().enumerate().filter(|(_, it)| it["macAddress"].is_null())
    {
        let [.., high, middle, low] = id.to_be_bytes();
        interface["macAddress"] = format!("52:54:{position:02x}:{high:02x}:{middle:02x}:{low:02x}").into();
    }
    let on_network = json!({"key": "network.harvesterhci.io/mgmt", "operator": "In", "values": ["true"]});
    let mut spec = json!({
        "terminationGracePeriodSeconds": sent["terminationGracePeriodSeconds"].as_u64().unwrap_or(120),
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
            "nodeSelectorTerms": [{"matchExpressions": [on_network]}],
        }}},
        "domain": {"devices": {"interfaces": interfaces}},
    });
    if let Some(cores) = quantity(&sent["domain"]["resources"]["limits"]["cpu"]) {
        spec["domain"]["resources"]["requests"]["cpu"] = format!("{}m", cores.saturating_mul(100)).into();
    }
    if let Some(mib) = memory_mib(vm) {
        spec["domain"]["resources"]["requests"]["memory"] = format!("{}Mi", mib * 2 / 3).into();
        spec["domain"]["memory"]["guest"] = format!("{}Mi", mib.saturating_sub(RESERVED_MIB)).into();
    }
    let finalizers = finalizers_with(vm, &[INSTANCE_FINALIZER, DISKS_FINALIZER]);
    json!({"metadata": {"finalizers": finalizers}, "spec": {"template": {"spec": spec}}})
}

impl Pass<'_> {
    pub fn check_vm(&mut self, vm: &Value) -> Result<()> {
        let spec = &vm["spec"]["template"]["spec"];
        let mut problems: Vec<String> = templates(vm).err().into_iter().collect();
        if name(vm).len() > 63 {
            problems.push("the name has more than 63 characters".into());
        }
        if memory_mib(vm).is_none() {
            problems.push("it has no memory limit".into());
        }
        for volume in items(&spec["volumes"]) {
            for field in ["userData", "networkData"] {
                if text(&volume["cloudInitNoCloud"][field]).len() > MOST_INLINE_BYTES {
                    problems.push(format!("the inline {field} is over {MOST_INLINE_BYTES} bytes"));
                }
            }
        }
        for (devices, sources) in [("disks", "volumes"), ("interfaces", "networks")] {
            let [left, right] = [&spec["domain"]["devices"][devices], &spec[sources]].map(|list| {
                let mut names: Vec<_> = items(list).iter().map(|it| text(&it["name"])).collect();
                names.sort_unstable();
                names
            });
            if left != right {
                problems.push(format!("its {devices} {left:?} are not its {sources} {right:?}"));
            }
        }
        for network in items(&spec["networks"]).iter().filter_map(|it| it["multus"]["networkName"].as_str()) {
            let Some((namespace, name)) = split_reference(network) else {
                problems.push(format!("the networkName {network} has no namespace"));
                continue;
            };
            if self.core.get(&format!("{}/{name}", networks(namespace)))?.is_none() {
                problems.push(format!("there is no network {network}"));
            }
        }
        problems.iter().for_each(|problem| self.report(Kind::Vm, vm, problem));
        Ok(())
    }

    pub fn check_balancer(&mut self, balancer: &Value) {
        let (spec, name) = (&balancer["spec"], name(balancer));
        if spec["workloadType"] == "cluster" {
            return;
        }
        if name.len() > 63
            || name.contains('.')
            || !name.starts_with(|first: char| first.is_ascii_lowercase())
        {
            self.report(Kind::Balancer, balancer, "its name is not one that a Service may have");
        }
        let (listeners, probed) = (items(&spec["listeners"]), &spec["healthCheck"]["port"]);
        if listeners.is_empty() {
            self.report(Kind::Balancer, balancer, "it has no listener");
        }
        if !probed.is_null()
            && !listeners.iter().any(|it| it["backendPort"] == *probed && it["protocol"] != "UDP")
        {
            self.report(Kind::Balancer, balancer, "the health check's port is no TCP backendPort");
        }
    }
}

/// The parts of `namespace/name`.
pub(super) fn split_reference(reference: &str) -> Option<(&str, &str)> {
    reference.split_once('/').filter(|(namespace, name)| is_name(namespace) && is_name(name))
}

/// Whether it could name an object, and so is safe in a path.
pub(super) fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'))
}
