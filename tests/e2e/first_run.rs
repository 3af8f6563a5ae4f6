//! A newcomer's first sitting, from an empty window to a destroyed cluster.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_testbed::{ControlPlane, Scratch, SilentServer, assert_no_secret_in, unrelated_ca_pem};
use serde_json::json;

use crate::support::find::{DIALOG, PAGE, button, exactly, fact, field, named, note_of, row};
use crate::support::kubeconfigs::{Context, certificate_user, kubeconfig};
use crate::support::{Computer, Window, alone};

const REJECTED_TOKEN: &str = "a-token-that-no-server-knows";
const NODE: &str = r#"{
    "apiVersion": "v1", "kind": "Node", "metadata": {"name": "worker-1"},
    "status": {
        "capacity": {"cpu": "4", "memory": "16Gi", "pods": "110"},
        "allocatable": {"cpu": "3800m", "memory": "15Gi", "pods": "110"},
        "conditions": [{"type": "Ready", "status": "True"}]
    }
}"#;

#[test]
fn connect_create_watch_restart_and_destroy() {
    let _turn = alone();
    let (steady, doomed) = (ControlPlane::shared(), ControlPlane::start());
    let computer = Computer::with_keychain();
    let window = computer.launch();
    window.see(PAGE, "No contexts in KUBECONFIG");
    window.screenshot("first-start-empty");
    assert_eq!(computer.keychain().entry_count(), 1);

    bad_kubeconfigs_are_explained(&window, steady);
    assert!(computer.cluster_names().is_empty());

    let (certificate, key) = doomed.client_cert("ops", &["system:masters"]);
    window.paste_kubeconfig(&steady.kubeconfig("steady"));
    window.see(&row("Contexts", "steady"), "as admin");
    window.save_contexts("1 cluster");
    window.paste_kubeconfig(&kubeconfig(&[Context::of(
        "doomed",
        &doomed,
        certificate_user(&certificate, &key),
    )]));
    window.see(&row("Contexts", "doomed"), "as ops");
    window.save_contexts("1 cluster");

    create_in_the_wizard(&window);
    a_node_added_by_kubectl_appears(&window, &computer);

    window.go("Fleet");
    window.see_in_fleet("doomed", "Healthy");
    doomed.kill_api_server();
    window.see_in_fleet("doomed", "Unreachable");
    window.see_in_fleet("doomed", "refused the connection");
    for other in ["steady", "demo"] {
        assert!(window.see_in_fleet(other, "").contains("Healthy"));
    }
    window.see(&row("Needs attention", "doomed"), "Unreachable");
    assert_eq!(window.texts(&(named("Needs attention") + "/li")).len(), 1);

    let local_key = admin_key(&computer, "demo");
    let secrets = [steady.admin_token(), REJECTED_TOKEN, &key, &local_key];
    assert!(computer.data().join("keelyard.db-wal").metadata().unwrap().len() > 0);
    assert!(fs::read_dir(computer.data().join("logs")).unwrap().count() > 0);
    assert_no_secret_in(copy_without_cluster_keys(&computer.data()).path(), &secrets);
    window.quit();

    let window = computer.launch();
    window.see_in_fleet("steady", "Healthy");
    window.see_in_fleet("demo", "Healthy");
    assert!(window.see_in_fleet("doomed", "Unreachable").contains("Last read"));
    window.open_cluster("demo", "Overview");
    window.see(&row("Nodes", "worker-1"), "Ready");

    destroy(&window, &computer);
    window.go("Fleet");
    window.see_in_fleet("steady", "Healthy");
    window.wait_until_gone(&row("Clusters", "demo"));
    window.quit();
    assert_eq!(computer.cluster_names(), ["doomed", "steady"]);
    assert_no_secret_in(&computer.data(), &secrets);
}

fn bad_kubeconfigs_are_explained(window: &Window, plane: &ControlPlane) {
    window.paste_kubeconfig("Dear colleague, the kubeconfig is attached.");
    let refusal = window.see("//*[@role='alert']", "is not a kubeconfig");
    assert!(refusal.contains("kubectl config view --raw"), "{refusal}");
    window.screenshot("connect-paste");
    window.abandon_wizard();

    let silent = SilentServer::start();
    window.paste_kubeconfig(&kubeconfig(&[
        Context { ca: unrelated_ca_pem(), ..Context::admin("wrong-ca", plane) },
        Context::of("rejected", plane, json!({ "token": REJECTED_TOKEN })),
        Context { server: silent.url(), ..Context::admin("silent", plane) },
    ]));
    let started = Instant::now();
    window.see(&row("Contexts", "wrong-ca"), "is not signed by a certificate authority");
    window.see(&row("Contexts", "rejected"), "rejected the token");
    window.see(&row("Contexts", "silent"), "did not answer");
    assert!(started.elapsed() < Duration::from_secs(10), "the messages took {:?}", started.elapsed());
    assert!(!window.is_enabled(&button("Continue")));
    window.screenshot("connect-failures");
    window.abandon_wizard();
}

