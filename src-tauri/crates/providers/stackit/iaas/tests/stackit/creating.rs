//! What a create makes, and every server field that a pool can set.

use keelyard_clouds::stackit::{Simulator, UBUNTU_IMAGE, sample_public_key};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_highly_available_cluster_is_made_marked_and_removed() {
    in_project_with(slow(), async |lab| {
        let spec = with(json!({"allowedRanges": ["203.0.113.0/24"], "publicPorts": [443]}), spec(3, 2));
        let plan = lab.plan(&spec).await.unwrap();
        lab.apply(&spec).await;
        lab.consists_of(&["servers-1", "servers-2", "servers-3", "workers-1", "workers-2"]);
        let count = |kind| lab.all(kind).len();
        let kinds = ["key_pair", "network", "security_group", "load_balancer", "nic", "volume", "public_ip"];
        assert_eq!(kinds.map(count), [1, 1, 1, 1, 5, 5, 6]);

        let (cluster, is_plain) =
            (lab.id().await, |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
        for thing in lab.own() {
            assert_eq!(thing.labels["keelyard-cluster"], cluster, "{}", thing.kind);
            assert!(thing.labels.iter().all(|(key, value)| key.chars().chain(value.chars()).all(is_plain)));
        }
        let disk =
            json!({"source": {"type": "image", "id": UBUNTU_IMAGE}, "size": 50, "deleteOnTermination": true});
        assert_eq!(lab.cloud(Simulator::server_orders)[0]["bootVolume"], disk);
        let (balancer, kubeconfig) = (lab.the("load_balancer"), lab.rig.kubeconfig().unwrap());
        assert!(
            kubeconfig
                .expose()
                .contains(&format!("https://{}:6443", balancer["externalAddress"].as_str().unwrap()))
        );
        let admits = |source: &str| {
            lab.cloud(|it| it.balancer_admits(balancer["name"].as_str().unwrap(), source.parse().unwrap()))
        };
        assert!(admits("203.0.113.9") && !admits("198.51.100.1"));
        let group = lab.the("security_group");
        let open = group["rules"].as_array().unwrap().iter().filter(|rule| rule["ipRange"] == "0.0.0.0/0");
        let open = sorted(
            open.map(|rule| format!("{} {}", rule["direction"].as_str().unwrap(), rule["portRange"]["min"])),
        );
        assert_eq!(open, ["egress null", "ingress 443"]);

        // Neither the user data nor what is stored or shown holds a credential.
        let etcd = lab.world.machines.state().etcd().clone();
        let (key, mut secrets) = lab.cloud(|cloud| (cloud.identity().key(), cloud.identity().secrets()));
        secrets.extend([etcd.token, etcd.agent_token, key.private_key().lines().nth(2).unwrap().into()]);
        let shown = format!("{plan:?} {:?} {:?}", lab.rig.observe("lab").await, lab.view().await);
        let sent = format!("{:?}", lab.cloud(Simulator::user_data));
        assert!(secrets.iter().all(|secret| !shown.contains(secret) && !sent.contains(secret)));
        let orders = lab.cloud(Simulator::server_orders);
        assert!(orders.iter().all(|order| !shown.contains(order["userData"].as_str().unwrap())));
        lab.destroy_all().await;
    });
}

#[test]
fn one_server_can_have_the_api_at_its_public_ip_and_workers_can_do_without_one() {
    in_project(async |lab| {
        lab.apply(&pool_with(1, json!({"publicAddress": false}), at_public_ip(1))).await;
        lab.consists_of(&["servers-1", "workers-1"]);
        assert_eq!(lab.the("public_ip")["ip"], lab.server("lab-servers-1")["nics"][0]["publicIp"]);
        assert!(lab.all("load_balancer").is_empty());
        assert_eq!(lab.refusal(&spec(1, 1)).await.field.as_deref(), Some("settings.apiAccess"));
        lab.destroy_all().await;
    });
}

#[test]
fn a_pool_sets_every_field_and_what_the_user_supplied_stays() {
    in_project(async |lab| {
        let network = lab.make_network("192.168.8.0/24");
        let group = lab.make("security-groups", json!({"name": "mine"}));
        let affinity = lab.make("affinity-groups", json!({"name": "apart", "policy": "soft-anti-affinity"}));
        let volume = lab.make("volumes", json!({"name": "data", "availabilityZone": "eu01-2", "size": 20}));
        lab.portal("POST", "/v2/keypairs", json!({"name": "me@home", "publicKey": sample_public_key("me")}));
        let users_own = lab.kinds();
        let settings = json!({
            "image": "Debian 12", "zone": "eu01-2", "userData": "#cloud-config\nruncmd: [date]",
            "bootVolumeSize": "80", "bootVolumeClass": "storage_premium_perf2", "bootVolumeSource": "image",
            "deleteBootVolume": true, "volumes": [volume["id"]], "network": network["id"],
            "securityGroups": group["id"], "allowedAddresses": "10.42.0.0/16, 192.168.8.200", "keyPair": "me@home",
            "affinityGroup": affinity["id"], "serviceAccountMail": "node@sa.stackit.cloud", "agent": "false",
            "configDrive": true, "serverLabels": "team=shop\n\ntier = 2", "metadata": {"cost center": 7},
        });
        let spec =
            pool_with(1, settings, typed(1, "c2i.4", with(json!({"network": network["id"]}), spec(1, 1))));
        lab.apply(&spec).await;
        lab.consists_of(&["servers-1", "workers-1"]);

        let order =
            lab.cloud(Simulator::server_orders).into_iter().find(|it| it["name"] == "lab-workers-1").unwrap();
        let debian =
            lab.cloud(|it| it.list("images")).into_iter().find(|it| it["name"] == "Debian 12").unwrap();
        let expected = json!({
            "machineType": "c2i.4", "availabilityZone": "eu01-2", "volumes": [volume["id"]], "keypairName": "me@home",
            "bootVolume": {
                "source": {"type": "image", "id": debian["id"]}, "size": 80, "deleteOnTermination": true,
                "performanceClass": "storage_premium_perf2",
            },
            "affinityGroup": affinity["id"], "serviceAccountMails": ["node@sa.stackit.cloud"],
            "agent": {"provisioned": false}, "configDrive": true, "metadata": {"cost center": "7"},
        });
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&order[key], value, "{key}");
        }
        assert_eq!([&order["labels"]["team"], &order["labels"]["tier"]], ["shop", "2"]);
        let nic = lab.server("lab-workers-1")["nics"][0].clone();
        assert_eq!(nic["networkId"], network["id"]);
        assert_eq!(nic["allowedAddresses"], json!(["10.42.0.0/16", "192.168.8.200/32"]));
        assert_eq!(nic["securityGroups"][1], group["id"]);
        let sent =
            lab.cloud(Simulator::user_data).into_iter().find(|(name, _)| name == "lab-workers-1").unwrap().1;
        assert!(sent.starts_with("#cloud-config\nruncmd: [date]\n"), "the user's part comes first");

        // Its successor could not have the volume while it does.
        mentions(&lab.refusal(&typed(1, "g2i.2", spec)).await, "first apply a count of 0");
        succeeded(lab.destroy(true).await);
        assert_eq!(lab.kinds(), users_own);
    });
}

