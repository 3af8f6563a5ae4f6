//! The k3s stand-in, installed by hand the way k3s's manual describes.

use std::thread;

use keelyard_testbed::{Architecture, Machine, MachineOptions, Network, Scratch, eventually, kubectl};

use crate::kube_vip;

const STABLE: &str = "v1.34.3+k3s1";
const SERVER: &str = "/var/lib/rancher/k3s/server";
const SHARED: &str = "token: for-servers\nagent-token: for-agents\nsecrets-encryption: true";

fn download(network: &Network, machine: &Machine, version: &str) {
    let url = format!("{}/releases/download/{}/k3s", network.mirror(), version.replace('+', "%2B"));
    machine.stdout(&format!("cd /usr/local/bin && curl -fsSLo new {url} && chmod +x new && mv new k3s"));
}

fn installed(network: &Network, name: &str, role: &str) -> Machine {
    let machine = network.add(MachineOptions::named(name));
    download(network, &machine, STABLE);
    let unit = format!(
        "[Service]\nType=notify\nTimeoutStartSec=180\nExecStart=/usr/local/bin/k3s {role}\n\
         [Install]\nWantedBy=multi-user.target"
    );
    machine.stdout(&format!("echo '{unit}' > /etc/systemd/system/k3s.service && systemctl enable k3s"));
    machine
}

fn configure(machine: &Machine, config: &str) {
    machine.stdout(&format!("mkdir -p /etc/rancher/k3s && echo '{config}' > /etc/rancher/k3s/config.yaml"));
}

#[track_caller]
fn start(machine: &Machine, config: &str) {
    configure(machine, config);
    machine.stdout("systemctl restart k3s || { journalctl -u k3s; false; }");
}

#[track_caller]
fn fails(machine: &Machine, script: &str, reason: &str) {
    let output = machine.run(script);
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && complaint.contains(reason),
        "`{script}` should say {reason}: {complaint}"
    );
}

#[track_caller]
fn refuses(machine: &Machine, role: &str, config: &str, reason: &str) {
    configure(machine, config);
    fails(machine, &format!("timeout 60 k3s {role}"), reason);
}

#[track_caller]
fn until(machine: &Machine, script: &str, expected: &str) {
    eventually(&format!("`{script}` to print {expected}"), || {
        (String::from_utf8_lossy(&machine.run(script).stdout).trim() == expected).then_some(())
    });
}

#[track_caller]
fn until_nodes(server: &Machine, expected: &[&str]) {
    until(server, "k3s kubectl get nodes --no-headers | awk '{print $1, $2, $3}'", &expected.join("\n"));
}

fn etcdctl(server: &Machine, arguments: &str) -> String {
    server.stdout(&format!("/usr/lib/testbed/bin/etcdctl --endpoints http://127.0.0.1:2382 {arguments}"))
}

#[test]
fn downloads_are_checkable_and_bad_settings_are_refused() {
    let Some(network) = Network::start() else { return };
    let arm =
        network.add(MachineOptions { architecture: Architecture::Aarch64, ..MachineOptions::default() });
    assert!(arm.stdout(&format!("curl -fsS {}/v1-release/channels", network.mirror())).contains(STABLE));
    let verify = format!(
        "curl -fsSL --remote-name-all '{}/releases/download/{STABLE}/{{k3s-arm64,sha256sum-arm64.txt}}' && \
         sha256sum --quiet --ignore-missing -c sha256sum-arm64.txt && sh k3s-arm64 --version",
        network.mirror()
    );
    assert!(arm.stdout(&verify).starts_with(&format!("k3s version {STABLE}")));
    network.corrupt_downloads(true);
    fails(&arm, &verify, "did NOT match");
    network.corrupt_downloads(false);
    download(&network, &arm, STABLE);
    fails(&arm, "k3s --version", "Exec format error");

    let machine = installed(&network, "one", "server");
    for (role, config, reason) in [
        ("server", "tls-sans: [a]", "not defined: -tls-sans"),
        ("agent", "secrets-encryption: true", "not defined: -secrets-encryption"),
        ("agent", "node-label: [node-role.kubernetes.io/worker=true]", "reserved label"),
        ("agent", "node-label:\n- a: b", "not a list of texts"),
        ("agent", "node-taint: [a=b:Never]", "invalid taint"),
        ("agent", "node-ip: 198.18.0.255", "not found in the host"),
        ("server", "token: [", "yaml"),
    ] {
        refuses(&machine, role, config, reason);
    }
    machine.break_k3s(true);
    fails(&machine, "systemctl start k3s || { journalctl -u k3s >&2; false; }", Machine::K3S_FAILURE);
}

