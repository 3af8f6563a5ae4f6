//! What the real provider sends: its requests against the OpenAPI file, and its user data against cloud-init.

use std::panic::catch_unwind;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_clouds::Exchange;
use keelyard_clouds::hetzner::Options;
use keelyard_matrix::checks::succeeded;
use keelyard_matrix::hetzner::{HetznerWorld, Setup, spec};
use keelyard_matrix::{Lab, Rig, World};
use keelyard_model::{ClusterSpec, Pool};
use keelyard_testbed::assert_no_secret_in;
use serde_json::{Value, json};

use super::client::server;
use super::openapi::OPENAPI;
use crate::cloud_init::{CloudInit, folder_of};
use crate::logs::assert_accepted;
use crate::tools::assert_faults;

const OWN_CONFIG: &str = "#cloud-config
# A comment.
packages: [htop]
write_files:
  - path: /etc/motd
    permissions: '0644'
    content: |
      hello
";
const OWN_SCRIPT: &str = "#!/bin/sh\necho \"it's: $HOME\" > /root/note\n";
/// The format's name and the algorithm, which the one-time host key shares with any Ed25519 key.
const START_OF_EVERY_KEY: &str = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW";

const WRITES: &[&str] = &[
    "DELETE /v1/firewalls/N",
    "DELETE /v1/load_balancers/N",
    "DELETE /v1/networks/N",
    "DELETE /v1/placement_groups/N",
    "DELETE /v1/primary_ips/N",
    "DELETE /v1/servers/N",
    "DELETE /v1/ssh_keys/N",
    "DELETE /v1/volumes/N",
    "POST /v1/firewalls",
    "POST /v1/firewalls/N/actions/apply_to_resources",
    "POST /v1/firewalls/N/actions/set_rules",
    "POST /v1/load_balancers",
    "POST /v1/load_balancers/N/actions/add_service",
    "POST /v1/load_balancers/N/actions/add_target",
    "POST /v1/load_balancers/N/actions/attach_to_network",
    "POST /v1/load_balancers/N/actions/enable_public_interface",
    "POST /v1/networks",
    "POST /v1/placement_groups",
    "POST /v1/primary_ips",
    "POST /v1/servers",
    "POST /v1/servers/N/actions/poweron",
    "POST /v1/servers/N/actions/shutdown",
    "POST /v1/ssh_keys",
    "PUT /v1/primary_ips/N",
];

fn run<T>(test: impl AsyncFnOnce(Lab<HetznerWorld>) -> T) -> T {
    let cloud = Options { implicit_ips_survive: true, ..Options::default() };
    Lab::run(|faults| HetznerWorld::new(faults, Setup { cloud, ..Setup::default() }), test)
}

/// Takes things away in the console, and adds a volume as the CSI driver would.
fn meddle(world: &HetznerWorld) {
    let simulator = &world.simulator;
    let act = |kind: &str, resource: &Value, action: &str, body| {
        simulator.call("POST", &format!("/{kind}/{}/actions/{action}", resource["id"]), body);
    };
    let (balancer, firewall) = (&simulator.list("load_balancers")[0], &simulator.list("firewalls")[0]);
    let port = json!({"listen_port": balancer["services"][0]["listen_port"]});
    act("load_balancers", balancer, "delete_service", port);
    let target =
        json!({"type": "label_selector", "label_selector": balancer["targets"][0]["label_selector"]});
    act("load_balancers", balancer, "remove_target", target);
    act("load_balancers", balancer, "disable_public_interface", Value::Null);
    act(
        "load_balancers",
        balancer,
        "detach_from_network",
        json!({"network": balancer["private_net"][0]["network"]}),
    );
    act("firewalls", firewall, "remove_from_resources", json!({"remove_from": [firewall["applied_to"][0]]}));
    let worker = simulator.list("servers").pop().expect("a server");
    act("servers", &worker, "poweroff", Value::Null);
    let labels =
        json!({"keelyard/cluster": worker["labels"]["keelyard/cluster"], "managed-by": "csi-driver"});
    simulator.make("volume", json!({"name": "pvc-1", "size": 10, "server": worker["id"], "labels": labels}));
}

async fn survey_and_delete_from_kops(rig: &Rig, world: &HetznerWorld) {
    let account = rig.now(|| {
        world.simulator.seed_kops("shop.k8s.local", 50);
        world.simulator.seed_strays();
        world.account().expect("an account")
    });
    rig.call("lab", async |provider, subject| {
        let cloud = provider.cloud().expect("a cloud");
        cloud.estimate(&subject.spec, &account).await.expect("an estimate");
        cloud.view(subject).await.expect("a view");
        let survey = cloud.survey(&account).await.expect("a survey");
        let kops = &survey.clusters.iter().find(|found| found.tool == "kops").expect("the kops cluster").id;
        let view = cloud.view_found(&account, kops).await.expect("a view");
        let instance = view.groups[0].instances[0].id.clone();
        cloud.delete_instances(&account, kops, &[instance]).await.expect("a deletion");
    })
    .await;
}

fn operation(exchange: &Exchange) -> String {
    let segments = exchange.path.split('/').map(|part| if part.parse::<u64>().is_ok() { "N" } else { part });
    format!("{} {}", exchange.method, segments.collect::<Vec<_>>().join("/"))
}

