//! A stable address in front of API servers.

use std::fs;
use std::net::Ipv4Addr;
use std::sync::Arc;

use super::Machine;
use super::switch::{Switch, start_ready};
use crate::Daemon;
use crate::process::stdout_of;

/// Forwards TCP 6443, in turn, to the targets that accept. The host and all machines reach it.
pub struct Balancer {
    _daemon: Daemon,
    switch: Arc<Switch>,
    address: Ipv4Addr,
}

impl Balancer {
    pub(super) fn start(switch: Arc<Switch>, targets: &[&Machine]) -> Self {
        let address = switch.new_address();
        stdout_of(&mut switch.ip(&format!("address add {address}/24 dev switch")));
        let list = switch.folder.write(&format!("{address}.targets"), "");
        let mut command = switch.enter();
        command
            .arg(switch.python())
            .args(["lan.balancer", &address.to_string()])
            .arg(&list)
            .args(["6443"; 2]);
        let balancer = Self { _daemon: start_ready(&command, &list.with_extension("log")), switch, address };
        balancer.set_targets(targets);
        balancer
    }

    pub fn address(&self) -> Ipv4Addr {
        self.address
    }

    /// Applies to new connections.
    pub fn set_targets(&self, targets: &[&Machine]) {
        let list: String = targets.iter().map(|machine| format!("{}\n", machine.address())).collect();
        let draft = self.switch.folder.write(&format!("{}.draft", self.address), list);
        fs::rename(&draft, draft.with_extension("targets")).expect("replace the balancer's targets");
    }
}
