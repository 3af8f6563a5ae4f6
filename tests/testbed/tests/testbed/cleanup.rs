use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use keelyard_testbed::{Daemon, Scratch, eventually};
use sysinfo::{Pid, ProcessStatus, ProcessesToUpdate, System};

/// Set when this binary runs itself as the test process that gets killed.
const REPORT_TO: &str = "TESTBED_REPORT_TO";

fn is_alive(id: u32) -> bool {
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
    let outer = Scratch::create();
    let report = outer.path().join("report");
    let mut victim = Command::new(env::current_exe().unwrap())
        .arg("a_killed_test_process_leaves_nothing")
        .env(REPORT_TO, &report)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let (folder, parent, child): (PathBuf, u32, u32) =
        eventually("the report", || serde_json::from_slice(&fs::read(&report).ok()?).ok());
    assert!(folder.exists() && is_alive(parent) && is_alive(child));
    victim.kill().unwrap();
    victim.wait().unwrap();
    eventually("all to be gone", || {
        (!folder.exists() && !is_alive(parent) && !is_alive(child)).then_some(())
    });
}
