//! A private network of machines, with a download mirror.

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, thread};

use super::switch::{PYTHON_SOURCES, Switch};
use super::{
    Balancer, CloudBalancer, CloudMachine, CloudMachineOptions, CloudNetwork, Machine, MachineOptions, Wiring,
};
use crate::Relay;
use crate::process::stdout_of;
use crate::tools::find_tools;

/// Lasts until it and all its machines and balancers are dropped, or the test process ends.
pub struct Network {
    switch: Arc<Switch>,
    client_key: String,
    client_public_key: String,
}

impl Network {
    /// `None`, after naming the test as skipped, unless this is root on Linux. With `CI=true` that panics.
    pub fn start() -> Option<Self> {
        if let Some(need) = reason_to_skip() {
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

    /// What this computer lacks for cloud machines, for a program that would explain it and not panic.
    pub fn check_for_clouds() -> Result<(), String> {
        if has_namespaces() {
            find_tools()?;
        }
        if let Some(need) = reason_to_skip() {
            return Err(need.to_owned());
        }
        if !Path::new(PYTHON_SOURCES).is_dir() {
            return Err(format!("{PYTHON_SOURCES} is gone: build the testbed again in its new place"));
        }
        let probes: [(&str, &[&str]); 4] = [
            ("iproute2", &["ip", "-Version"]),
            ("nftables", &["nft", "--version"]),
            ("openssh-server", &["test", "-x", "/usr/sbin/sshd"]),
            ("python3-yaml", &["/usr/bin/python3", "-Ic", "import yaml"]),
        ];
        for (package, words) in probes {
            if !Command::new(words[0]).args(&words[1..]).output().is_ok_and(|output| output.status.success())
            {
                return Err(format!(
                    "cloud machines need the package {package}, which `cargo xtask test` installs"
                ));
            }
        }
        Ok(())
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

    /// The source address of the host's connections, as machines see it.
    pub fn host_address(&self) -> Ipv4Addr {
        self.switch.host_address()
    }

    /// Lets the machines reach one of the host's loopback ports, as `port` of [`Network::host_address`].
    pub fn relay(&self, port: u16, loopback_port: u16) -> Relay {
        Relay::start((self.host_address(), port).into(), loopback_port)
    }

    /// An unused address that the host reaches, for a [`Wiring`].
    pub fn reserve_address(&self) -> Ipv4Addr {
        self.switch.new_address()
    }

    /// The address is handed out again, after all the other free ones.
    pub fn release_address(&self, address: Ipv4Addr) {
        self.switch.release_address(address);
    }

    /// A cloud's private network. Several may have the same addresses.
    pub fn cloud_network(&self, gateway: Ipv4Addr, prefix_length: u8) -> Arc<CloudNetwork> {
        Arc::new(CloudNetwork::create(self.switch.clone(), gateway, prefix_length))
    }

    /// Boots a new machine from its user data, and returns once its sshd listens.
    pub fn cloud_machine(&self, wiring: Wiring, options: &CloudMachineOptions) -> CloudMachine {
        CloudMachine::create(self.switch.clone(), wiring, options)
    }

    /// It has no services and no targets yet.
    pub fn cloud_balancer(&self, wiring: Wiring) -> CloudBalancer {
        CloudBalancer::start(self.switch.clone(), wiring)
    }

    /// The base URL of `/v1-release/channels` and `/releases/download/VERSION/FILE`.
    pub fn mirror(&self) -> String {
        format!("http://{}", self.switch.address())
    }

    /// This network's machines find their mirror at the address of another network's too.
    pub fn mirror_also_at(&self, address: Ipv4Addr) {
        stdout_of(&mut self.switch.ip(&format!("address add {address}/32 dev lo")));
    }

    /// While on, the mirror's binaries still run but do not match their checksums.
    pub fn corrupt_downloads(&self, corrupt: bool) {
        let marker = self.switch.folder.write("corrupt", "");
        if !corrupt {
            fs::remove_file(marker).expect("remove the marker");
        }
    }
}

fn has_namespaces() -> bool {
    let probe = Command::new("unshare").args(["--mount", "--net", "true"]).output();
    probe.is_ok_and(|output| output.status.success())
}

fn reason_to_skip() -> Option<&'static str> {
    if !has_namespaces() {
        Some("machines need root on Linux, with the right to make namespaces")
    } else if !["etcdctl", "kube-controller-manager"].iter().all(|name| crate::tools().join(name).exists()) {
        Some("machines need etcdctl and kube-controller-manager, which xtask gets only through micromamba")
    } else {
        None
    }
}
