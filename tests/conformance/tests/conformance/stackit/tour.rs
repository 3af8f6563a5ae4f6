//! Every operation of the simulator's IaaS API, with the refusals that keep a client in order.

use keelyard_clouds::Exchange;
use keelyard_clouds::stackit::{Options, PROJECT_ID, UBUNTU_IMAGE, sample_public_key};
use serde_json::Value::Null;
use serde_json::json;

use super::client::{Client, boot_volume, server};

pub fn tour() -> Vec<Exchange> {
    let client = Client::new(Options::default());
    catalogue(&client);
    let network = client.network();
    let group = security_group(&client);
    let nic = nic(&client, &network, &group);
    let server = full_server(&client, &nic);
    attachments(&client, &server, &group);
    power(&client, &server);
    take_down(&client, &network, &group, &nic, &server);
    assert_eq!(client.simulator.resources(), []);
    client.simulator.requests()
}

fn catalogue(client: &Client) {
    client.get(&format!("/v2/projects/{PROJECT_ID}"));
    client.refused("GET /v2/projects/00000000-0000-4000-8000-000000000000", Null, 403, "denied");
    assert_eq!(client.count("/v2/regions/eu01/availability-zones"), 4);
    assert_eq!(client.count("~/machine-types?filter=vcpus+%3E%3D+4+%26%26+ram+%3C+20000"), 2);
    for path in
        ["machine-types/g2i.1", "images?all=true", "volume-performance-classes", "snapshots", "backups"]
    {
        client.get(&format!("~/{path}"));
    }
    client.get("~/volume-performance-classes/storage_premium_perf2");
    assert_eq!(client.get(&format!("~/images/{UBUNTU_IMAGE}"))["name"], "Ubuntu 24.04");
}

fn security_group(client: &Client) -> String {
    let group = client.make("~/security-groups", json!({"name": "wall", "labels": {"a": "b"}}));
    let rules = format!("~/security-groups/{group}/rules");
    let ssh = json!({"direction": "ingress", "protocol": 6, "portRange": {"min": 22, "max": 22}});
    let rule = format!("{rules}/{}", client.make(&rules, ssh.clone()));
    assert_eq!(client.get(&rule)["protocol"], json!({"name": "tcp", "number": 6}));
    client.refused(&format!("POST {rules}"), ssh, 409, "already exists");
    client.delete(&rule);
    let all = json!({
        "direction": "ingress", "protocol": "udp", "portRange": {"min": 1, "max": 65535},
        "remoteSecurityGroupId": group,
    });
    assert_eq!(client.ok(&format!("POST {rules}"), all).get("portRange"), None);
    assert_eq!(client.count(&rules), 3);
    let changed =
        client.ok(&format!("PATCH ~/security-groups/{group}"), json!({"labels": {"a": null, "c": ""}}));
    assert_eq!(changed["labels"], json!({"c": ""}));
    assert_eq!(client.count("~/security-groups"), 2);
    group
}

fn nic(client: &Client, network: &str, group: &str) -> String {
    client.ok(&format!("PATCH ~/networks/{network}"), json!({"labels": {"a": "b"}}));
    assert_eq!(client.count("~/networks?label_selector=a%3Db"), 1);
    let nics = format!("~/networks/{network}/nics");
    let wishes = json!({"ipv4": "10.0.0.5", "securityGroups": [group], "allowedAddresses": ["10.0.0.200"]});
    let nic = client.make(&nics, wishes.clone());
    client.refused(&format!("POST {nics}"), wishes, 409, "address");
    client.ok(&format!("PATCH {nics}/{nic}"), json!({"allowedAddresses": ["10.42.0.0/16"]}));
    assert_eq!(client.get(&format!("{nics}/{nic}"))["allowedAddresses"], json!(["10.42.0.0/16"]));
    assert_eq!((client.simulator.nic_patches(), client.count(&nics), client.count("~/nics")), (1, 1, 1));
    nic
}

