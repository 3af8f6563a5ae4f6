//! One machine: a real sshd in its own namespaces.

use std::collections::BTreeMap;
use std::fs;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::json;

use super::switch::Switch;
use crate::{Daemon, eventually, tools};

const HOST_KEY: &str = "etc/ssh/ssh_host_ed25519_key";
const K3S_FAULT: &str = "/usr/lib/testbed/k3s-fault";
const TOOLS: [&str; 6] =
    ["etcd", "etcdctl", "etcdutl", "kube-apiserver", "kube-controller-manager", "kubectl"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Architecture {
    #[default]
    X86_64,
    Aarch64,
}

#[derive(Clone, Debug)]
pub struct MachineOptions {
    /// The host name. Left empty, it is `machine-` and the address's last number.
    pub name: String,
    /// Reachable from other machines and balancers only, not from the host.
    pub private: bool,
    /// `/proc/meminfo` reports 95% of it, as a real kernel keeps some for itself.
    pub memory_mib: u32,
    pub disk_gib: u32,
    /// What `uname -m` reports.
    pub architecture: Architecture,
}

impl Default for MachineOptions {
    fn default() -> Self {
        let architecture = Architecture::default();
        Self { name: String::new(), private: false, memory_mib: 4096, disk_gib: 40, architecture }
    }
}

impl MachineOptions {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

/// Powered off on drop.
pub struct Machine {
    power: Mutex<Option<Daemon>>,
    switch: Arc<Switch>,
    folder: PathBuf,
    name: String,
    address: Ipv4Addr,
}

impl Machine {
    /// The password that sudo asks of the user `guarded`.
    pub const SUDO_PASSWORD: &str = "sudo's \"pass\" $word 7";
    /// What k3s logs after [`Machine::break_k3s`].
    pub const K3S_FAILURE: &str = "failed to find memory cgroup (v2)";

    pub(super) fn create(switch: Arc<Switch>, options: &MachineOptions, authorized_key: &str) -> Self {
        let address = switch.new_address();
        let number = address.octets()[3];
        let name = if options.name.is_empty() { format!("machine-{number}") } else { options.name.clone() };
        let folder = switch.folder.path().join(number.to_string());
        let tools: BTreeMap<_, _> =
            TOOLS.iter().filter_map(|name| Some((name, tools().join(name).canonicalize().ok()?))).collect();
        let description = json!({
            "name": name, "address": address, "port": port(address), "private": options.private,
            "memory_mib": options.memory_mib, "disk_gib": options.disk_gib,
            "architecture": match options.architecture {
                Architecture::X86_64 => "x86_64",
                Architecture::Aarch64 => "aarch64",
            },
            "switch": switch.id(), "gateway": switch.address(), "host": switch.host_address(),
            "authorized_key": authorized_key, "sudo_password": Self::SUDO_PASSWORD, "tools": tools,
        });
        fs::create_dir(&folder).expect("create the machine's folder");
        fs::write(folder.join("machine.json"), description.to_string()).expect("describe the machine");
        let machine = Self { power: Mutex::default(), switch, folder, name, address };
        machine.power_on();
        machine
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// sshd listens on port 22.
    pub fn address(&self) -> Ipv4Addr {
        self.address
    }

    /// `ssh-ed25519 AAAA…`, with no comment.
    pub fn host_public_key(&self) -> String {
        let line = self.switch.read(&self.folder.join(format!("disk/upper/{HOST_KEY}.pub")));
        line.split_whitespace().take(2).collect::<Vec<_>>().join(" ")
    }

    /// Runs a shell command as root, without SSH. Waits for a reboot to end; panics if the power is off.
    pub fn run(&self, script: &str) -> Output {
        let pid = eventually("the machine to boot", || {
            assert!(self.power().as_mut().is_some_and(Daemon::is_running), "{} is powered off", self.name);
            self.first_process()
        });
        Command::new("nsenter")
            .args(["--target", &pid, "--mount", "--uts", "--ipc", "--net", "--pid", "/usr/lib/testbed/shell"])
            .arg(script)
            .env_clear()
            .envs([
                ("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"),
                ("HOME", "/root"),
            ])
            .stdin(Stdio::null())
            .output()
            .expect("run nsenter")
    }

    /// Like [`Machine::run`], but gives the trimmed standard output and panics if the command fails.
    #[track_caller]
    pub fn stdout(&self, script: &str) -> String {
        let output = self.run(script);
        let [printed, complaint] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "`{script}` failed on {}: {printed}{complaint}", self.name);
        printed.trim().to_owned()
    }

    /// Lets this public key log in as each of the four users.
    pub fn authorize(&self, public_key: &str) {
        let quoted = public_key.trim().replace('\'', r"'\''");
        self.stdout(&format!(
            "printf '%s\\n' '{quoted}' | tee -a /root/.ssh/authorized_keys /home/*/.ssh/authorized_keys"
        ));
    }

    /// New connections see the new key at once.
    pub fn replace_host_key(&self) {
        self.stdout(&format!(
            "ssh-keygen -q -t ed25519 -N '' -C '' -f /etc/ssh/new && mv /etc/ssh/new /{HOST_KEY} && \
             mv /etc/ssh/new.pub /{HOST_KEY}.pub"
        ));
    }

    /// While on, k3s fails at each start and logs [`Machine::K3S_FAILURE`]. A running k3s goes on.
    pub fn break_k3s(&self, broken: bool) {
        self.stdout(&if broken {
            format!("echo '{}' > {K3S_FAULT}", Self::K3S_FAILURE)
        } else {
            format!("rm -f {K3S_FAULT}")
        });
    }

    /// Has the running k3s issue its leaf certificates and kubeconfig again, to end in `days_left` (1 or more) days.
    pub fn age_certificates(&self, days_left: u32) {
        self.stdout(&format!("/usr/lib/testbed/python/run k3s.age {days_left}"));
    }

    /// Pulls the plug: open connections go silent, with no goodbye. The disk stays.
    pub fn power_off(&self) {
        let mut power = self.power();
        if power.is_some() {
            // The link is gone already if the machine shut itself down.
            let _ = self.switch.ip(&format!("link delete {}", port(self.address))).output();
            *power = None;
        }
    }

    /// Boots the machine unless it runs, and returns once its sshd listens.
    pub fn power_on(&self) {
        if self.power().as_mut().is_some_and(Daemon::is_running) {
            return;
        }
        self.power_off();
        fs::write(self.folder.join("pid"), "").expect("forget the last boot");
        let mut command = self.switch.enter();
        command.args(["unshare", "--net"]).arg(self.switch.python()).arg("system.power").arg(&self.folder);
        let mut daemon = Daemon::start(&command, &self.folder.join("console.log"));
        let booted = daemon.wait_until(|_| self.first_process());
        booted.unwrap_or_else(|error| panic!("{} did not boot: {error}", self.name));
        *self.power() = Some(daemon);
    }

    fn first_process(&self) -> Option<String> {
        Some(fs::read_to_string(self.folder.join("pid")).ok()?.strip_suffix('\n')?.to_owned())
    }

    fn power(&self) -> MutexGuard<'_, Option<Daemon>> {
        self.power.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The machine's port on the switch.
fn port(address: Ipv4Addr) -> String {
    format!("port{}", address.octets()[3])
}
