use keelyard_clouds::harvester::{Host, User as Member};
use keelyard_clouds::{SkeLab, hetzner};
use serde_json::{Value, json};

use crate::computer::server;
use crate::mirror;
use crate::transcript::Transcript;
use crate::user::User;

fn hetzner_spec(name: &str) -> Value {
    json!({
        "name": name, "provider": "hetzner", "account": "test", "location": "fsn1",
        "pools": [{"name": "servers", "role": "control-plane", "count": 1, "machineType": "cx23"}],
    })
}

/// No server is ever made for its clusters, so none is dialled.
#[test]
fn json_of_a_cloud() {
    let simulator = hetzner::Simulator::new(hetzner::Options::default());
    let (mut it, served) = (Transcript::of(User::new()), simulator.serve());
    simulator.seed_kops("shop.k8s.local", 2);
    simulator.seed_strays();
    simulator.fail_request("POST", "/servers", usize::MAX, "resource_limit_exceeded");
    let env = &mut it.user.computer.env;
    env.push(("KEELYARD_K3S_MIRROR".into(), mirror::address().into()));
    env.push(("HCLOUD_TOKEN".into(), simulator.token()));
    env.push(("HCLOUD_ENDPOINT".into(), served.endpoint().into()));

    let fields = json!({"token": simulator.token(), "endpoint": served.endpoint()});
    it.shape_with("account add test --provider hetzner -f -", &fields);
    it.shape_with("account add test --provider hetzner -f - --replace", &fields);
    it.user.computer.write("one.json", hetzner_spec("one"));
    it.user.computer.write("two.json", hetzner_spec("two"));
    it.user.pipe("connect -", server().kubeconfig("shop")).ok();
    for line in [
        "account found",
        "account test test",
        "account survey test",
        "account survey test kops/shop.k8s.local",
        "choices hetzner --account test",
        "plan -f one.json",
        "plan -f one.json -f two.json",
        "attach shop test kops/shop.k8s.local",
        "cloud shop",
        "pools shop",
        "delete-machines shop --pool nodes-fsn1 --yes",
        "forget shop",
    ] {
        it.shape(line);
    }

    let line = "apply -f one.json -f two.json --yes";
    let failed = it.user.run(&format!("{line} -o json"));
    assert_eq!(failed.code, 1, "{}", failed.stderr);
    let id = it.add_shape(line, &failed.stdout)[0]["operation"]["id"].as_str().unwrap().to_owned();
    it.alias(&id, "ID");
    it.shape(&format!("operation roll-back {id}"));
    it.user.ok("forget two");
    for line in ["restore two", "destroy two --yes", "account remove test"] {
        it.shape(line);
    }
    it.assert_is_snapshot("json_cloud");
}

#[test]
fn json_of_a_managed_service() {
    let (mut it, lab) = (Transcript::of(User::new()), SkeLab::start());
    it.user.add_account("test", "stackit-ske", lab.account_json());
    it.user.computer.write("demo.yaml", lab.cluster_yaml());
    lab.seed_creating("pending");
    lab.seed_creating("unwanted");
    for line in [
        "account survey test",
        "account connect test pending",
        "account cancel test unwanted --yes",
        "apply -f demo.yaml --yes",
        "apply --yes -f demo.yaml",
        "set demo pools.workers.max=4 --dry-run",
        "set demo pools.workers.max=4 --yes",
        "scale demo workers 3 --yes",
        "stop demo --yes",
        "start demo",
        "run demo hibernate --yes",
    ] {
        it.shape(line);
    }
    it.assert_is_snapshot("json_managed");
}

#[test]
fn json_of_scoped_credentials() {
    let (mut it, host) = (Transcript::of(User::new()), Host::shared());
    host.follow("other-vms");
    let fields = json!({"kubeconfig": host.kubeconfig(Member::Admin), "address": host.url()});
    it.user.add_account("test", "harvester", fields);
    for line in [
        "guest issue shop --account test -n other-vms --lifetime 2h",
        "guest rotate shop --yes",
        "guest revoke shop --yes",
    ] {
        it.shape(line);
    }
    it.assert_is_snapshot("json_guests");
}

#[test]
fn json_of_an_accounts_facts() {
    let grid = keelyard_clouds::threefold::Simulator::new(Default::default());
    let (mut it, served) = (Transcript::of(User::new()), grid.serve());
    it.user.add_account("test", "threefold", served.account_json());
    it.shape("account show test");
    it.assert_is_snapshot("json_facts");
}
