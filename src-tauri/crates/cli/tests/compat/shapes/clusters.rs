use std::io::{BufRead, BufReader};

use keelyard_testbed::{Keychain, Kubelet, MachineOptions, Network};
use serde_json::json;

use crate::computer::server;
use crate::transcript::Transcript;
use crate::user::User;
use crate::waiting::Waiting;

#[test]
fn json_of_a_connected_cluster() {
    let (mut it, plane) = (Transcript::of(User::new()), server());
    plane.add_node("node-1", true, "4", "8Gi");
    plane.add_node("node-2", false, "4", "8Gi");
    let not_ready = json!({"status": {"conditions": [{"type": "Ready", "status": "False"}]}}).to_string();
    plane.kubectl(&["patch", "node", "node-2", "--subresource=status", "-p", &not_ready]);
    it.shape_with("connect -", plane.kubeconfig("dev"));
    it.shape("namespace create dev shop");
    plane.kubectl(&["-n", "shop", "create", "deployment", "web", "--image=app:1"]);
    for line in ["sign-in dev", "status dev", "status", "attention", "kinds dev", "get dev deploy -n shop"] {
        it.shape(line);
    }
    let yaml = it.user.ok("object yaml dev deploy web -n shop");
    it.shape_with("object edit dev deploy web -n shop -f -", yaml.replace("app:1", "app:2"));
    for line in [
        "object show dev deploy web -n shop",
        "object yaml dev deploy web -n shop",
        "object scale dev deploy web 2 -n shop",
        "object restart dev deploy web -n shop",
        "object delete dev deploy web -n shop --yes",
        "object cordon dev node-1",
        "object uncordon dev node-1",
        "object drain dev node-1 --yes",
    ] {
        it.shape(line);
    }
    it.shape("diagnostics");
    let keychain = Keychain::start();
    it.user.computer.env.extend(keychain.env());
    it.shape("vault use-keychain");
    it.assert_is_snapshot("json_cluster");
}

#[test]
fn json_of_a_running_pod() {
    let Some(kubelet) = Kubelet::start() else { return };
    let mut it = Transcript::of(User::new());
    let script = "mkdir /w; httpd -p 8402 -h /w; echo started; sleep 999";
    kubelet.run_deployment("shop", "web", 1, Kubelet::pod_spec(&[("main", script)]));
    it.user.pipe("connect -", kubelet.plane().kubeconfig("dev")).ok();
    kubelet.ready_pods("shop", "web", 1);
    // These go on, so each is read up to the end of its first value.
    for line in ["pod logs dev deploy/web -n shop -f", "pod forward dev deploy/web -n shop :8402"] {
        let mut child = it.user.start(&format!("{line} -o json"), "");
        let mut printed = String::new();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        while serde_json::from_str::<serde_json::Value>(&printed).is_err() {
            assert!(output.read_line(&mut printed).unwrap() > 0, "{line} ended after {printed:?}");
        }
        child.kill().and_then(|()| child.wait()).unwrap();
        it.add_shape(line, &printed);
    }
    it.assert_is_snapshot("json_pod");
}

#[test]
fn json_of_a_cluster_on_machines() {
    let Some(network) = Network::start() else { return };
    let (mut it, machine) = (Transcript::of(User::new()), network.add(MachineOptions::default()));
    it.user.add_account("key", "ssh", json!({"user": "ops", "privateKey": network.client_key()}));
    let spec = json!({
        "name": "lab", "provider": "ssh", "account": "key", "settings": {"mirror": network.mirror()},
        "pools": [{"name": "servers", "role": "control-plane", "hosts": [machine.address()]}],
    });
    let waiting = Waiting::start(&it.user, &spec);
    it.alias(&waiting.id, "ID");
    it.shape(&format!("operation cancel {}", waiting.id));
    let retry = format!("operation retry {} --agree", waiting.id);
    drop(waiting);
    it.shape(&retry);

    let node = it.shape("machines lab")[0]["name"].as_str().unwrap().to_owned();
    it.alias(&node, "MACHINE");
    it.shape(&format!("logs lab {node}"));
    it.shape("run lab");
    it.shape("snapshot take lab");
    let snapshot = it.shape("snapshot list lab")[0]["name"].as_str().unwrap().to_owned();
    it.alias(&snapshot, "SNAPSHOT");
    it.shape_with(&format!("snapshot download lab {snapshot} saved.age"), "a made-up passphrase");
    it.shape(&format!("snapshot restore lab {snapshot} --yes"));
    it.assert_is_snapshot("json_machines");
}
