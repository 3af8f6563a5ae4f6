use keelyard_clouds::Power;
use keelyard_clouds::threefold::node::{ACCESS, HIDDEN, IPV6_ONLY, LIGHT, NEARLY_FULL};
use keelyard_clouds::threefold::{Kyc, Layout};
use serde_json::{Value, json};

use super::user::{User, VECTORS, edited, known, signed};

const DEPLOY: &str = "zos.deployment.deploy";
const GET: &str = "zos.deployment.get";

#[tokio::test(start_paused = true)]
async fn the_official_clients_cluster_runs_grows_pauses_and_ends() {
    let user = User::new();
    user.deploy(ACCESS, known("network_access_node"), 0).await;
    user.deploy(HIDDEN, known("network_hidden_node"), 0).await;
    let master = user.deploy(ACCESS, known("k3s_master"), 1).await;
    let worker = user.deploy(HIDDEN, known("k3s_worker"), 0).await;
    assert_eq!(user.grid.check_network("demonet"), Ok(()));
    let keys = &VECTORS["wireguard"]["keys"];
    let file = |private: &Value| {
        let (private, public) = (private.as_str().unwrap(), keys[0]["public"].as_str().unwrap());
        let peer = format!(
            "PublicKey = {public}\nAllowedIPs = 10.20.0.0/16, 100.64.0.0/16\nEndpoint = 203.0.113.10:3011"
        );
        format!("[Interface]\nAddress = 100.64.20.2/32\nPrivateKey = {private}\n[Peer]\n{peer}")
    };
    assert_eq!(user.grid.check_wireguard_file("demonet", &file(&keys[2]["private"])), Ok(()));
    assert!(user.grid.check_wireguard_file("demonet", &file(&keys[0]["private"])).is_err());

    let topology = user.grid.topology();
    assert_eq!((topology.networks.len(), topology.servers.len()), (1, 2));
    let address = topology.servers[0].public_ip.unwrap();
    assert!(address.is_multicast());
    assert_eq!(user.grid.chain().contract(master).unwrap().ips[0].ip, format!("{address}/24"));
    let asked = json!({"contract_id": master});
    let got = user.call(ACCESS, GET, asked.clone()).await.unwrap();
    assert_ne!(got["workloads"], user.call(ACCESS, GET, asked.clone()).await.unwrap()["workloads"]);
    let machine = got["workloads"].as_array().unwrap().iter().find(|it| it["name"] == "master").unwrap();
    let go = &VECTORS["node_side"]["k3s_master_as_go_writes_it"]["deployment"];
    assert_eq!(machine["data"], go["workloads"][2]["data"]);

    let grown = known("k3s_update_adds_worker");
    for (pointer, version, refusal) in [
        ("/version", 2, "expecting deployment version 1, got 2"),
        ("/workloads/1/version", 1, "workload 'zmachine' does not support upgrade"),
        ("/workloads/3/version", 0, "invalid version number for workload 'worker2'"),
    ] {
        let error = user.update(HIDDEN, edited(grown.clone(), pointer, version), worker).await.unwrap_err();
        assert!(error.starts_with(refusal), "{error}");
    }
    user.update(HIDDEN, grown, worker).await.unwrap();
    let held = user.call(HIDDEN, "zos.network.list_private_ips", json!({"network_name": "demonet"})).await;
    assert_eq!(held, Ok(json!(["10.20.4.2", "10.20.4.3"])));
    user.update(HIDDEN, edited(known("k3s_worker"), "/version", 2), worker).await.unwrap();
    assert_eq!(user.outcome(HIDDEN, worker, "worker2").await, "deleted deleted by an update");

    user.grid.chain().start_grace_period(master);
    assert_eq!(user.outcome(ACCESS, master, "master").await, "paused");
    assert_eq!(user.grid.topology().servers[0].power, Power::Off);
    user.grid.chain().end_grace_period(master, true);
    assert_eq!(user.grid.topology(), topology);
    user.grid.chain().cancel_contract(master);
    assert_eq!(user.call(ACCESS, GET, asked).await.unwrap_err(), "deployment not found");
    user.call(ACCESS, DEPLOY, signed(known("k3s_master"), master)).await.unwrap();
    assert!(
        user.outcome(ACCESS, master, "master").await.starts_with("error failed to get deployment contract")
    );
    assert_eq!(
        user.grid.resources().iter().map(|it| it.kind).collect::<Vec<_>>(),
        ["network", "network", "machine"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_node_checks_the_deployment_at_once_and_the_contract_later() {
    let user = User::new();
    let network = known("network_single_node");
    let contract = user.contract(ACCESS, &network, 0);
    let refusal = async |deployment| user.call(ACCESS, DEPLOY, deployment).await.unwrap_err();
    let good = signed(network.clone(), contract);
    assert_eq!(refusal(edited(good.clone(), "/description", "changed")).await, "failed to verify signature");
    let hyphen = signed(edited(network.clone(), "/workloads/0/name", "demo-net"), contract);
    assert!(refusal(hyphen).await.contains("unsupported character"));
    user.grid.set_kyc(Kyc::Pending);
    assert_eq!(refusal(good.clone()).await, "user with twin id 42 is not verified");
    user.grid.set_kyc(Kyc::Verified);

    let other = signed(edited(network.clone(), "/description", "changed"), contract);
    user.call(ACCESS, DEPLOY, other).await.unwrap();
    assert_eq!(
        user.outcome(ACCESS, contract, "demonet").await,
        "error contract hash does not match deployment hash"
    );
    assert_eq!(refusal(good.clone()).await, "exists");
    assert!(refusal(signed(network.clone(), 999)).await.starts_with("global workload with the same name"));
    user.call(HIDDEN, DEPLOY, good).await.unwrap();
    assert_eq!(user.outcome(HIDDEN, contract, "demonet").await, "error invalid node address in contract");
    user.call(IPV6_ONLY, DEPLOY, signed(network, 999)).await.unwrap();
    assert!(
        user.outcome(IPV6_ONLY, 999, "demonet").await.starts_with("error failed to get deployment contract")
    );
}

#[tokio::test(start_paused = true)]
async fn workloads_fail_when_the_node_cannot_run_them() {
    let user = User::new();
    let fails = async |node, deployment, public_ips, name, why| {
        let contract = user.deploy(node, deployment, public_ips).await;
        let outcome = user.outcome(node, contract, name).await;
        assert!(outcome.starts_with("error") && outcome.contains::<&str>(why), "{outcome}");
        user.grid.chain().cancel_contract(contract);
    };
    let master = || known("k3s_master");
    let at = |ip: &str| edited(master(), "/workloads/2/data/network/interfaces/0/ip", ip);
    fails(ACCESS, master(), 1, "master", "could not get network").await;
    user.deploy(ACCESS, known("network_access_node"), 0).await;
    let second = edited(known("network_single_node"), "/workloads/0/name", "second");
    fails(ACCESS, second.clone(), 0, "second", "port already in use").await;
    fails(LIGHT, second, 0, "second", "unknown workload type").await;
    fails(ACCESS, master(), 0, "masterip", "required 1 ips while contract has 0").await;
    fails(ACCESS, at("10.20.3.1"), 1, "master", "is reserved").await;
    fails(ACCESS, at("10.20.4.2"), 1, "master", "not part of local nr subnet").await;
    fails(ACCESS, edited(master(), "/workloads/2/data/flist", "missing.flist"), 1, "master", "404").await;
    fails(NEARLY_FULL, master(), 1, "master", "cannot fulfil required memory").await;
    fails(NEARLY_FULL, master(), 1, "masterdisk", "not enough space").await;
    user.grid.fail_workload(3, "no luck");
    fails(ACCESS, master(), 1, "master", "no luck").await;
    user.deploy(ACCESS, master(), 1).await;
    fails(ACCESS, edited(master(), "/description", "twin"), 1, "master", "already in use").await;
}

#[tokio::test(start_paused = true)]
async fn a_wrong_peer_splits_the_network() {
    for (field, wrong, why) in [
        ("endpoint", json!("203.0.113.10:3012"), "endpoint"),
        ("wireguard_public_key", VECTORS["wireguard"]["keys"][2]["public"].clone(), "nobody has the key"),
        ("allowed_ips", json!(["100.64.0.0/16"]), "has no peer"),
    ] {
        let user = User::new();
        let hidden =
            edited(known("network_hidden_node"), &format!("/workloads/0/data/peers/0/{field}"), wrong);
        user.deploy(ACCESS, known("network_access_node"), 0).await;
        user.deploy(HIDDEN, hidden, 0).await;
        user.deploy(ACCESS, known("k3s_master"), 1).await;
        user.deploy(HIDDEN, known("k3s_worker"), 0).await;
        let error = user.grid.check_network("demonet").unwrap_err();
        assert!(error.contains(why), "{error}");
        assert_eq!(user.grid.topology().networks.len(), 2);
    }
}

#[tokio::test(start_paused = true)]
async fn other_tools_leave_connected_clusters_without_metal() {
    let grid = User::new().grid;
    for (layout, name, contracts) in [(Layout::Go, "shop", 4), (Layout::TypeScript, "blog", 5)] {
        let seeded = grid.seed_cluster(layout, name);
        assert_eq!(seeded.contracts.len(), contracts);
        for node in [HIDDEN, IPV6_ONLY, ACCESS] {
            grid.seed_worker(&seeded.master, &format!("{name}{node}"), node);
            assert_eq!(grid.check_network(&seeded.network), Ok(()));
        }
    }
    assert_eq!(grid.machines().iter().filter(|machine| machine.state == "ok").count(), 12);
    assert_eq!(grid.topology().servers, []);
    assert_eq!(grid.seed_network("shared", "10.9.0.0/16", &[HIDDEN, NEARLY_FULL, ACCESS]).len(), 3);
    assert_eq!(grid.check_network("shared"), Ok(()));
    grid.seed_strays();
    assert_eq!(grid.resources().len(), grid.deployments().len() + 2);
}