fn create_in_the_wizard(window: &Window) {
    window.go("Create a cluster");
    window.see(PAGE, "It runs no pods");
    window.screenshot("create-provider");
    window.press("Continue");

    window.fill("Name", "steady");
    window.fill("Labels", "env=dev");
    window.fill("API port", "80");
    window.press("Continue");
    window.see(&note_of("Name"), "already exists");
    window.see(&note_of("API port"), "from 1024 to 65535");
    window.screenshot("create-faults");

    window.fill("Name", "demo");
    window.fill("API port", "");
    window.press("Continue");
    window.see(&named("Plan"), "Start kube-apiserver");
    window.press("Back");
    window.wait_for(&field("Name"));
    window.press("Back");
    window.see(PAGE, "Where should it run?");
    window.press("Continue");
    assert_eq!(window.wait_for(&field("Name")), "demo");
    window.press("Continue");
    let yaml = window.see("//pre", "name: demo");
    assert!(yaml.contains("env: dev") && !yaml.contains("port"), "{yaml}");
    window.screenshot("create-review");

    window.press("Create cluster");
    window.wait_for(&named("Steps of the operation"));
    window.screenshot("create-progress");
    window.see_operation("Create demo", "Succeeded");
    window.screenshot("create-done");
    window.press("Open demo");
}

fn a_node_added_by_kubectl_appears(window: &Window, computer: &Computer) {
    window.wait_for(&exactly("p", "No nodes"));
    window.screenshot("cluster-new");
    let config = window.write_kubeconfig();
    window.screenshot("cluster-kubectl");
    window.press("Done");

    computer.kubectl(&config, &["create", "-f", computer.write("node.json", NODE).to_str().unwrap()]);
    window.see(&row("Nodes", "worker-1"), "Ready");
    window.see(&(named("CPU") + &fact("Allocatable")), "3.8");
    assert_eq!(window.wait_for(&(named("CPU") + &fact("Used"))), "Unknown");
}

fn destroy(window: &Window, computer: &Computer) {
    let running = computer.cluster_processes();
    assert!(running.iter().any(|line| line.contains("kube-apiserver")), "{running:?}");
    window.press("Settings");
    window.see(PAGE, "Ends the cluster's programs");
    window.screenshot("cluster-settings-created");
    window.press("Destroy…");
    window.see(&named("Will be removed"), "kube-apiserver");
    window.see(&named("Data that will be lost"), computer.data().to_str().unwrap());
    window.fill("Type the cluster's name to confirm", "dem");
    assert!(!window.is_enabled(&format!("{DIALOG}{}", button("Destroy"))));
    window.fill("Type the cluster's name to confirm", "demo");
    window.screenshot("cluster-destroy");
    window.press("Destroy");
    window.see_operation("Destroy demo", "Succeeded");
    assert_eq!(computer.cluster_processes(), [""; 0]);
    window.see(PAGE, "Nothing is left");
    window.screenshot("operations-destroyed");
}

/// The private key that the registry holds for a created cluster.
fn admin_key(computer: &Computer, name: &str) -> String {
    let exported = computer.write("exported.yaml", &computer.cli(&["kubeconfig", name, "--embed"]));
    let data = computer.kubectl(&exported, &["config", "view", "--raw", "-o=jsonpath={..client-key-data}"]);
    String::from_utf8(BASE64_STANDARD.decode(data.trim()).unwrap()).unwrap()
}

/// A local cluster's programs read their keys from its `pki` folder: the one place where keys may rest.
/// Its etcd data is the cluster's own, and large.
fn copy_without_cluster_keys(data: &Path) -> Scratch {
    let copy = Scratch::create();
    let (mut folders, mut copied) = (vec![data.to_owned()], 0);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_name().unwrap().to_str().unwrap();
            if path.is_file() {
                copied += 1;
                copy.write(&format!("{copied}-{name}"), fs::read(&path).unwrap());
            } else if name != "pki" && name != "etcd" {
                folders.push(path);
            }
        }
    }
    copy
}
