//! The simulator's strictness, delays and faults. Tests of the provider prove nothing unless these hold.

use std::net::Ipv4Addr;
use std::time::Duration;

use keelyard_clouds::stackit::{Delays, Options, Quotas, UBUNTU_IMAGE};
use serde_json::Value::{self, Null};
use serde_json::json;
use tokio::time::advance;

use super::client::{Client, balancer, server};

const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn a_wrong_order_is_refused_and_leaves_nothing() {
    let client = Client::new(Options::default());
    let network = client.network();
    let far = client.make("~/volumes", json!({"availabilityZone": "eu01-2", "size": 9, "bootable": true}));
    let (image, volume) =
        (json!({"type": "image", "id": UBUNTU_IMAGE}), json!({"type": "volume", "id": far}));
    let before = client.simulator.resources();
    for (more, status, words) in [
        (json!({"userdata": ""}), 400, "no writable field userdata"),
        (json!({"status": "ACTIVE"}), 400, "no writable field status"),
        (json!({"name": "a_b"}), 400, "body.name"),
        (json!({"userData": "#cloud-config"}), 400, "body.userData"),
        (json!({"labels": {"a/b": "c"}}), 400, "body.labels"),
        (json!({"labels": {"stackit-a": "c"}}), 400, "body.labels"),
        (json!({"labels": {"a": "c-"}}), 400, "body.labels"),
        (json!({"metadata": {"a/b": "c"}}), 400, "body.metadata"),
        (json!({"serviceAccountMails": ["a@b.example", "c@b.example"]}), 400, "body.serviceAccountMails"),
        (json!({"networking": null}), 400, "lacks the field networking"),
        (json!({"networking": {"networkId": network, "nicIds": []}}), 400, "body.networking"),
        (json!({"imageId": UBUNTU_IMAGE}), 400, "either imageId"),
        (json!({"bootVolume": {"source": image, "size": 1}}), 400, "minDiskSize"),
        (json!({"bootVolume": {"source": volume, "deleteOnTermination": true}}), 400, "source type image"),
        (json!({"machineType": "g1r.2d"}), 400, "architecture"),
        (json!({"volumes": [far]}), 400, "another availability zone"),
        (json!({"availabilityZone": "eu01-9"}), 400, "availability zone"),
        (json!({"keypairName": "none"}), 404, "key pair not found"),
        (json!({"securityGroups": ["none"]}), 404, "security group not found"),
    ] {
        client.refused("POST ~/servers", server(&network, more), status, words);
    }
    client.refused("GET ~/servers?labelSelector=a", Null, 400, "unknown parameter");
    client.simulator.set_quotas(Quotas { vcpu: 1, gigabytes: 28, public_ips: 0, ..Quotas::default() });
    client.refused("POST ~/servers", server(&network, Null), 403, "Quota exceeded for gigabytes");
    let large = json!({"machineType": "g2i.2", "bootVolume": null, "imageId": UBUNTU_IMAGE});
    client.refused("POST ~/servers", server(&network, large), 403, "Quota exceeded for vcpu");
    client.refused("POST ~/public-ips", json!({}), 403, "Quota exceeded for publicIps");
    assert_eq!(client.simulator.resources(), before);

    let from_volume = json!({"bootVolume": {"source": volume}, "availabilityZone": null});
    assert_eq!(client.ok("POST ~/servers", server(&network, from_volume))["availabilityZone"], "eu01-2");
}