#[test]
fn the_requests_of_a_cluster_s_whole_life_fit_the_specification() {
    let Some(openapi) = OPENAPI.find() else { return };
    let log = run(async |lab| {
        let Lab { rig, world } = &lab;
        let mut wanted = spec(3, 1);
        lab.apply_once(&wanted).await;
        wanted.pools[1].machine_type = Some("cax11".into());
        lab.apply_once(&wanted).await;
        wanted.settings.insert("allowedRanges".into(), json!(["203.0.113.0/24"]));
        wanted.settings.insert("publicPorts".into(), json!([80, 443]));
        lab.apply_once(&wanted).await;
        rig.now(|| meddle(world));
        lab.apply_once(&wanted).await;
        survey_and_delete_from_kops(rig, world).await;
        succeeded(lab.destroy(true).await);

        let mut small = spec(1, 1);
        small.settings.insert("apiAccess".into(), json!("primary-ip"));
        lab.apply_once(&small).await;
        succeeded(lab.destroy(true).await);
        rig.now(|| world.simulator.requests())
    });
    assert_faults(&openapi.faults(&log), &[]);
    assert_accepted(&log, WRITES, operation);
}

fn with_every_kind_of_user_data() -> ClusterSpec {
    let mut wanted = spec(1, 1);
    for (name, settings) in [
        ("config", json!({"userData": OWN_CONFIG})),
        ("script", json!({"userData": OWN_SCRIPT})),
        ("private", json!({"publicAddress": false})),
        ("both", json!({"publicAddress": false, "userData": OWN_SCRIPT})),
    ] {
        let settings = serde_json::from_value(settings).expect("settings");
        wanted.pools.push(Pool { name: name.into(), settings, ..wanted.pools[1].clone() });
    }
    for (setting, value) in
        [("network", json!("own")), ("cloudController", json!(true)), ("csi", json!(true))]
    {
        wanted.settings.insert(setting.into(), value);
    }
    wanted
}

/// The account's token, k3s's two tokens, the cluster's SSH key and the admin's key.
async fn secrets(rig: &Rig, world: &HetznerWorld) -> Vec<String> {
    let mut secrets = vec![rig.now(|| world.simulator.token())];
    let cluster = rig.cluster("lab").await;
    let vault = rig.store.secrets(cluster.id()).await.expect("the vault");
    for (entry, field) in [("k3s/tokens", "server"), ("k3s/tokens", "agent"), ("k3s/ssh-key", "private")] {
        let (_, secret) = vault.iter().find(|(name, _)| name.ends_with(entry)).expect(entry);
        let fields: Value = serde_json::from_str(secret.expose()).expect("JSON");
        let lines = fields[field].as_str().expect(field).lines();
        let own: Vec<_> = lines.filter(|line| line.len() >= 40 && *line != START_OF_EVERY_KEY).collect();
        assert!(!own.is_empty(), "nothing to search for in {entry}");
        secrets.extend(own.into_iter().map(str::to_owned));
    }
    let kubeconfig: Value =
        serde_saphyr::from_str(rig.kubeconfig().expect("a kubeconfig").expose()).expect("YAML");
    let key = kubeconfig["users"][0]["user"]["client-key-data"].as_str().expect("the admin's key");
    secrets.push(key.to_owned());
    secrets
}

#[test]
fn user_data_passes_cloud_init_and_holds_no_secret() {
    let Some(cloud_init) = CloudInit::fetch() else { return };
    let (mut sent, secrets) = run(async |lab| {
        let Lab { rig, world } = &lab;
        let network = json!({
            "name": "own",
            "ip_range": "10.7.0.0/16",
            "subnets": [{"type": "cloud", "network_zone": "eu-central", "ip_range": "10.7.0.0/24"}],
            "routes": [{"destination": "0.0.0.0/0", "gateway": "10.7.0.2"}],
        });
        rig.now(|| {
            let network = world.simulator.make("network", network);
            world.simulator.make("server", server("nat", json!({"networks": [network]})));
        });
        let mut wanted = with_every_kind_of_user_data();
        lab.apply_once(&wanted).await;
        // This machine is ordered when every secret exists.
        wanted.pools[1].count = Some(2);
        lab.apply_once(&wanted).await;
        (rig.now(|| world.simulator.user_data()), secrets(rig, world).await)
    });
    sent.retain(|(name, _)| name != "nat");
    assert_eq!(sent.len(), 7);
    let of = |pool: &str| &sent.iter().find(|(name, _)| name.contains(pool)).expect(pool).1;
    assert!(of("config").contains("htop") && of("script").contains(&STANDARD.encode(OWN_SCRIPT)));
    assert!(of("private").contains("bootcmd") && !of("workers").contains("bootcmd"));

    let folder = folder_of(sent.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    assert_faults(&cloud_init.faults(folder.path()), &[]);
    let secrets: Vec<_> = secrets.iter().map(String::as_str).collect();
    assert_no_secret_in(folder.path(), &secrets);
    for secret in &secrets {
        let leak = format!("{}runcmd: [{}]\n", of("workers"), STANDARD.encode(format!("echo {secret}")));
        let folder = folder_of([("leak", leak.as_str())]);
        assert!(catch_unwind(|| assert_no_secret_in(folder.path(), &secrets)).is_err(), "a leak was missed");
    }
}
