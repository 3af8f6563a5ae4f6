//! A bridge in a namespace of its own, and the one link from the host to it.

use std::fs;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::process::stdout_of;
use crate::{Daemon, Scratch};

/// 198.18.0.0/15 is set aside for benchmarks, and holds this many /24 subnets.
const FIRST_SUBNET: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 0);
const SUBNETS: u32 = 512;

pub(super) struct Switch {
    daemon: Daemon,
    pub(super) folder: Scratch,
    subnet: u32,
    next_host: AtomicU8,
}

impl Switch {
    pub(super) fn start() -> Self {
        let folder = Scratch::create();
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("python");
        stdout_of(Command::new("cp").arg("-R").arg(sources).arg(folder.path()));
        stdout_of(Command::new("chmod").args(["-R", "a+rX"]).arg(folder.path().join("python")));
        let mut command = Command::new("unshare");
        command.args(["--mount", "--net"]).arg(folder.path().join("python/run"));
        let daemon =
            start_ready(command.arg("lan.switch").arg(folder.path()), &folder.path().join("switch.log"));
        let switch = Self { subnet: claim_subnet(daemon.id()), daemon, folder, next_host: AtomicU8::new(10) };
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
        let host = self.next_host.fetch_add(1, Ordering::Relaxed);
        assert!((10..255).contains(&host), "the network has no address left");
        address(self.subnet, host)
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