#[tokio::test(start_paused = true)]
async fn changes_take_time_and_may_fail_late() {
    let client = Client::new(Options { delays: Delays::all(MINUTE), ..Options::default() });
    let network = client.network();
    client.refused(&format!("POST ~/networks/{network}/nics"), json!({}), 409, "not ready");
    advance(MINUTE).await;
    client.simulator.fail_request("POST", "~/servers", 1, 502, "bad gateway");
    client.refused("POST ~/servers", server(&network, Null), 502, "bad gateway");
    client.simulator.set_stock("g2i.2", "eu01-1", false);
    client.simulator.fail_nth_creation(2);
    // All have the same name.
    let paths = ["g2i.1", "g2i.2", "g2i.1"].map(|name| {
        format!("~/servers/{}", client.make("~/servers", server(&network, json!({"machineType": name}))))
    });
    let show = |field: &str| json!(paths.each_ref().map(|path| client.get(path)[field].clone()));
    advance(MINUTE / 2).await;
    assert_eq!(show("status"), json!(["CREATING", "CREATING", "CREATING"]));
    client.refused(&format!("POST {}/stop", paths[0]), Null, 409, "CREATING");
    advance(MINUTE / 2).await;
    assert_eq!(show("status"), json!(["ACTIVE", "ERROR", "ERROR"]));
    assert!(show("errorMessage")[1].as_str().is_some_and(|text| text.starts_with("No valid host")));

    paths.iter().for_each(|path| client.delete(path));
    client.refused(&format!("DELETE ~/networks/{network}"), Null, 409, "in use");
    advance(MINUTE).await;
    let kinds: Vec<_> = client.simulator.resources().iter().map(|resource| resource.kind).collect();
    assert_eq!(kinds, ["network"], "its own NIC and disk go with a server");
}

#[tokio::test(start_paused = true)]
async fn lists_lag_and_tokens_end() {
    let mut client = Client::new(Options::default());
    client.lag = MINUTE;
    let path = format!("~/public-ips/{}", client.make("~/public-ips", json!({})));
    client.get(&path);
    assert_eq!(client.count("~/public-ips"), 0);
    advance(MINUTE).await;
    client.delete(&path);
    client.refused(&format!("GET {path}"), Null, 404, "not found");
    assert_eq!(client.count("~/public-ips"), 1);
    advance(MINUTE).await;
    assert_eq!(client.count("~/public-ips"), 0);

    let identity = client.simulator.identity().clone();
    identity.set_token_life(MINUTE);
    client.token = identity.issue_token();
    client.get("~/quotas");
    advance(MINUTE).await;
    client.refused("GET ~/quotas", Null, 401, "Unauthenticated token");
    client.token = identity.issue_token();
    client.get("~/quotas");
    identity.revoke_key(&identity.key());
    client.refused("GET ~/quotas", Null, 401, "Unauthenticated token");
}

#[test]
fn a_balancer_needs_its_address_its_version_and_its_security_group() {
    let client = Client::new(Options::default());
    let (network, path) = (client.network(), "~/load-balancers/api");
    let nics = format!("~/networks/{network}/nics");
    let (nic, address) =
        (client.ok(&format!("POST {nics}"), json!({})), client.ok("POST ~/public-ips", json!({})));
    let id = |of: &Value| of["id"].as_str().expect("an id").to_owned();
    client.ok("POST ~/load-balancers", balancer(&network, &json!("192.0.2.1"), &nic["ipv4"]));
    assert_eq!(client.get(path)["errors"][0]["type"], "TYPE_FIP_NOT_CONFIGURED");
    let order = balancer(&network, &address["ip"], &nic["ipv4"]);
    client.refused("POST ~/load-balancers", order.clone(), 409, "already exists");
    client.delete(path);
    client.ok("POST ~/load-balancers", order);
    client.refused(&format!("DELETE ~/public-ips/{}", id(&address)), Null, 409, "load balancer");

    let targets = || json!(client.simulator.topology().balancers[0].targets);
    assert_eq!(targets(), json!([nic["ipv4"]]));
    client.ok(&format!("PATCH {nics}/{}", id(&nic)), json!({"securityGroups": nic["securityGroups"]}));
    assert_eq!(targets(), json!([]), "the NIC has lost the balancer's group");

    let admits = || client.simulator.balancer_admits("api", Ipv4Addr::new(198, 51, 100, 1));
    let mut changed = client.get(path);
    changed["options"]["accessControl"]["allowedSourceRanges"] = json!(["198.51.100.0/24"]);
    assert!(!admits());
    client.ok(&format!("PUT {path}"), changed.clone());
    assert!(admits());
    client.refused(&format!("PUT {path}"), changed, 409, "version");
}
