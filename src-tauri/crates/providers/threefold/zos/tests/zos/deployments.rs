use keelyard_model::ErrorCode;
use keelyard_tfchain::KeyType;
use keelyard_zos::{
    Data, Deployment, DeploymentData, GIB, K3sMachine, Progress, State, Workload, check_machine_name,
    check_network_name, check_token, random_token,
};
use serde_json::{Value, from_value, json, to_value};

use crate::support::{SSH_KEY, TOKEN, VECTORS, bytes, cases, identity, master, text, vector, vector_json};

#[test]
fn challenges_hashes_and_signatures_match_the_official_client() {
    let (ed25519, sr25519) = (identity("user", KeyType::Ed25519), identity("user", KeyType::Sr25519));
    for case in cases("deployments") {
        let mut deployment: Deployment = from_value(case["deployment"].clone()).unwrap();
        let challenges: Vec<_> = deployment.workloads.iter().map(|each| each.challenge().unwrap()).collect();
        assert_eq!(json!(challenges), case["workload_challenges"]);
        assert_eq!(deployment.challenge().unwrap(), case["challenge"]);
        assert_eq!(deployment.hash().unwrap(), case["hash"]);

        let is_good = |signature| {
            sr25519.account_id().verify(KeyType::Sr25519, &bytes(&case["hash"]), &bytes(signature))
        };
        deployment.sign(&sr25519).unwrap();
        let signed = to_value(&deployment).unwrap();
        assert!(is_good(&signed["signature_requirement"]["signatures"][0]["signature"]));
        assert!(is_good(&case["signature_sr25519"]));

        deployment.sign(&ed25519).unwrap();
        let signed = to_value(&deployment).unwrap();
        let signatures =
            json!([{"twin_id": 42, "signature": case["signature_ed25519"], "signature_type": "ed25519"}]);
        assert_eq!(signed["signature_requirement"]["signatures"], signatures);
        assert_eq!(from_value::<Deployment>(signed).unwrap(), deployment);
    }
}

#[test]
fn what_a_node_writes_hashes_as_it_does_there() {
    let go = &VECTORS["node_side"]["k3s_master_as_go_writes_it"];
    let deployment: Deployment = from_value(go["deployment"].clone()).unwrap();
    assert_eq!(deployment.hash().unwrap(), go["hash"]);
    assert!(deployment.same_workloads(&vector("k3s_master")));

    let light = &VECTORS["node_side"]["network_light_without_wireguard"];
    let workload: Workload = from_value(light["workload"].clone()).unwrap();
    assert_eq!(workload.challenge().unwrap(), text(&light["workload_challenge"]));
}

#[test]
fn a_machine_is_built_as_the_official_client_builds_it() {
    let mut official = vector_json("k3s_master");
    official["workloads"][2]["data"]["env"]["SSH_KEY"] = json!(SSH_KEY);
    let official: Deployment = from_value(official).unwrap();
    let ours = Deployment::new(42, official.metadata.clone(), master().workloads().unwrap());
    assert_eq!(ours.challenge().unwrap(), official.challenge().unwrap());
    assert_eq!(ours.public_ips(), 1);

    let server = Some(master().ip);
    let worker = K3sMachine { public_ipv4: false, public_ipv6: true, server, ..master() };
    let worker = Deployment::new(42, String::new(), worker.workloads().unwrap());
    assert_eq!(worker.public_ips(), 0);
    assert_eq!(worker.members()[0].server.as_deref(), Some("https://10.20.3.2:6443"));
}

#[test]
fn bad_names_sizes_and_keys_are_refused() {
    for machine in [
        K3sMachine { name: "a-b".into(), ..master() },
        K3sMachine { network: "pub".into(), ..master() },
        K3sMachine { cores: 0, ..master() },
        K3sMachine { mycelium_seed: Some("0a0b".into()), ..master() },
        K3sMachine { ssh_keys: vec!["-----BEGIN OPENSSH PRIVATE KEY-----".into()], ..master() },
    ] {
        assert_eq!(machine.workloads().unwrap_err().code, ErrorCode::Invalid);
    }
    for name in ["", "ygg", "a_b", "Master", "é", &"a".repeat(33)] {
        assert!(check_machine_name(name).is_err(), "{name}");
    }
    assert!(check_network_name("My_net1").is_ok() && check_network_name(&"a".repeat(37)).is_err());
    assert!(check_token(random_token().unwrap().expose()).is_ok());
    assert!(!check_token("secret with spaces").unwrap_err().to_string().contains("secret"));
}

