//! A machine as a cloud delivers it: only root, set up from user data, behind a firewall.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::process::Command;
use std::sync::Arc;

use serde_json::json;

use super::firewall::{self, AllowRule};
use super::network::Wiring;
use crate::machines::switch::Switch;
use crate::{Machine, MachineOptions};

#[derive(Clone, Debug, Default)]
pub struct CloudMachineOptions {
    pub machine: MachineOptions,
    pub user_data: String,
    /// Root's keys, besides those in the user data.
    pub authorized_keys: Vec<String>,
    /// The image's default for `disable_root`, under which root's keys only print a refusal.
    pub disables_root: bool,
    /// As for [`CloudMachine::set_firewall`], in force from the first packet.
    pub firewall: Option<Vec<AllowRule>>,
    /// Boots the stand-in for the ThreeFold Grid's k3s image with this environment, and no cloud-init.
    pub grid_env: Option<BTreeMap<String, String>>,
}

/// A [`Machine`] whose `address` is the public one, if it has one. Dropping it deletes its disk.
pub struct CloudMachine {
    machine: Machine,
    wiring: Wiring,
}

impl CloudMachine {
    pub(in crate::machines) fn create(
        switch: Arc<Switch>,
        wiring: Wiring,
        options: &CloudMachineOptions,
    ) -> Self {
        let mut cards = wiring.cards(&switch);
        let access = if let Some(env) = &options.grid_env {
            // The Grid numbers the private card first.
            cards.iter_mut().rev().enumerate().for_each(|(index, card)| card.rename(&format!("eth{index}")));
            ("grid", json!(env))
        } else {
            let seed = json!({
                "user_data": options.user_data, "authorized_keys": options.authorized_keys,
                "disable_root": options.disables_root,
            });
            ("cloud", seed)
        };
        let machine = Self { machine: Machine::assemble(switch, &options.machine, cards, access), wiring };
        machine.set_firewall(options.firewall.as_deref());
        machine.power_on();
        machine
    }

    pub fn wiring(&self) -> &Wiring {
        &self.wiring
    }

    /// The parts of the user data that the cloud-init stand-in does not know, and so left out.
    pub fn refusals(&self) -> Vec<String> {
        self.stdout("cat /run/cloud-init/refusals").lines().map(String::from).collect()
    }

    /// Whether the service of the package qemu-guest-agent runs. It starts no program and waits for nothing.
    pub fn has_guest_agent(&self) -> bool {
        let mark = |pid| format!("/proc/{pid}/root/run/testbed/guest-agent");
        self.first_process().is_some_and(|pid| fs::metadata(mark(pid)).is_ok())
    }

    /// Lets only these new connections in at the public address, or all if `None`.
    pub fn set_firewall(&self, allowed: Option<&[AllowRule]>) {
        let file = self.folder.join("firewall.nft");
        fs::write(&file, firewall::script(allowed)).expect("write the firewall's rules");
        // While this is held, nobody reaps the process, so its id cannot come to mean another namespace.
        let mut power = self.power();
        if let Some(daemon) = power.as_mut()
            && daemon.is_running()
        {
            let mut load = Command::new("nsenter");
            let loaded =
                load.args(["--target", &daemon.id().to_string(), "--net", "nft", "-f"]).arg(&file).output();
            let loaded = loaded.expect("run nsenter");
            // A machine that went off meanwhile reads the file when it boots.
            assert!(
                loaded.status.success() || !daemon.is_running(),
                "nft refused the rules: {}",
                String::from_utf8_lossy(&loaded.stderr)
            );
        }
    }

    /// Presses the power button: the services stop in good order, and then [`Machine::is_on`] turns false.
    pub fn shut_down(&self) {
        if self.is_on() {
            self.run("systemctl poweroff");
        }
    }
}

impl Deref for CloudMachine {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.machine
    }
}

impl Drop for CloudMachine {
    fn drop(&mut self) {
        self.power_off();
        // The disk is in memory, which a long-lived network would otherwise never get back.
        let _ = self.switch.enter().args(["umount", "--lazy"]).arg(self.folder.join("disk")).output();
        let _ = fs::remove_dir_all(&self.folder);
    }
}
