//! A bridge in a namespace of its own, and the one link from the host to it.

use std::collections::VecDeque;
use std::fs;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::process::stdout_of;
use crate::{Daemon, Scratch};

/// 198.18.0.0/15 is set aside for benchmarks, and holds this many /24 subnets.
const FIRST_SUBNET: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 0);
const SUBNETS: u32 = 512;

pub(super) const PYTHON_SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/python");

pub(super) struct Switch {
    daemon: Daemon,
    pub(super) folder: Scratch,
    subnet: u32,
    free_hosts: Mutex<VecDeque<u8>>,
    next_number: AtomicU32,
}

impl Switch {
    pub(super) fn start() -> Self {
        let folder = Scratch::create();
        stdout_of(Command::new("cp").arg("-R").arg(PYTHON_SOURCES).arg(folder.path()));
        stdout_of(Command::new("chmod").args(["-R", "a+rX"]).arg(folder.path().join("python")));
        let mut command = Command::new("unshare");
        command.args(["--mount", "--net"]).arg(folder.path().join("python/run"));
        let daemon =
            start_ready(command.arg("lan.switch").arg(folder.path()), &folder.path().join("switch.log"));
        let (free_hosts, next_number) = (Mutex::new((10..255).collect()), AtomicU32::new(1));
        let switch = Self { subnet: claim_subnet(daemon.id()), daemon, folder, free_hosts, next_number };
        stdout_of(&mut switch.ip("link set uplink master switch up"));
        stdout_of(&mut switch.ip(&format!("address add {}/24 dev switch", switch.address())));
        let link = host_link(switch.subnet);
        stdout_of(&mut ip(&format!("address add {}/24 dev {link}", switch.host_address())));
        stdout_of(&mut ip(&format!("link set {link} up")));
        switch
    }

    pub(super) fn id(&self) -> u32 {
        self.daemon.id()
    }

    pub(super) fn host_address(&self) -> Ipv4Addr {
        address(self.subnet, 1)
    }

    pub(super) fn address(&self) -> Ipv4Addr {
        address(self.subnet, 2)
    }

    pub(super) fn new_address(&self) -> Ipv4Addr {
        address(self.subnet, lock(&self.free_hosts).pop_front().expect("the network has no address left"))
    }

    pub(super) fn release_address(&self, released: Ipv4Addr) {
        let (mut free, host) = (lock(&self.free_hosts), released.octets()[3]);
        assert!(released == address(self.subnet, host) && !free.contains(&host), "{released} was not in use");
        free.push_back(host);
    }

    /// A name for a link, a bridge or a file that nothing else on this switch has had.
    pub(super) fn new_name(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.next_number.fetch_add(1, Ordering::Relaxed))
    }

    /// Runs its arguments in the switch's namespaces.
    pub(super) fn enter(&self) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--target", &self.id().to_string(), "--mount", "--net", "--"]);
        command
    }

    pub(super) fn ip(&self, arguments: &str) -> Command {
        let mut command = self.enter();
        command.arg("ip").args(arguments.split(' '));
        command
    }

    /// The program that runs one of the Python modules.
    pub(super) fn python(&self) -> PathBuf {
        self.folder.path().join("python/run")
    }

    /// Reads a file that is mounted in the switch's namespace only.
    pub(super) fn read(&self, path: &Path) -> String {
        fs::read_to_string(format!("/proc/{}/root{}", self.id(), path.display()))
            .unwrap_or_else(|error| panic!("read {}: {error}", path.display()))
    }
}

/// Starts a program that prints "ready".
pub(super) fn start_ready(command: &Command, log: &Path) -> Daemon {
    let mut daemon = Daemon::start(command, log);
    let ready = daemon.wait_until(|daemon| daemon.output().lines().any(|line| line == "ready").then_some(()));
    ready.unwrap_or_else(|error| panic!("{error}"));
    daemon
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn ip(arguments: &str) -> Command {
    let mut command = Command::new("ip");
    command.args(arguments.split(' '));
    command
}

fn address(subnet: u32, host: u8) -> Ipv4Addr {
    Ipv4Addr::from_bits(FIRST_SUBNET.to_bits() + (subnet << 8) + u32::from(host))
}

fn host_link(subnet: u32) -> String {
    format!("keelyard{subnet}")
}

/// The link's name is the lock: the kernel gives it out once, and frees it with the switch's namespace.
fn claim_subnet(switch: u32) -> u32 {
    let routes = stdout_of(&mut ip(&format!("-4 route show table all root {FIRST_SUBNET}/15")));
    let taken: Vec<_> = routes.lines().filter_map(|line| line.split(' ').find_map(parse_range)).collect();
    let mut complaint = "routes cover all of it".to_owned();
    for subnet in (0..SUBNETS).map(|offset| (switch + offset) % SUBNETS) {
        let ours = address(subnet, 0).to_bits();
        if taken.iter().any(|(start, length)| (start ^ ours) >> (32 - length.min(&24)) == 0) {
            continue;
        }
        let add = format!("link add name {} type veth peer name uplink netns {switch}", host_link(subnet));
        let output = ip(&add).output().expect("run ip");
        if output.status.success() {
            return subnet;
        }
        complaint = String::from_utf8_lossy(&output.stderr).into_owned();
    }
    panic!("no subnet of {FIRST_SUBNET}/15 could be had: {complaint}");
}

fn parse_range(word: &str) -> Option<(u32, u32)> {
    let (start, length) = word.split_once('/').unwrap_or((word, "32"));
    Some((start.parse::<Ipv4Addr>().ok()?.to_bits(), length.parse().ok()?))
}
