use std::process::Command;

use keelyard_testbed::{assert_no_secret_in, eventually};
use serde_json::Value;

use crate::computer::*;

/// Destroys the cluster even if the test fails.
struct WithCluster(Computer);

impl Drop for WithCluster {
    fn drop(&mut self) {
        self.0.run(&["restore", "demo"]);
        self.0.run(&["destroy", "demo", "--yes"]);
    }
}

/// The command lines and environments of the processes that mention the cluster's id.
fn processes(id: &Value) -> Vec<String> {
    let read = |entry: std::fs::DirEntry| {
        let text = |name| {
            std::fs::read(entry.path().join(name)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        Some(
            text("cmdline").ok().filter(|line| line.contains(id.as_str().unwrap()))?
                + &text("environ").ok()?,
        )
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(read).collect()
}

#[test]
fn a_local_cluster_from_a_killed_create_to_nothing_left() {
    let guard = WithCluster(Computer::new());
    let computer = &guard.0;
    let spec = computer.write("demo.yaml", "{name: demo, provider: local}");
    assert!(computer.ok(&["plan", "-f", &spec]).contains("kube-apiserver"));
    assert!(computer.names(&[]).is_empty());

    let mut first = computer.program(PROGRAM).args(["apply", "-f", &spec, "--yes"]).spawn().unwrap();
    let id = eventually("etcd to run", || {
        Some(computer.json(&["list"])[0]["id"].clone())
            .filter(|id| id.is_string() && !processes(id).is_empty())
    });
    assert!(
        Command::new("sh").args(["-c", "kill -KILL $0", &first.id().to_string()]).status().unwrap().success()
    );
    first.wait().unwrap();
    assert_eq!(computer.json(&["operation", "list"])[0]["state"], "interrupted");
    computer.ok(&["apply", "-f", &spec, "--yes"]);
    assert_eq!(computer.json(&["operation", "list"]).as_array().unwrap().len(), 1);
    assert_eq!(computer.ok(&["apply", "-f", &spec, "--yes"]), "Nothing to do.\n");
    assert_eq!(processes(&id).iter().filter(|process| process.contains("--etcd-servers")).count(), 1);
    assert!(processes(&id).iter().all(|process| !process.contains(PASSPHRASE)));

    computer.ok(&["kubeconfig", "demo", "--file", "config"]);
    computer.kubectl(&["--kubeconfig", "config", "create", "configmap", "kept"]).ok();
    let key = computer.json(&["credential", "demo"])["status"]["clientKeyData"].clone();
    assert_no_secret_in(&computer.data(), &[key.as_str().unwrap()]);

    computer.ok(&["stop", "demo"]);
    assert_eq!(
        (computer.json(&["status", "demo"])["health"].as_str(), processes(&id).len()),
        (Some("stopped"), 0)
    );
    computer.ok(&["start", "demo"]);
    assert!(computer.ok(&["get", "demo", "cm", "-A"]).contains("kept"));

    computer.ok(&["forget", "demo"]);
    assert_eq!((computer.names(&[]).len(), computer.names(&["--forgotten"])), (0, vec!["demo".into()]));
    computer.run(&["apply", "-f", &spec, "--yes"]).fails("was forgotten");
    computer.ok(&["restore", "demo"]);
    computer
        .pipe(&["connect", "-", "--replace"], &kubeconfig("demo", admin()).to_string())
        .fails("created here");
    assert_eq!(computer.json(&["status", "demo"])["health"], "healthy");

    let colleague = Computer::new();
    computer.pipe(&["backup", "create", "part.age", "--cluster", "demo"], "between us two\n").ok();
    colleague.pipe(&["backup", "restore", &computer.path("part.age")], "between us two\n").ok();
    colleague.run(&["destroy", "demo", "--yes"]).fails("connected, not created");

    let mut start_over = computer.program(PROGRAM);
    start_over.args(["vault", "start-over", "--yes"]).env("KEELYARD_PASSPHRASE", "a forgotten passphrase");
    Ran::from(start_over.output().unwrap()).ok();
    Ran::from(start_over.env("KEELYARD_PASSPHRASE", PASSPHRASE).output().unwrap()).ok();
    assert_eq!(computer.json(&["status", "demo"])["health"], "needs-sign-in");
    computer.ok(&["sign-in", "demo"]);
    assert_eq!(computer.json(&["status", "demo"])["health"], "healthy");

    assert_eq!(computer.run(&["destroy", "demo"]).code, 2);
    computer.ok(&["destroy", "demo", "--yes"]);
    assert!(processes(&id).is_empty() && computer.names(&[]).is_empty());
    assert_eq!(std::fs::read_dir(computer.data().join("clusters")).unwrap().count(), 0);
}