#[test]
fn allowed_addresses_are_merged_into_the_matching_nics_only_if_they_gain_something() {
    in_project(async |lab| {
        let (network, other) = (lab.make_network("192.168.8.0/24"), lab.make_network("192.168.9.0/24"));
        let nic = |network: &Value, addresses: Value| {
            lab.make(
                &format!("networks/{}/nics", id(network)),
                json!({"allowedAddresses": addresses, "securityGroups": []}),
            )
        };
        let main = nic(&network, json!(["192.168.8.77"]));
        let (complete, unnamed) =
            (nic(&other, json!(["10.9.9.9", "10.42.0.0/16"])), nic(&network, json!([])));
        lab.make("public-ips", json!({"networkInterface": main["id"]}));
        let source = json!({"type": "image", "id": UBUNTU_IMAGE});
        let disk = lab.make(
            "volumes",
            json!({"availabilityZone": "eu01-1", "size": 30, "source": source, "bootable": true}),
        );
        let users_own = lab.kinds();
        let settings = json!({
            "nicIds": [main["id"], complete["id"]], "allowedAddresses": ["10.42.0.0/16", "10.9.9.9"], "bootVolumeSource": disk["id"],
        });
        let spec = pool_with(1, settings, with(json!({"network": network["id"]}), at_public_ip(1)));
        lab.apply(&spec).await;
        let read = |nic: &Value| lab.portal("GET", &format!("~/nics/{}", id(nic)), Value::Null);
        assert_eq!(read(&main)["allowedAddresses"], json!(["192.168.8.77", "10.42.0.0/16", "10.9.9.9/32"]));
        assert_eq!(lab.cloud(Simulator::nic_patches), 1);
        assert_eq!(lab.all("public_ip").len(), 2, "the NIC's own address is used");
        assert_eq!(lab.server("lab-workers-1")["bootVolume"]["id"], disk["id"]);

        // A start changes nothing. A lost entry comes back.
        let server = format!("~/servers/{}", id(&lab.server("lab-workers-1")));
        lab.portal("POST", &format!("{server}/stop"), Value::Null);
        let patches = lab.cloud(Simulator::nic_patches);
        lab.apply(&spec).await;
        assert_eq!(lab.cloud(Simulator::nic_patches), patches);
        let path = format!("~/networks/{}/nics/{}", id(&other), id(&complete));
        lab.portal("PATCH", &path, json!({"allowedAddresses": ["10.1.1.1", "10.9.9.9"]}));
        one_mentions(&lab.view().await.drift, &["lab-workers-1", "allowed addresses"]);
        lab.apply(&spec).await;
        assert_eq!(read(&complete)["allowedAddresses"], json!(["10.1.1.1", "10.9.9.9", "10.42.0.0/16"]));
        assert_eq!(read(&unnamed)["allowedAddresses"], unnamed["allowedAddresses"]);

        // On a server that also has a NIC that the pool does not name, nothing is found lacking.
        let copy = json!({
            "name": "lab-workers-1", "machineType": "g2i.1", "imageId": UBUNTU_IMAGE,
            "labels": lab.server("lab-workers-1")["labels"],
            "networking": {"nicIds": [main["id"], complete["id"], unnamed["id"]]},
        });
        lab.portal("DELETE", &server, Value::Null);
        lab.make("servers", copy);
        assert_eq!(lab.view().await.drift, [""; 0]);

        succeeded(lab.destroy(true).await);
        assert_eq!(lab.kinds(), users_own);
        assert_eq!(read(&main)["securityGroups"], main["securityGroups"]);
    });
}

#[test]
fn an_arm_type_gets_an_arm_image_and_can_boot_from_its_own_disk() {
    in_project(async |lab| {
        lab.apply(&pool_with(
            1,
            json!({"bootVolumeSource": "ephemeral"}),
            typed(1, "g1r.2d", at_public_ip(1)),
        ))
        .await;
        let arm =
            lab.cloud(|it| it.list("images")).into_iter().find(|it| it["config"]["architecture"] == "arm64");
        assert_eq!(lab.server("lab-workers-1")["imageId"], arm.unwrap()["id"]);
        assert_eq!(lab.all("volume").len(), 1);
        lab.destroy_all().await;
    });
}
