//! One machine: a real sshd in its own namespaces.

use std::collections::BTreeMap;
use std::fs;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use super::card::Card;
use super::switch::{Switch, lock};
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
    pub(super) switch: Arc<Switch>,
    pub(super) folder: PathBuf,
    name: String,
    cards: Vec<Card>,
}

impl Machine {
    /// The password that sudo asks of the user `guarded`.
    pub const SUDO_PASSWORD: &str = "sudo's \"pass\" $word 7";
    /// What k3s logs after [`Machine::break_k3s`].
    pub const K3S_FAILURE: &str = "failed to find memory cgroup (v2)";

    pub(super) fn create(switch: Arc<Switch>, options: &MachineOptions, authorized_key: &str) -> Self {
        let cards = vec![Card::public(&switch, switch.new_address())];
        let machine = Self::assemble(switch, options, cards, ("authorized_keys", json!([authorized_key])));
        machine.power_on();
        machine
    }

    /// A machine that has yet to boot. `access` is the entry of its description that says who may log in.
    pub(super) fn assemble(
        switch: Arc<Switch>,
        options: &MachineOptions,
        cards: Vec<Card>,
        access: (&str, Value),
    ) -> Self {
        let number = cards.first().expect("a machine needs an address").address.octets()[3];
        let name = if options.name.is_empty() { format!("machine-{number}") } else { options.name.clone() };
        let folder = switch.folder.path().join(switch.new_name("machine"));
        let tools: BTreeMap<_, _> =
            TOOLS.iter().filter_map(|name| Some((name, tools().join(name).canonicalize().ok()?))).collect();
        let mut description = json!({
            "name": name, "cards": Card::describe(&cards), "private": options.private,
            "memory_mib": options.memory_mib, "disk_gib": options.disk_gib,
            "architecture": match options.architecture {
                Architecture::X86_64 => "x86_64",
                Architecture::Aarch64 => "aarch64",
            },
            "switch": switch.id(), "host": switch.host_address(),
            "authorized_keys": [], "sudo_password": Self::SUDO_PASSWORD, "tools": tools,
        });
        description[access.0] = access.1;
        fs::create_dir(&folder).expect("create the machine's folder");
        fs::write(folder.join("machine.json"), description.to_string()).expect("describe the machine");
        Self { power: Mutex::default(), switch, folder, name, cards }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// sshd listens on port 22.
    pub fn address(&self) -> Ipv4Addr {
        self.cards[0].address
    }

    /// `ssh-ed25519 AAAA…`, with no comment.
    pub fn host_public_key(&self) -> String {
        let line = self.switch.read(&self.folder.join(format!("disk/upper/{HOST_KEY}.pub")));
        line.split_whitespace().take(2).collect::<Vec<_>>().join(" ")
    }

    /// Runs a shell command as root, without SSH. Waits for a reboot to end; panics if the power is off.
    pub fn run(&self, script: &str) -> Output {
        let pid = eventually("the machine to boot", || {
            assert!(self.is_on(), "{} is powered off", self.name);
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
            self.cards.iter().for_each(|card| card.unplug(&self.switch));
            *power = None;
        }
    }

    /// Boots the machine unless it runs, and returns once its sshd listens.
    pub fn power_on(&self) {
        if self.is_on() {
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

    /// False once the plug is pulled, or a shutdown has ended.
    pub fn is_on(&self) -> bool {
        self.power().as_mut().is_some_and(Daemon::is_running)
    }

    pub(super) fn first_process(&self) -> Option<String> {
        Some(fs::read_to_string(self.folder.join("pid")).ok()?.strip_suffix('\n')?.to_owned())
    }

    pub(super) fn power(&self) -> MutexGuard<'_, Option<Daemon>> {
        lock(&self.power)
    }
}
