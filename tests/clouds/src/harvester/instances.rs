//! A VirtualMachineInstance: its boot, its addresses and its end.

use std::io::Result;
use std::net::Ipv4Addr;

use serde_json::{Value, json};

use super::Trouble;
use super::kind::{Kind, condition, decoded, is_deleting, name, uid};
use super::space::Pass;
use super::vms::{Guest, INSTANCE_FINALIZER};
use crate::kit::{items, text};

/// `find_secret` gives `None` while the VM's Secret is missing, and then so does this.
pub(super) fn user_data(vm: &Value, find_secret: impl FnOnce(&str) -> Option<Value>) -> Option<String> {
    let mut sources =
        items(&vm["spec"]["template"]["spec"]["volumes"]).iter().map(|it| &it["cloudInitNoCloud"]);
    let Some(source) = sources.find(|source| !source.is_null()) else { return Some(String::new()) };
    let Some(secret) = source["secretRef"]["name"].as_str() else {
        return decoded(&source["userDataBase64"]).or_else(|| Some(text(&source["userData"]).to_owned()));
    };
    let data = &find_secret(secret)?["data"];
    decoded(&data["userdata"]).or_else(|| decoded(&data["userData"]))
}

/// The first IPv4 address of the first named interface that is not link-local.
pub(super) fn first_address(instance: &Value) -> Option<Ipv4Addr> {
    let named = items(&instance["status"]["interfaces"]).iter().find(|it| !it["name"].is_null())?;
    let addresses =
        items(&named["ipAddresses"]).iter().filter_map(|it| text(it).split('/').next()?.parse().ok());
    addresses.into_iter().find(|address: &Ipv4Addr| !address.is_link_local())
}

impl Pass<'_> {
    pub fn create_instance(&mut self, vm: &Value) -> Result<()> {
        let template = &vm["spec"]["template"];
        let mut owner = Kind::Vm.reference(vm);
        owner["controller"] = true.into();
        let metadata = json!({
            "name": name(vm),
            "labels": template["metadata"]["labels"],
            "annotations": template["metadata"]["annotations"],
            "ownerReferences": [owner],
            "finalizers": [INSTANCE_FINALIZER],
        });
        self.create(Kind::Instance, json!({"metadata": metadata, "spec": template["spec"]}))
    }

    /// Returns the VM's `printableStatus`.
    pub fn run_instance(&mut self, vm: &Value, instance: &Value, guest: &mut Guest) -> Result<&'static str> {
        let (shown, status) = self.boot(vm, guest);
        // Hotplugged volumes come and go while it runs.
        let template = &vm["spec"]["template"]["spec"];
        let devices = json!({"disks": template["domain"]["devices"]["disks"]});
        let spec = json!({"volumes": template["volumes"], "domain": {"devices": devices}});
        self.ensure(Kind::Instance, instance, json!({"spec": spec, "status": status}))?;
        Ok(shown)
    }

    fn boot(&mut self, vm: &Value, guest: &mut Guest) -> (&'static str, Value) {
        let not_ready = condition("Ready", false);
        if guest.trouble == Some(Trouble::Unschedulable) {
            guest.was_held_up = true;
            let unscheduled = json!({
                "type": "PodScheduled", "status": "False", "reason": "Unschedulable",
                "message": "0/3 nodes are available: 3 Insufficient memory.",
            });
            return (
                "ErrorUnschedulable",
                json!({"phase": "Scheduling", "conditions": [not_ready, unscheduled]}),
            );
        }
        let starting = ("Starting", json!({"phase": "Scheduling", "conditions": [not_ready]}));
        if guest.boot.is_none() {
            let user_data = user_data(vm, |name| self.find(Kind::Secret, name).as_deref().cloned());
            guest.boot = user_data.map(|user_data| (self.lease_address(vm), user_data));
        }
        let Some((address, _)) = guest.boot else {
            guest.was_held_up = true;
            return starting;
        };
        if std::mem::take(&mut guest.was_held_up) {
            guest.starts_at = self.now;
        }
        guest.is_on = true;
        let (delays, metal) = (self.delays_for(vm), self.metal_for(vm));
        let runs_at = guest.starts_at + delays.start;
        if self.now < runs_at || metal.as_ref().is_some_and(|metal| !metal.is_up(guest.id)) {
            return starting;
        }
        let has_agent =
            self.now >= runs_at + delays.agent && metal.is_none_or(|metal| metal.has_guest_agent(guest.id));
        let mut conditions = vec![condition("Ready", true)];
        conditions.extend(has_agent.then(|| condition("AgentConnected", true)));
        let status = json!({
            "phase": "Running",
            "nodeName": format!("harvester-{}", guest.id % 3 + 1),
            "conditions": conditions,
            "interfaces": interfaces(vm, has_agent.then_some(address), &guest.more_addresses),
        });
        ("Running", status)
    }

    pub fn end_instances(&mut self) -> Result<()> {
        let instances = self.all(Kind::Instance);
        self.space.endings.retain(|known, _| instances.iter().any(|it| uid(it) == known));
        for instance in instances.iter().filter(|it| is_deleting(it)) {
            let end = self.now + self.space.delays.stop;
            if self.now >= *self.space.endings.entry(uid(instance).to_owned()).or_insert(end) {
                self.drop_finalizer(Kind::Instance, instance, INSTANCE_FINALIZER)?;
            }
        }
        Ok(())
    }
}

/// As awkward as a guest agent may report them: the pod network's bridge first, and link-local addresses.
fn interfaces(vm: &Value, address: Option<Ipv4Addr>, more: &[Ipv4Addr]) -> Vec<Value> {
    let cards = items(&vm["spec"]["template"]["spec"]["domain"]["devices"]["interfaces"]).iter();
    let mut all: Vec<_> = cards
        .map(|it| json!({"name": it["name"], "mac": it["macAddress"], "infoSource": "domain"}))
        .collect();
    let (Some(address), Some(first)) = (address, all.first_mut()) else { return all };
    let mut addresses = vec!["169.254.7.7".to_owned(), "fe80::5054:ff:fe00:1".into()];
    addresses.extend(more.iter().map(Ipv4Addr::to_string));
    addresses.push(format!("{address}/24"));
    first["ipAddress"] = addresses[0].clone().into();
    first["ipAddresses"] = addresses.into();
    first["interfaceName"] = "enp1s0".into();
    first["infoSource"] = "domain, guest-agent".into();
    let bridge = json!({
        "interfaceName": "cni0", "infoSource": "guest-agent",
        "ipAddress": "239.255.255.1", "ipAddresses": ["239.255.255.1"],
    });
    all.insert(0, bridge);
    all
}
