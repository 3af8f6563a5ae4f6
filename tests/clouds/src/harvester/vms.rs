//! A VirtualMachine from its creation to its end.

use std::collections::BTreeSet;
use std::io::Result;
use std::net::Ipv4Addr;
use std::time::Duration;

use serde_json::{Value, json};

use super::Trouble;
use super::kind::{Kind, condition, has_finalizer, is_deleting, name, uid};
use super::space::Pass;
use super::webhooks::vm_defaults;
use crate::kit::{items, text};

pub(super) const DISKS_FINALIZER: &str = "wrangler.cattle.io/VMController.CleanupPVCAndSnapshot";
pub(super) const INSTANCE_FINALIZER: &str = "kubevirt.io/virtualMachineControllerFinalize";
const QUOTA: &str = "harvesterhci.io/insufficient-resource-quota";

/// What the controller remembers of a VM.
#[derive(Default)]
pub(super) struct Guest {
    pub id: u64,
    pub name: String,
    pub trouble: Option<Trouble>,
    /// The annotation, and the claims in it.
    pub templates: (String, Vec<Value>),
    /// Claims that will never be made or bound.
    pub skipped: BTreeSet<String>,
    /// When it could start, or last could not.
    pub starts_at: Duration,
    pub was_held_up: bool,
    pub is_on: bool,
    /// Its address and user data, from its first boot on.
    pub boot: Option<(Ipv4Addr, String)>,
    pub more_addresses: Vec<Ipv4Addr>,
}

impl Pass<'_> {
    pub fn run_vms(&mut self) -> Result<()> {
        let vms = self.all(Kind::Vm);
        self.space.guests.retain(|known, _| vms.iter().any(|vm| uid(vm) == known));
        for vm in &vms {
            let mut guest = match self.space.guests.remove(uid(vm)) {
                Some(guest) => guest,
                None => self.meet(vm)?,
            };
            let outcome =
                if is_deleting(vm) { self.finalize(vm, &mut guest) } else { self.run_vm(vm, &mut guest) };
            self.space.guests.insert(uid(vm).to_owned(), guest);
            outcome?;
        }
        Ok(())
    }

    fn meet(&mut self, vm: &Value) -> Result<Guest> {
        self.check_vm(vm)?;
        let starts_at = self.now + self.delays_for(vm).provision;
        let mut guest = Guest { id: self.new_id(), name: name(vm).to_owned(), starts_at, ..Guest::default() };
        if !self.space.seeded.contains(uid(vm)) {
            self.space.vms_seen += 1;
            guest.trouble = self.space.troubles.remove(&self.space.vms_seen);
        }
        Ok(guest)
    }

    fn run_vm(&mut self, vm: &Value, guest: &mut Guest) -> Result<()> {
        if !has_finalizer(vm, DISKS_FINALIZER) {
            return self.ensure(Kind::Vm, vm, vm_defaults(vm, guest.id));
        }
        self.create_claims(vm, guest)?;
        let should_run = matches!(text(&vm["spec"]["runStrategy"]), "Always" | "RerunOnFailure" | "Once")
            || vm["spec"]["running"] == true;
        if should_run && guest.trouble == Some(Trouble::OverQuota) {
            let reason = "insufficient resources: the namespace's quota for limits.memory is exceeded";
            let spec = json!({"runStrategy": "Halted", "running": null});
            return self.ensure(
                Kind::Vm,
                vm,
                json!({"metadata": {"annotations": {QUOTA: reason}}, "spec": spec}),
            );
        }
        if should_run && !vm["metadata"]["annotations"][QUOTA].is_null() {
            return self.ensure(Kind::Vm, vm, json!({"metadata": {"annotations": {QUOTA: null}}}));
        }
        let shown = self.drive(vm, guest, should_run)?;
        self.show(vm, shown)
    }

    /// Returns the `printableStatus`.
    fn drive(&mut self, vm: &Value, guest: &mut Guest, should_run: bool) -> Result<&'static str> {
        guest.is_on = false;
        let obstacle = match self.find(Kind::Instance, name(vm)) {
            Some(instance) if should_run && !is_deleting(&instance) => {
                return self.run_instance(vm, &instance, guest);
            }
            Some(instance) => self.delete(Kind::Instance, &instance).map(|()| Some("Stopping"))?,
            None if !should_run => Some("Stopped"),
            None => self.wait_for_claims(vm, guest)?,
        };
        let is_crashing = guest.trouble == Some(Trouble::CrashLoop);
        if obstacle.is_none() && self.now < guest.starts_at {
            return Ok("Provisioning");
        }
        if let Some(shown) = obstacle.or(is_crashing.then_some("CrashLoopBackOff")) {
            guest.was_held_up = true;
            return Ok(shown);
        }
        self.create_instance(vm).map(|()| "Starting")
    }

    fn show(&mut self, vm: &Value, shown: &str) -> Result<()> {
        let instance = self.find(Kind::Instance, name(vm));
        let is_ready = shown == "Running";
        let mirrored = instance.iter().flat_map(|it| items(&it["status"]["conditions"]));
        let mut conditions = vec![condition("Ready", is_ready)];
        conditions.extend(mirrored.filter(|it| it["type"] != "Ready").cloned());
        // Go leaves out what is false.
        let status = json!({
            "printableStatus": shown,
            "created": instance.is_some().then_some(true),
            "ready": is_ready.then_some(true),
            "conditions": conditions,
        });
        self.ensure_status(Kind::Vm, vm, status)
    }

    /// One write to the VM for each round, as each needs its latest version.
    fn finalize(&mut self, vm: &Value, guest: &mut Guest) -> Result<()> {
        guest.is_on = false;
        if has_finalizer(vm, DISKS_FINALIZER) {
            self.delete_removed_claims(vm)?;
            return self.drop_finalizer(Kind::Vm, vm, DISKS_FINALIZER);
        }
        match self.find(Kind::Instance, name(vm)) {
            Some(instance) if is_deleting(&instance) => self.show(vm, "Terminating"),
            Some(instance) => self.delete(Kind::Instance, &instance),
            None => self.drop_finalizer(Kind::Vm, vm, INSTANCE_FINALIZER),
        }
    }
}
