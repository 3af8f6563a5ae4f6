//! A private network of machines, with a download mirror.

use std::io::{self, Write};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, thread};

use super::switch::Switch;
use super::{Balancer, Machine, MachineOptions};
use crate::process::stdout_of;

/// Lasts until it and all its machines and balancers are dropped, or the test process ends.
pub struct Network {
    switch: Arc<Switch>,
    client_key: String,
    client_public_key: String,
}

impl Network {
    /// `None`, after naming the test as skipped, unless this is root on Linux. With `CI=true` that panics.
    pub fn start() -> Option<Self> {
        let probe = Command::new("unshare").args(["--mount", "--net", "true"]).output();
        let need = if !probe.is_ok_and(|output| output.status.success()) {
            Some("machines need root on Linux, with the right to make namespaces")
        } else if !["etcdctl", "kube-controller-manager"]
            .iter()
            .all(|name| crate::tools().join(name).exists())
        {
            Some(
                "machines need etcdctl and kube-controller-manager, which xtask gets only through micromamba",
            )
        } else {
            None
        };
        if let Some(need) = need {
            assert!(!env::var("CI").is_ok_and(|value| value == "true"), "CI skips no test, but {need}");
            // Written directly, as the test harness hides what a passing test prints.
            let _ =
                writeln!(io::stderr(), "skipped {}: {need}", thread::current().name().unwrap_or("a test"));
            return None;
        }
        let switch = Switch::start();
        let key = switch.folder.path().join("client");
        stdout_of(
            Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-C", "", "-f"]).arg(&key),
        );
        let client_public_key = switch.read(&key.with_extension("pub")).trim().to_owned();
        Some(Self { client_key: switch.read(&key), client_public_key, switch: Arc::new(switch) })
    }

    /// Boots a new machine, and returns once its sshd listens.
    pub fn add(&self, options: MachineOptions) -> Machine {
        Machine::create(self.switch.clone(), &options, &self.client_public_key)
    }

    /// An OpenSSH private key that every machine accepts for `root`, `ops` (sudo without a password),
    /// `guarded` (sudo with [`Machine::SUDO_PASSWORD`]) and `plain` (no sudo).
    pub fn client_key(&self) -> &str {
        &self.client_key
    }

    /// A known_hosts file with the present keys of these machines.
    pub fn known_hosts(&self, machines: &[&Machine]) -> String {
        machines
            .iter()
            .map(|machine| format!("{} {}\n", machine.address(), machine.host_public_key()))
            .collect()
    }

    pub fn balancer(&self, targets: &[&Machine]) -> Balancer {
        Balancer::start(self.switch.clone(), targets)
    }

    /// The base URL of `/v1-release/channels` and `/releases/download/VERSION/FILE`.
    pub fn mirror(&self) -> String {
        format!("http://{}", self.switch.address())
    }

    /// While on, the mirror's binaries still run but do not match their checksums.
    pub fn corrupt_downloads(&self, corrupt: bool) {
        let marker = self.switch.folder.write("corrupt", "");
        if !corrupt {
            fs::remove_file(marker).expect("remove the marker");
        }
    }
}
