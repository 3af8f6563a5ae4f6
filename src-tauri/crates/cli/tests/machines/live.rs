//! Real k3s on machines that you name. docs/providers/ssh.md says how to run it.

use std::{env, fs};

use serde_json::json;

use crate::computer::Computer;

fn setting(name: &str) -> Option<String> {
    env::var(format!("KEELYARD_LIVE_{name}")).ok().filter(|value| !value.is_empty())
}

/// Uninstalls k3s also after a failure, since the vault that could do so later goes with the test.
struct Cleanup<'a>(&'a Computer);

impl Drop for Cleanup<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0.run(&["destroy", "live", "--yes"]).stderr);
        }
    }
}

#[test]
#[ignore = "installs k3s on the machines in KEELYARD_LIVE_SERVERS, as KEELYARD_LIVE_ACCOUNT"]
fn real_k3s_is_created_restored_and_destroyed() {
    let required = |name| setting(name).unwrap_or_else(|| panic!("set KEELYARD_LIVE_{name}"));
    let list = |hosts: String| hosts.split(',').map(|host| host.trim().to_owned()).collect::<Vec<_>>();
    let account = fs::canonicalize(required("ACCOUNT")).unwrap();
    let (servers, workers) = (list(required("SERVERS")), setting("WORKERS").map(list).unwrap_or_default());
    let mut pools = vec![json!({"name": "servers", "role": "control-plane", "hosts": servers})];
    if !workers.is_empty() {
        pools.push(json!({"name": "workers", "role": "worker", "hosts": workers}));
    }
    let settings = json!({"apiAddress": setting("API_ADDRESS"), "jumpHost": setting("JUMP_HOST"), "mirror": setting("MIRROR")});
    let spec =
        json!({"name": "live", "provider": "ssh", "account": "live", "pools": pools, "settings": settings});

    // The real home is for known_hosts and `~/` in the account file. The data folder stays a temporary one.
    let mut computer = Computer::new();
    computer.env.extend(env::vars().filter(|(name, _)| name == "HOME" || name == "SSH_AUTH_SOCK"));
    computer.ok(&["account", "add", "live", "--provider", "ssh", "-f", account.to_str().unwrap()]);
    let spec = computer.write("spec.json", spec);
    let _cleanup = Cleanup(&computer);
    computer.ok(&["apply", "-f", &spec, "--yes"]);
    assert_eq!(computer.ok(&["plan", "-f", &spec]).trim(), "Nothing to do.");

    let kubeconfig = computer.write("kubeconfig", computer.ok(&["kubeconfig", "live"]));
    let cache = computer.path("cache");
    let kubectl = |arguments: &str| {
        let common = ["--kubeconfig", &kubeconfig, "--cache-dir", &cache];
        computer.kubectl(&common.into_iter().chain(arguments.split(' ')).collect::<Vec<_>>()).ok()
    };
    kubectl("-n kube-system wait deployment/coredns --for=create --timeout=5m");
    kubectl("-n kube-system rollout status deployment/coredns --timeout=5m");
    kubectl("create configmap kept");
    computer.ok(&["snapshot", "take", "live"]);
    kubectl("delete configmap kept");
    let snapshots = computer.json(&["snapshot", "list", "live"]);
    computer.ok(&["snapshot", "restore", "live", snapshots[0]["name"].as_str().unwrap(), "--yes"]);
    kubectl("get configmap kept");
    computer.ok(&["run", "live", "renew-certificates", "--yes"]);
    assert_eq!(computer.json(&["status", "live"])["nodes"]["ready"], servers.len() + workers.len());
    computer.ok(&["destroy", "live", "--yes"]);
}
