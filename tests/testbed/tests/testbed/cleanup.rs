use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use keelyard_testbed::{Daemon, MachineOptions, Network, Scratch, eventually};
use sysinfo::{Pid, ProcessStatus, ProcessesToUpdate, System};

/// Set when this binary runs itself as the test process that gets killed.
pub const REPORT_TO: &str = "TESTBED_REPORT_TO";

pub fn is_alive(id: u32) -> bool {
    let mut system = System::new().unwrap();
    let id = Pid::from_u32(id);
    system.refresh_processes(ProcessesToUpdate::Some(&[id]), true);
    system.process(id).is_some_and(|process| process.status() != ProcessStatus::Zombie)
}

/// A daemon with a child of its own, and that child's id.
fn start_family(folder: &Path) -> (Daemon, u32) {
    let mut command = Command::new("sh");
    command.args(["-c", "sleep 600 & echo $!; wait"]);
    let daemon = Daemon::start(&command, &folder.join("log"));
    let child = eventually("the child's id", || daemon.output().trim().parse().ok());
    assert!(is_alive(daemon.id()) && is_alive(child));
    (daemon, child)
}

/// Runs one test of this binary in a process of its own, and waits for its report.
pub fn start_victim(test: &str) -> (Child, serde_json::Value) {
    let folder = Scratch::create();
    let report = folder.path().join("report");
    let mut command = Command::new(env::current_exe().unwrap());
    command.arg(test).env(REPORT_TO, &report).stdin(Stdio::piped()).stdout(Stdio::null());
    (
        command.spawn().unwrap(),
        eventually("the report", || serde_json::from_slice(&fs::read(&report).ok()?).ok()),
    )
}

#[test]
fn dropping_ends_a_daemon_with_its_children_and_removes_the_folder() {
    let folder = Scratch::create();
    let path = folder.path().to_owned();
    let (daemon, child) = start_family(&path);
    let parent = daemon.id();
    drop((daemon, folder));
    assert!(!is_alive(parent) && !path.exists());
    eventually("the child to end", || (!is_alive(child)).then_some(()));
}

#[test]
fn a_killed_test_process_leaves_nothing() {
    if let Some(report) = env::var_os(REPORT_TO) {
        let folder = Scratch::create();
        let (daemon, child) = start_family(folder.path());
        fs::write(report, serde_json::to_vec(&(folder.path(), daemon.id(), child)).unwrap()).unwrap();
        // Blocks until the outer test kills this process, or ends itself.
        std::io::stdin().read_line(&mut String::new()).unwrap();
        return;
    }
    let (mut victim, report) = start_victim("a_killed_test_process_leaves_nothing");
    let (folder, parent, child): (PathBuf, u32, u32) = serde_json::from_value(report).unwrap();
    assert!(folder.exists() && is_alive(parent) && is_alive(child));
    victim.kill().unwrap();
    victim.wait().unwrap();
    eventually("all to be gone", || {
        (!folder.exists() && !is_alive(parent) && !is_alive(child)).then_some(())
    });
}

#[test]
fn a_killed_test_process_leaves_no_machine() {
    let Some(network) = Network::start() else { return };
    if let Some(report) = env::var_os(REPORT_TO) {
        let machine = network.add(MachineOptions::default());
        let namespace = machine.stdout("setsid sleep 600 >/dev/null 2>&1 & readlink /proc/self/ns/pid");
        fs::write(report, serde_json::to_vec(&(namespace, machine.address())).unwrap()).unwrap();
        std::io::stdin().read_line(&mut String::new()).unwrap();
        return;
    }
    let (mut victim, report) = start_victim("a_killed_test_process_leaves_no_machine");
    let (namespace, address): (PathBuf, String) = serde_json::from_value(report).unwrap();
    let in_namespace = |process: &fs::DirEntry| {
        fs::read_link(process.path().join("ns/pid")).is_ok_and(|link| link == namespace)
    };
    let processes: Vec<u32> = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter(in_namespace)
        .filter_map(|process| process.file_name().to_str()?.parse().ok())
        .collect();
    let link = || Command::new("ip").args(["-o", "address", "show", "to", &format!("{address}/24")]).output();
    let before = link().unwrap().stdout;
    assert!(!processes.is_empty() && !before.is_empty());
    victim.kill().unwrap();
    victim.wait().unwrap();
    eventually("the machine and its link to be gone", || {
        (!processes.iter().copied().any(is_alive) && link().unwrap().stdout != before).then_some(())
    });
}