#[test]
fn an_update_gives_its_version_only_to_what_changes() {
    let (before, after) = (vector("k3s_worker"), vector("k3s_update_adds_worker"));
    let mut wanted = after.workloads.clone();
    wanted.iter_mut().for_each(|workload| workload.version = 7);
    assert_eq!(before.updated(wanted.clone()).unwrap().unwrap().hash().unwrap(), after.hash().unwrap());

    wanted.reverse();
    assert_eq!(after.updated(wanted).unwrap(), None);

    let changed = |change: fn(&mut [Workload])| {
        let mut wanted = before.workloads.clone();
        change(&mut wanted);
        let next = before.updated(wanted).ok()??;
        Some(next.workloads.iter().map(|workload| workload.version).collect::<Vec<_>>())
    };
    assert_eq!(changed(|all| all[0].data = Data::Disk { size: 11 * GIB }), Some(vec![1, 0]));
    assert_eq!(changed(|all| all[0].data = Data::Disk { size: GIB }), None);
    assert_eq!(changed(|all| all[1].description = "a machine cannot change".into()), None);
}

#[test]
fn members_are_read_from_any_layout() {
    let written = vector_json("k3s_master").to_string();
    let renamed = written.replace("masterdisk", "master_disk").replace("masterip", "master_pubip");
    for layout in [written, renamed] {
        let mut json: Value = serde_json::from_str(&layout).unwrap();
        json["workloads"][1]["result"] = json!({"state": "ok", "data": {"ip": "203.0.113.7/24", "ip6": ""}});
        json["workloads"][2]["result"] =
            json!({"state": "ok", "data": {"ygg_ip": "300::1", "mycelium_ip": "400::1"}});
        json["workloads"].as_array_mut().unwrap().reverse();
        let member = from_value::<Deployment>(json).unwrap().members().remove(0);
        assert!(member.is_master() && member.wants_ipv4 && !member.wants_ipv6);
        assert_eq!((member.disk, member.root_disk, member.state), (20 * GIB, 2 * GIB, State::Ok));
        assert_eq!((member.public_ipv4, member.public_ipv6), ("203.0.113.7".parse().ok(), None));
        assert_eq!((member.planetary_ip, member.mycelium_ip), ("300::1".parse().ok(), "400::1".parse().ok()));
        assert_eq!(member.token.unwrap().expose(), TOKEN);
    }
    let workers = vector("k3s_update_adds_worker").members();
    let read: Vec<_> = workers.iter().map(|each| (&*each.name, each.is_master(), each.root_disk)).collect();
    assert_eq!(read, [("worker1", false, 500 << 20), ("worker2", false, 2 * GIB)]);
}

#[test]
fn neither_debug_output_nor_a_failure_shows_a_secret() {
    let mut deployment = vector("k3s_master");
    deployment.workloads.extend(vector("network_access_node").workloads);
    let said = format!("no boot\n\u{1b}[2J {}", deployment.workloads[3].challenge().unwrap());
    let said = format!("token {TOKEN}, \"K3S_TOKEN\":\"anotherToken\" {said}");
    deployment.workloads[2].result.state = State::Error;
    deployment.workloads[2].result.message = said;

    let Progress::Failed(failure) = deployment.progress() else { panic!("it has failed") };
    assert!(failure.contains("no boot") && !failure.contains(['\n', '\u{1b}']), "{failure}");
    let members = deployment.members();
    let shown = format!("{failure} {deployment:?} {members:?} {} {:?}", members[0].message, master());
    for secret in [TOKEN, "anotherToken", "yvazQVOvsrV7", "xJBLaufut6Mq", "0001020304050607"] {
        assert!(!shown.contains(secret), "{secret} is in {shown}");
    }
}

#[test]
fn a_contracts_note_is_bounded_and_read_tolerantly() {
    let ours = DeploymentData::network("demonet", "kubernetes/master", "c1");
    let written = r#"{"version":3,"type":"network","name":"demonet","projectName":"kubernetes/master","keelyard":"c1"}"#;
    assert_eq!(ours.text().unwrap(), written);
    assert_eq!(DeploymentData::parse(written), Some(ours));
    let theirs = DeploymentData::parse(&vector("k3s_master").metadata).unwrap();
    assert!(theirs.is_kubernetes() && theirs.keelyard.is_none());
    assert!(["", "text", "{}", "7"].iter().all(|text| DeploymentData::parse(text).is_none()));
    assert!(DeploymentData::kubernetes(&"n".repeat(500), "p", "c1").text().is_err());
}
