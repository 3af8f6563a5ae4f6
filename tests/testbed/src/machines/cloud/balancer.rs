//! A cloud's load balancer. No firewall is in front of it.

use std::collections::BTreeMap;
use std::fs;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;

use super::appliance::Appliance;
use super::network::Wiring;
use crate::Daemon;
use crate::machines::switch::{Switch, start_ready};

/// Forwards TCP, in turn, to the targets that accept.
pub struct CloudBalancer {
    services: BTreeMap<(u16, u16), Daemon>,
    appliance: Appliance,
    targets: PathBuf,
    _wiring: Wiring,
}

impl CloudBalancer {
    pub(in crate::machines) fn start(switch: Arc<Switch>, wiring: Wiring) -> Self {
        let targets = switch.folder.write(&switch.new_name("targets"), "");
        let appliance = Appliance::start(switch.clone(), wiring.cards(&switch), "balancer");
        Self { services: BTreeMap::new(), appliance, targets, _wiring: wiring }
    }

    /// Each is a port to listen on and the targets' port. A service that stays keeps its connections.
    pub fn set_services(&mut self, services: &[(u16, u16)]) {
        self.services.retain(|service, _| services.contains(service));
        for &(listen, destination) in services {
            self.services.entry((listen, destination)).or_insert_with(|| {
                let mut command = self.appliance.enter();
                command
                    .arg(self.appliance.switch.python())
                    .args(["lan.balancer", "0.0.0.0"])
                    .arg(&self.targets);
                command.args([listen.to_string(), destination.to_string()]);
                start_ready(&command, &self.targets.with_extension(format!("{listen}.log")))
            });
        }
    }

    /// Applies to new connections.
    pub fn set_targets(&self, targets: &[Ipv4Addr]) {
        let draft = self.targets.with_extension("draft");
        let list: String = targets.iter().map(|address| format!("{address}\n")).collect();
        fs::write(&draft, list)
            .and_then(|()| fs::rename(&draft, &self.targets))
            .expect("replace the targets");
    }
}