#[test]
fn three_servers_and_an_agent_form_a_cluster_that_shrinks() {
    let Some(network) = Network::start() else { return };
    let [a, b, c] = ["a", "b", "c"].map(|name| installed(&network, name, "server"));
    let worker = installed(&network, "w", "agent");
    let balancer = network.balancer(&[&a, &b, &c]);
    let url = format!("https://{}:6443", balancer.address());
    let shared = format!("{SHARED}\ntls-san: [{}]", balancer.address());
    start(&a, &format!("cluster-init: true\n{shared}"));

    let joining = format!("server: {url}\n{shared}");
    refuses(&b, "server", &joining.replace("for-servers", "for-agents"), "not authorized");
    refuses(
        &b,
        "server",
        &joining.replace("for-servers", &format!("K10{:064}::server:for-servers", 0)),
        "CA hash",
    );
    refuses(&b, "server", &joining.replace("true", "false"), "mismatch between servers: secrets-encryption");
    let uncertified = network.balancer(&[&a]);
    refuses(
        &b,
        "server",
        &format!("server: https://{}:6443\n{SHARED}", uncertified.address()),
        "IP address mismatch",
    );
    let token = a.stdout(&format!("cat {SERVER}/agent-token"));
    let agent =
        format!("server: {url}\ntoken: {token}\nnode-label: [pool=one]\nnode-taint: [gpu=yes:NoSchedule]");
    download(&network, &worker, "v1.35.0+k3s1");
    refuses(&worker, "agent", &agent, "version skew");
    download(&network, &worker, "v1.33.7+k3s3");
    start(&worker, &agent);
    thread::scope(|scope| {
        for server in [&b, &c] {
            scope.spawn(|| start(server, &joining));
        }
    });
    let servers = ["a Ready control-plane,etcd", "b Ready control-plane,etcd", "c Ready control-plane,etcd"];
    until_nodes(&b, &[&servers[..], &["w Ready <none>"]].concat());

    let folder = Scratch::create();
    let admin = folder
        .write("admin", a.stdout("cat /etc/rancher/k3s/k3s.yaml").replace("https://127.0.0.1:6443", &url));
    let created =
        kubectl(&admin).args(["create", "secret", "generic", "s", "--from-literal=k=plain-words"]).output();
    assert!(created.unwrap().status.success());
    let stored = etcdctl(&c, "get /registry/secrets/default/s");
    assert!(stored.contains("k8s:enc:aescbc") && !stored.contains("plain-words"));

    download(&network, &worker, STABLE);
    start(&worker, &agent.replace("pool=one", "pool=two"));
    let facts = "k3s kubectl get node w -o jsonpath='{.metadata.labels.pool} {.spec.taints[*].key} {..kubeletVersion}'";
    until(&b, facts, &format!("one gpu {STABLE}"));
    a_budget_blocks_a_drain(&b);

    let floating = network.reserve_address();
    [&a, &b, &c].into_iter().for_each(|server| kube_vip::install(server, floating));
    kube_vip::holder_among(&[&a, &b, &c], floating);

    b.stdout("k3s kubectl annotate node a etcd.k3s.cattle.io/remove=true");
    until(&b, "k3s kubectl get node a -o yaml | grep -c 'removed-node-name: a-'", "1");
    assert_eq!(etcdctl(&b, "member list").lines().count(), 2);
    a.power_off();
    until_nodes(
        &b,
        &["a NotReady control-plane,etcd", servers[1], servers[2], "w Ready,SchedulingDisabled <none>"],
    );
    b.stdout("k3s kubectl delete node a c --timeout=90s");
    assert_eq!(etcdctl(&b, "member list").lines().count(), 1);
    assert_eq!(kube_vip::holder_among(&[&b, &c], floating), "b");

    worker.stdout("systemctl stop k3s; rm /etc/rancher/node/password; systemctl start --no-block k3s");
    until(&worker, "journalctl -u k3s | grep -om1 'Node password rejected'", "Node password rejected");
    b.stdout("k3s kubectl delete node w --timeout=90s");
    until_nodes(&b, &[servers[1], "w Ready <none>"]);
}

fn a_budget_blocks_a_drain(server: &Machine) {
    server.stdout(
        r#"k3s kubectl run app --image=none --overrides='{"spec":{"nodeName":"w"}}' &&
           k3s kubectl create pdb app --selector=run=app --min-available=1"#,
    );
    until(server, "k3s kubectl get pdb app -o jsonpath='{.status.currentHealthy}'", "1");
    fails(server, "k3s kubectl drain w --force --timeout=3s", "disruption budget");
    server.stdout("k3s kubectl delete pdb app && k3s kubectl drain w --force --timeout=90s");
}

