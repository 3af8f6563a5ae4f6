//! An account and a cluster of each provider, and operations that end in every way.

use keelyard_clouds::harvester::{self, Rancher};
use keelyard_clouds::{AlibabaLab, HarvesterLab, HetznerLab, SkeLab, StackitLab, ThreeFoldLab};
use keelyard_testbed::{Machine, MachineOptions, Network, eventually};
use serde_json::{Value, json};

use super::GRID_TOKEN;
use crate::computer::{admin, kubeconfig};
use crate::user::{User, yaml};
use crate::waiting::Waiting;

const NEEDS_ROOT: &str = "machines need root";

/// Adds an account, and gives a lab's spec with one machine a pool. Both are named after the provider.
fn prepare(user: &User, account: String, cluster: &str) -> Value {
    let mut spec = yaml(cluster);
    let provider = spec["provider"].as_str().unwrap().to_owned();
    user.add_account(&provider, &provider, account);
    (spec["name"], spec["account"]) = (json!(provider), json!(provider));
    spec["pools"].as_array_mut().unwrap().iter_mut().for_each(|pool| pool["count"] = json!(1));
    spec
}

fn named(name: &str, spec: &Value) -> Value {
    let mut spec = spec.clone();
    spec["name"] = name.into();
    spec
}

pub fn local(user: &User) {
    let created = user.apply(&json!({"name": "local", "provider": "local", "labels": {"env": "dev"}}));
    // Its programs would outlive a failure here.
    let stopped = user.run("stop local --yes");
    created.ok();
    stopped.ok();
}

pub fn own_machines(user: &User) {
    let network = Network::start().expect(NEEDS_ROOT);
    let [server, worker, stranger] = [(); 3].map(|()| network.add(MachineOptions::default()));
    user.add_account("ssh", "ssh", json!({"user": "ops", "privateKey": network.client_key()}));
    let spec = |name: &str, server: &Machine| {
        let pool = json!({"name": "servers", "role": "control-plane", "hosts": [server.address()]});
        let settings = json!({"mirror": network.mirror()});
        json!({"name": name, "provider": "ssh", "account": "ssh", "pools": [pool], "settings": settings})
    };
    let mut both = spec("ssh", &server);
    both["pools"].as_array_mut().unwrap().push(json!({
        "name": "workers", "hosts": [worker.address()], "labels": {"tier": "gpu"}, "taints": ["gpu=true:NoSchedule"],
    }));
    user.pipe("apply -f - --yes --agree", both).ok();
    user.ok("snapshot take ssh");
    user.pipe("apply -f - --yes --allow-delete", spec("ssh", &server)).ok();

    user.apply(&spec("cancelled", &stranger)).fails("--agree");
    drop(Waiting::start(user, &spec("waiting", &stranger)));
}

pub fn hetzner(user: &User) {
    let lab = HetznerLab::start().expect(NEEDS_ROOT);
    let cluster = json!({
        "provider": "hetzner", "location": "fsn1", "settings": {"mirror": lab.mirror(), "publicPorts": [443]},
        "pools": [
            {"name": "servers", "role": "control-plane", "machineType": "cx23"},
            {"name": "workers", "role": "worker", "max": 5, "machineType": "cx33"},
        ],
    });
    let spec = prepare(user, lab.account_json(), &cluster.to_string());
    user.apply(&spec).ok();
    user.ok("set hetzner settings.publicPorts=80,443 --yes");

    lab.simulator().seed_kops("shop.k8s.local", 1);
    user.pipe("connect - --name attached", kubeconfig("attached", admin_as("attached"))).ok();
    user.ok("attach attached hetzner kops/shop.k8s.local");

    let mut killed = user.start("apply -f - --yes", &named("interrupted", &spec).to_string());
    eventually("a machine to be ordered", || {
        let servers = lab.simulator().list("servers");
        servers.iter().any(|it| it["name"].as_str().unwrap().starts_with("interrupted")).then_some(())
    });
    killed.kill().and_then(|()| killed.wait()).unwrap();

    lab.simulator().fail_request("POST", "/servers", usize::MAX, "resource_limit_exceeded");
    let fail = |name| user.apply(&named(name, &spec)).fails("operation retry");
    fail("failed");
    fail("forgotten");
    user.ok("forget forgotten");
    fail("rolled-back");
    user.ok(&format!("operation roll-back {}", user.latest_operation()));
    fail("destroyed");
    user.ok("destroy destroyed --yes");
}

/// A credential of its own, so that the cluster is not taken for one that is already connected.
fn admin_as(name: &str) -> Value {
    let mut credential = admin();
    (credential["as"], credential["as-groups"]) = (json!(name), json!(["system:masters"]));
    credential
}

pub fn stackit(user: &User) {
    let lab = StackitLab::start().expect(NEEDS_ROOT);
    let mut spec = prepare(user, lab.account_json(), &lab.cluster_yaml());
    spec["pools"][1]["settings"] = json!({"bootVolumeSize": 100, "serverLabels": {"team": "shop"}});
    user.apply(&spec).ok();
}

pub fn ske(user: &User) {
    let lab = SkeLab::start();
    user.apply(&prepare(user, lab.account_json(), &lab.cluster_yaml())).ok();
    user.ok("scale stackit-ske workers 2 --yes");
    user.ok("stop stackit-ske --yes");
    lab.seed_running("legacy");
    user.ok("account connect stackit-ske legacy --name adopted-ske");
}

pub fn alibaba(user: &User) {
    let lab = AlibabaLab::start();
    user.apply(&prepare(user, lab.account_json(), &lab.cluster_yaml())).ok();
    user.ok("scale alibaba workers 2 --yes");
    user.ok(&format!("account connect alibaba {} --name adopted-ack", lab.seed_running("legacy")));
}

pub fn harvester(user: &User) {
    let lab = HarvesterLab::start().expect(NEEDS_ROOT);
    let spec = prepare(user, lab.account_json(), &lab.cluster_yaml());
    let rancher = Rancher::start(lab.host());
    user.pipe("connect - --name rancher", rancher.kubeconfig(harvester::User::Admin)).ok();
    user.ok("namespace create rancher fleet-default");
    let issue = |rest: &str| user.ok(&format!("guest issue {rest} --account harvester -n other-vms"));
    issue("active --lifetime 30d --no-storage");
    issue("unfinished --deliver-to rancher");
    issue("partly-revoked --deliver-to rancher");
    let delivered = "/api/v1/namespaces/fleet-default/secrets/harvesterconfig-unfinished";
    lab.host().patch(delivered, &json!({"immutable": true}));
    user.run("guest rotate unfinished --yes").fails("unfinished");
    rancher.expire(harvester::User::Admin);
    user.run("guest revoke partly-revoked --yes").fails("harvesterconfig-partly-revoked");
    user.apply(&spec).ok();
}

pub fn threefold(user: &User) {
    let lab = ThreeFoldLab::start().expect(NEEDS_ROOT);
    let mut spec = prepare(user, lab.account_json(), &lab.cluster_yaml());
    spec["settings"]["token"] = GRID_TOKEN.into();
    user.apply(&spec).ok();
    user.ok("scale threefold workers 0 --yes --allow-delete");
}
