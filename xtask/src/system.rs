//! What the operating system must supply.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{answer, check_aside, command, say};

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    CommandLine,
    Window,
    Machines,
    Packages,
    Tests,
}

impl Need {
    fn includes(self, other: Self) -> bool {
        match self {
            Self::CommandLine => other == self,
            Self::Window => other == self || Self::CommandLine.includes(other),
            Self::Machines | Self::Packages => other == self || Self::Window.includes(other),
            Self::Tests => true,
        }
    }
}

const DEBIAN_PACKAGES: &[(Need, &str)] = &[
    (Need::CommandLine, "build-essential cmake pkg-config ca-certificates"),
    (Need::Window, "libwebkit2gtk-4.1-dev"),
    (Need::Machines, "openssh-server openssh-client sudo iproute2 util-linux mount procps curl openssl"),
    (Need::Machines, "nftables python3 python3-yaml"),
    (Need::Packages, "dpkg-dev binutils rpm desktop-file-utils appstream"),
    (
        Need::Tests,
        "xvfb xauth webkit2gtk-driver dbus gnome-keyring libsecret-tools imagemagick xdotool fonts-inter",
    ),
    (Need::Tests, "shellcheck pyflakes3 python3-venv putty-tools tcsh fish zsh libglib2.0-bin"),
    (Need::Tests, "openbox wmctrl"),
    (Need::Tests, "containerd runc busybox-static"),
];

/// Other packages bring these programs too, such as Docker's `containerd.io`, and apt would remove those.
const PROGRAMS: [(&str, &str); 3] =
    [("containerd", "containerd"), ("runc", "runc"), ("busybox-static", "busybox")];

/// While this file exists, Debian and Ubuntu do not start the SSH service.
const NO_SSH_SERVICE: &str = "/etc/ssh/sshd_not_to_be_run";

/// Installs what is missing on Debian and Ubuntu. Elsewhere it names the prerequisites.
pub fn provide(need: Need) -> Result<()> {
    if cfg!(target_os = "linux") {
        return provide_on_linux(need);
    }
    ensure!(need != Need::Tests, "the tests need Linux: they use Xvfb, D-Bus and WebKitWebDriver");
    ensure!(need != Need::Machines, "the demo needs Linux: its machines are namespaces");
    say(if cfg!(windows) {
        "building needs the Visual Studio C++ Build Tools, CMake and NASM; the window needs the WebView2 runtime"
    } else {
        "building needs the Xcode Command Line Tools (`xcode-select --install`)"
    });
    Ok(())
}

fn provide_on_linux(need: Need) -> Result<()> {
    let lists = DEBIAN_PACKAGES.iter().filter(|(level, _)| need.includes(*level));
    let wanted: Vec<_> = lists.flat_map(|(_, names)| names.split(' ')).collect();
    let query = [&["--show", "--showformat=${Package} ${db:Status-Status}\n"], &wanted[..]].concat();
    let Some(known) = answer("apt-get", &["--version"]).and_then(|_| answer("dpkg-query", &query)) else {
        say(format_args!(
            "this needs your system's equivalents of these Debian packages: {}",
            wanted.join(" ")
        ));
        return Ok(());
    };
    let installed: Vec<_> = known.lines().filter_map(|line| line.strip_suffix(" installed")).collect();
    let missing: Vec<_> =
        wanted.into_iter().filter(|name| !installed.contains(name) && !has_program_of(name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(" ");
    say(format_args!("installing missing packages: {names}"));
    if missing.contains(&"openssh-server") {
        say(format_args!(
            "the testbed needs the sshd program, not its service: {NO_SSH_SERVICE} keeps that off"
        ));
        check_aside(as_root().args(["install", "-D", "-m", "644", "/dev/null", NO_SSH_SERVICE]))?;
    }
    // One broken package source fails the update, though the others may do.
    if let Err(error) = check_aside(apt_get().arg("update")) {
        say(format_args!("{error:#}"));
    }
    let outcome = check_aside(apt_get().args(["install", "--yes", "--no-install-recommends"]).args(&missing))
        .with_context(|| format!("run `apt-get install {names}` as root, then try again"));
    // Also after a failure, which may have been another package's.
    let switched_off = if missing.contains(&"containerd") { switch_off_containerd() } else { Ok(()) };
    outcome.and(switched_off)
}

fn has_program_of(package: &str) -> bool {
    let is_there = |program| answer(program, &["--help"]).is_some();
    PROGRAMS.iter().any(|(name, program)| *name == package && is_there(program))
}

/// Masking it beforehand would break a Docker that is installed later.
fn switch_off_containerd() -> Result<()> {
    for (question, state, remedy) in [("is-enabled", "enabled", "disable"), ("is-active", "active", "stop")] {
        if answer("systemctl", &[question, "containerd"]).is_some_and(|found| found == state) {
            say(format_args!("the testbed needs the containerd program, not its service: {remedy} that"));
            check_aside(as_root().args(["systemctl", remedy, "containerd"]))?;
        }
    }
    Ok(())
}

/// `env`, run as root.
pub fn as_root() -> Command {
    let is_root = answer("id", &["-u"]).is_some_and(|id| id == "0");
    let mut root = command(if is_root { "env" } else { "sudo" });
    root.args((!is_root).then_some("env"));
    root
}

fn apt_get() -> Command {
    let mut apt = as_root();
    apt.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-o", "DPkg::Lock::Timeout=300"]);
    apt
}

/// The versions are those that Vite asks for.
pub fn require_node() -> Result<()> {
    const NEEDED: &str = "the window is built with npm and Node.js 20.19+ or 22.12+ (https://nodejs.org)";
    let version = answer("node", &["--version"]).with_context(|| format!("node was not found: {NEEDED}"))?;
    let numbers: Vec<u32> =
        version.trim_start_matches('v').split('.').map_while(|n| n.parse().ok()).collect();
    ensure!(
        matches!(numbers[..], [20, (19..), ..] | [22, (12..), ..] | [(23..), ..]),
        "node is {version}, but {NEEDED}"
    );
    Ok(())
}

pub fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
