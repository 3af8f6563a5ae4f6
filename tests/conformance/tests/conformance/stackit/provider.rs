//! What the real provider sends: its requests against the OpenAPI file, and its user data against cloud-init.

use keelyard_clouds::Exchange;
use keelyard_clouds::stackit::{Simulator, sample_public_key};
use keelyard_matrix::Lab;
use keelyard_matrix::checks::succeeded;
use keelyard_matrix::stackit::{Setup, StackitWorld, spec};
use keelyard_model::{ClusterSpec, Pool};
use keelyard_testbed::assert_no_secret_in;
use serde_json::{Value, json};

use super::openapi::OPENAPI;
use crate::cloud_init::{CloudInit, folder_of};
use crate::logs::assert_accepted;
use crate::tools::assert_faults;

const WRITES: &[&str] = &[
    "POST keypairs",
    "POST networks",
    "POST networks/ID/nics",
    "POST public-ips",
    "POST security-groups",
    "POST security-groups/ID/rules",
    "POST servers",
    "POST servers/ID/start",
    "PATCH networks/ID/nics/ID",
    "PATCH volumes/ID",
    "DELETE networks/ID",
    "DELETE networks/ID/nics/ID",
    "DELETE public-ips/ID",
    "DELETE security-groups/ID",
    "DELETE security-groups/ID/rules/ID",
    "DELETE servers/ID",
    "DELETE volumes/ID",
];

fn operation(exchange: &Exchange) -> String {
    let path = exchange.path.rsplit("/eu01/").next().unwrap_or_default().trim_start_matches("/iaas/v2/");
    let segments = path.split('/').map(|part| if part.len() == 36 { "ID" } else { part });
    format!("{} {}", exchange.method, segments.collect::<Vec<_>>().join("/"))
}

fn with_every_kind_of_pool(simulator: &Simulator) -> ClusterSpec {
    let make = |path, body| simulator.call("POST", path, body)["id"].clone();
    make("/v2/keypairs", json!({"name": "own", "publicKey": sample_public_key("own")}));
    let full = json!({
        "userData": "#cloud-config\npackages: [htop]\n",
        "bootVolumeSize": 30,
        "bootVolumeClass": "storage_premium_perf2",
        "deleteBootVolume": false,
        "volumes": [make("~/volumes", json!({"availabilityZone": "eu01-1", "size": 5}))],
        "securityGroups": [make("~/security-groups", json!({"name": "own"}))],
        "affinityGroup": make("~/affinity-groups", json!({"name": "own", "policy": "soft-affinity"})),
        "allowedAddresses": ["10.42.0.0/16", "10.9.9.9"],
        "keyPair": "own",
        "serviceAccountMail": "robot@sa.stackit.example",
        "agent": true,
        "configDrive": true,
        "serverLabels": {"team": "shop"},
        "metadata": {"owner": "a b"},
    });
    let bare = json!({"userData": "#!/bin/sh\necho \"it's\"\n", "bootVolumeSource": "ephemeral", "publicAddress": false});
    let mut wanted = spec(1, 1);
    for (name, settings) in [("full", full), ("bare", bare)] {
        let settings = serde_json::from_value(settings).expect("settings");
        wanted.pools.push(Pool { name: name.into(), settings, ..wanted.pools[1].clone() });
    }
    wanted.settings.insert("cloudController".into(), json!(true));
    wanted.settings.insert("csi".into(), json!(true));
    wanted
}

/// Gives the requests, the user data, and the account's secrets.
async fn whole_life(lab: Lab<StackitWorld>) -> (Vec<Exchange>, Vec<(String, String)>, Vec<String>) {
    let (rig, simulator) = (&lab.rig, &lab.world.simulator);
    let mut wanted = rig.now(|| with_every_kind_of_pool(simulator));
    lab.apply_once(&wanted).await;
    rig.now(|| {
        for nic in simulator.list("nics") {
            let [network, id] = ["networkId", "id"].map(|key| nic[key].as_str().expect("an id").to_owned());
            simulator.call(
                "PATCH",
                &format!("~/networks/{network}/nics/{id}"),
                json!({"allowedAddresses": []}),
            );
        }
        let servers = simulator.list("servers");
        let worker = servers.iter().find(|it| it["name"].to_string().contains("workers")).expect("a worker");
        simulator.call(
            "POST",
            &format!("~/servers/{}/stop", worker["id"].as_str().expect("an id")),
            Value::Null,
        );
    });
    wanted.settings.insert("allowedRanges".into(), json!(["203.0.113.0/24"]));
    wanted.settings.insert("publicPorts".into(), json!([80, 443]));
    lab.apply_once(&wanted).await;
    let account = lab.account();
    rig.call("lab", async |provider, subject| {
        let cloud = provider.cloud().expect("a cloud");
        cloud.estimate(&subject.spec, &account).await.expect("an estimate");
        cloud.view(subject).await.expect("a view");
        cloud.survey(&account).await.expect("a survey");
    })
    .await;
    succeeded(lab.destroy(true).await);

    let mut secrets = simulator.identity().secrets();
    // A line from the key's private numbers.
    secrets.extend(simulator.identity().key().private_key().lines().nth(12).map(String::from));
    rig.now(|| (simulator.requests(), simulator.user_data(), secrets))
}

#[test]
fn the_requests_and_user_data_of_a_cluster_s_whole_life_are_valid() {
    let (log, sent, secrets) = Lab::run(|faults| StackitWorld::new(faults, Setup::default()), whole_life);
    assert_accepted(&log, WRITES, operation);
    if let Some(openapi) = OPENAPI.find() {
        assert_faults(&openapi.faults(&log), &[]);
    }

    let folder = folder_of(sent.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    assert!(sent.len() == 4 && sent.iter().any(|(_, text)| text.contains("htop")), "{sent:?}");
    assert_no_secret_in(folder.path(), &secrets.iter().map(String::as_str).collect::<Vec<_>>());
    if let Some(cloud_init) = CloudInit::fetch() {
        assert_faults(&cloud_init.faults(folder.path()), &[]);
    }
}