#[test]
fn certificates_renew_when_due_and_a_snapshot_restores_on_a_new_machine() {
    let Some(network) = Network::start() else { return };
    let [old, new] = ["old", "new"].map(|name| installed(&network, name, "server"));
    let config = format!("cluster-init: true\n{SHARED}");
    start(&old, &config);
    until_nodes(&old, &["old Ready control-plane,etcd"]);
    let lasts = |days: u32| {
        ["server/tls/client-admin", "agent/client-kubelet"].map(|name| {
            let check =
                format!("openssl x509 -checkend {} -in /var/lib/rancher/k3s/{name}.crt", days * 86400);
            old.run(&check).status.success()
        })
    };
    old.age_certificates(130);
    start(&old, &config);
    assert_eq!((lasts(129), lasts(131)), ([true; 2], [false; 2]));
    old.stdout("systemctl stop k3s && k3s certificate rotate && systemctl start k3s");
    assert_eq!(lasts(364), [true; 2]);
    old.age_certificates(110);
    start(&old, &config);
    assert_eq!(lasts(364), [true; 2]);

    old.stdout(
        "k3s kubectl create secret generic kept --from-literal=k=v && k3s etcd-snapshot save --name manual",
    );
    let name = old.stdout("k3s kubectl get etcdsnapshotfiles -o jsonpath='{..snapshotName}'");
    assert!(name.starts_with("manual-old-") && old.stdout("k3s etcd-snapshot ls").contains(&name));
    let restore = format!("k3s server --cluster-reset --cluster-reset-restore-path=/root/{name}");
    fails(&old, &restore, "already in use");
    old.stdout("k3s kubectl delete secret kept && systemctl stop k3s");
    download(&network, &old, "v1.32.11+k3s1");
    fails(&old, "k3s server", "version skew");

    old.stdout(&format!("python3 -m http.server -d {SERVER}/db/snapshots 8000 >/dev/null 2>&1 &"));
    until(&new, &format!("curl -fsO http://{}:8000/{name} && echo copied", old.address()), "copied");
    configure(&new, &config);
    fails(&new, &format!("{restore} --token other"), "different token");
    new.stdout(&restore);
    start(&new, &config);
    assert_eq!(new.stdout("k3s kubectl get secret kept -o jsonpath='{.data.k}'"), "dg==");
    let token = format!("cat {SERVER}/token");
    assert_eq!(new.stdout(&token), old.stdout(&token));

    download(&network, &old, STABLE);
    old.stdout(&format!("rm -r {SERVER}/db"));
    start(&old, &format!("server: https://{}:6443\n{SHARED}", new.address()));
    until_nodes(&old, &["new Ready control-plane,etcd", "old Ready control-plane,etcd"]);
}

#[test]
fn a_lone_server_has_no_etcd_and_comes_back_after_a_reboot() {
    let Some(network) = Network::start() else { return };
    let machine = installed(&network, "unnamed", "server");
    machine.stdout(
        "mkdir -p /etc/rancher/k3s/config.yaml.d && cd /etc/rancher/k3s/config.yaml.d &&
         printf 'node-name: lone\nnode-label+: [second=2]\n' > more.yaml",
    );
    start(&machine, "node-name: replaced\nnode-label: [first=1]");
    until_nodes(&machine, &["lone Ready control-plane"]);
    assert_eq!(machine.stdout("k3s kubectl get nodes -l first=1,second=2 -o name"), "node/lone");
    fails(&machine, "k3s etcd-snapshot save", "etcd datastore disabled");
    machine.stdout("k3s kubectl create deployment app --image=none");
    until(&machine, "k3s kubectl get pods -o name | wc -l", "1");

    let boot_id = "k3s kubectl get node lone -o jsonpath='{..bootID}'";
    let first = machine.stdout(boot_id);
    machine.stdout("systemctl reboot");
    let is_new =
        format!("id=$({boot_id}) && [ $id != {first} ] && grep -c $id /proc/sys/kernel/random/boot_id");
    until(&machine, &is_new, "1");
}

#[test]
fn a_node_waits_for_an_external_cloud_controller_that_can_run() {
    let Some(network) = Network::start() else { return };
    let machine = installed(&network, "one", "server");
    start(
        &machine,
        "kubelet-arg: [cloud-provider=external]\ndisable-cloud-controller: true\ndisable: [servicelb, traefik]",
    );
    let taints = "k3s kubectl get node one -o jsonpath='{.kind} {.spec.taints[*].key}'";
    let stays_tainted = || {
        until(&machine, taints, "Node node.cloudprovider.kubernetes.io/uninitialized");
        // The controllers look once a second, and leave no sign of having done nothing.
        assert_ne!(machine.stdout(&format!("sleep 3; {taints}")), "Node");
    };
    let chart = |bootstrap: bool| {
        let chart = serde_json::json!({
            "apiVersion": "helm.cattle.io/v1", "kind": "HelmChart", "spec": {"bootstrap": bootstrap},
            "metadata": {"name": "hcloud-cloud-controller-manager", "namespace": "kube-system"},
        });
        machine.stdout(&format!("echo '{chart}' | k3s kubectl apply -f -"));
    };
    chart(true);
    stays_tainted();
    chart(false);
    machine.stdout("k3s kubectl -n kube-system create secret generic hcloud --from-literal=token=any");
    stays_tainted();

    let harvester = serde_json::json!({
        "apiVersion": "helm.cattle.io/v1", "kind": "HelmChart",
        "metadata": {"name": "harvester-cloud-provider", "namespace": "kube-system"},
        "spec": {"bootstrap": true, "valuesContent": "cloudConfig: {secretName: hcloud}"},
    });
    machine.stdout(&format!("echo '{harvester}' | k3s kubectl apply -f -"));
    until(&machine, "journalctl -u k3s | grep -om1 'no usable cloud-config'", "no usable cloud-config");
    assert_ne!(machine.stdout(taints), "Node");
    chart(true);
    until(&machine, taints, "Node");
}