fn full_server(client: &Client, nic: &str) -> String {
    let key = json!({"name": "me@home", "publicKey": sample_public_key("me")});
    client.ok("POST /v2/keypairs", key.clone());
    client.refused("POST /v2/keypairs", key, 409, "already exists");
    client.ok("PATCH /v2/keypairs/me@home", json!({"labels": {"a": "b"}}));
    assert_eq!(client.count("/v2/keypairs?label_selector=a"), 1);
    let spread = client.make("~/affinity-groups", json!({"name": "spread", "policy": "soft-anti-affinity"}));
    let address = client.ok("POST ~/public-ips", json!({"networkInterface": nic}))["ip"].clone();
    let more = json!({
        "networking": {"nicIds": [nic]},
        "bootVolume": boot_volume(false),
        "userData": "IyEvYmluL3No",
        "keypairName": "me@home",
        "affinityGroup": spread,
        "volumes": [client.make("~/volumes", json!({"availabilityZone": "eu01-1", "size": 5}))],
        "serviceAccountMails": ["robot@sa.stackit.example"],
        "agent": {"provisioned": false},
        "metadata": {"a: b": "c/d"},
        "labels": {"pool": "one"},
        "configDrive": true,
    });
    let id = client.make("~/servers", server("", more));
    let path = format!("~/servers/{id}");
    let (brief, full) = (client.get(&path), client.get(&format!("{path}?details=true")));
    assert_eq!([brief.get("nics"), brief.get("userData")], [None, None]);
    assert_eq!((&full["nics"][0]["publicIp"], &full["status"]), (&address, &json!("ACTIVE")));
    assert_eq!(client.simulator.user_data(), [("one".into(), "#!/bin/sh".into())]);
    assert_eq!(client.get(&format!("~/affinity-groups/{spread}"))["members"], json!([id]));
    assert_eq!(client.get(&format!("{path}/nics"))["items"][0], client.get(&format!("~/nics/{nic}")));
    client.ok(&format!("PATCH {path}"), json!({"labels": {"role": "worker"}}));
    let matching = |selector| client.count(&format!("~/servers?details=true&label_selector={selector}"));
    assert_eq!(["pool%3Done,role%3Dworker", "pool%3Done,role%3Dserver"].map(matching), [1, 0]);
    assert_eq!(client.get("~/quotas")["quotas"]["gigabytes"]["usage"], 25);
    path
}

fn attachments(client: &Client, server: &str, group: &str) {
    let [first, second] =
        [client.get("~/public-ips")["items"][0].clone(), client.ok("POST ~/public-ips", json!({}))]
            .map(|address| address["id"].as_str().expect("an id").to_owned());
    client.refused(&format!("PUT {server}/public-ips/{second}"), Null, 409, "already");
    client.delete(&format!("{server}/public-ips/{first}"));
    client.ok(&format!("PUT {server}/public-ips/{second}"), Null);
    assert!(client.get(&format!("~/public-ips/{second}"))["networkInterface"].is_string());
    let freed = client.ok(&format!("PATCH ~/public-ips/{second}"), json!({"networkInterface": null}));
    assert_eq!(freed["networkInterface"], Null);

    client.delete(&format!("{server}/security-groups/{group}"));
    assert_eq!(client.simulator.topology().servers[0].inbound, Some(Vec::new()));
    client.ok(&format!("PUT {server}/security-groups/{group}"), Null);

    let volume = client.make("~/volumes", json!({"availabilityZone": "eu01-1", "size": 1}));
    let attachment = format!("{server}/volume-attachments/{volume}");
    client.ok(&format!("PUT {attachment}"), Null);
    client.refused(&format!("DELETE ~/volumes/{volume}"), Null, 409, "attached");
    client.delete(&attachment);
    client.ok(&format!("PATCH ~/volumes/{volume}"), json!({"labels": {"a": "b"}}));
    client.ok(&format!("PUT {attachment}"), json!({"deleteOnTermination": true}));
    assert_eq!(client.count(&format!("{server}/volume-attachments")), 3);
}

fn power(client: &Client, server: &str) {
    client.refused(&format!("POST {server}/start"), Null, 409, "ACTIVE");
    for (verb, status) in
        [("stop", "INACTIVE"), ("start", "ACTIVE"), ("reboot", "ACTIVE"), ("deallocate", "DEALLOCATED")]
    {
        client.ok(&format!("POST {server}/{verb}"), Null);
        assert_eq!(client.get(server)["status"], status);
    }
}

fn take_down(client: &Client, network: &str, group: &str, nic: &str, server: &str) {
    let in_order = [
        format!("~/networks/{network}/nics/{nic}"),
        format!("~/security-groups/{group}"),
        format!("~/networks/{network}"),
    ];
    in_order.iter().for_each(|path| client.refused(&format!("DELETE {path}"), Null, 409, "in use"));
    let boot = client.get(server)["bootVolume"]["id"].as_str().expect("an id").to_owned();
    client.delete(server);
    client.refused(&format!("GET {server}"), Null, 404, "server not found");
    assert_eq!(client.get(&format!("~/volumes/{boot}"))["status"], "AVAILABLE");
    assert_eq!(client.count("~/volumes"), 2, "only the volume marked so goes with the server");
    in_order.iter().for_each(|path| client.delete(path));
    client.get("/v2/keypairs/me@home");
    client.delete("/v2/keypairs/me@home");
    for collection in ["volumes", "public-ips", "affinity-groups"] {
        for item in client.get(&format!("~/{collection}"))["items"].as_array().expect("a list") {
            client.delete(&format!("~/{collection}/{}", item["id"].as_str().expect("an id")));
        }
    }
}
