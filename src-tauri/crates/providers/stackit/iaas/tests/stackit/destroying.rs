//! What a destroy finds, keeps and spares.

use keelyard_clouds::stackit::UBUNTU_IMAGE;
use serde_json::{Value, json};

use crate::support::*;

fn provision(lab: &Lab, volume: &Value) {
    let metadata = json!({"name": id(volume), "annotations": {"pv.kubernetes.io/provisioned-by": "csi"}});
    let csi = json!({"driver": "block-storage.csi.stackit.cloud", "volumeHandle": volume["id"]});
    lab.put(
        &format!("persistentvolumes/{}", id(volume)),
        json!({"metadata": metadata, "spec": {"csi": csi}}),
    );
}

fn attach(lab: &Lab, volume: &Value, server: &Value) {
    lab.portal("PUT", &format!("~/servers/{}/volume-attachments/{}", id(server), id(volume)), json!({}));
}

fn foreign_server(lab: &Lab, network: &Value) -> Value {
    let networking = json!({"networkId": network["id"]});
    let (image, zone) = (UBUNTU_IMAGE, "eu01-1");
    lab.make("servers", json!({"name": "wiki", "machineType": "g2i.1", "imageId": image, "availabilityZone": zone, "networking": networking}))
}

#[test]
fn a_boot_disk_stays_only_where_the_user_chose_so() {
    in_project(async |lab| {
        let spec = |workers| pool_with(1, json!({"deleteBootVolume": false}), at_public_ip(workers));
        one_mentions(&lab.plan(&spec(2)).await.unwrap().notes, &["kept", "billed"]);
        lab.apply(&spec(2)).await;
        let disks = sorted(
            ["lab-workers-1", "lab-workers-2"].map(|name| id(&lab.server(name)["bootVolume"]).to_owned()),
        );
        lab.apply(&spec(1)).await;
        one_mentions(&lab.view().await.drift, &["boot disk that was kept"]);
        // A new machine of the same name leaves it alone.
        lab.apply(&pool_with(1, json!({"deleteBootVolume": true}), spec(1))).await;

        let plan = lab.destroy_plan(false).await.unwrap();
        assert_eq!(sorted(plan.keeps.into_iter().map(|kept| kept.id)), disks);
        assert_eq!(lab.destroy_plan(true).await.unwrap().keeps, []);
        succeeded(lab.destroy(false).await);
        assert_eq!(lab.kinds(), ["volume"; 2]);
        assert_eq!(sorted(lab.all("volume").iter().map(|disk| id(disk).to_owned())), disks);
    });
}

#[test]
fn what_the_controllers_made_is_found_and_nothing_that_only_looks_so() {
    in_project(async |lab| {
        let network = lab.make_network("192.168.8.0/24");
        lab.apply(&with_add_ons(with(json!({"network": network["id"]}), spec(1, 0)))).await;
        let (server, wiki) = (lab.server("lab-servers-1"), foreign_server(&lab, &network));
        let balancer = |uid: &str, labels: Value| {
            let target = json!({"displayName": "node", "ip": server["nics"][0]["ipv4"]});
            let body = json!({
                "name": format!("k8s-svc-{uid}-web"), "labels": labels, "options": {"privateNetworkOnly": true},
                "disableTargetSecurityGroupAssignment": true,
                "networks": [{"networkId": network["id"], "role": "ROLE_LISTENERS_AND_TARGETS"}],
                "listeners": [{"port": 80, "protocol": "PROTOCOL_TCP", "targetPool": "web"}],
                "targetPools": [{"name": "web", "targetPort": 30080, "targets": [target]}],
            });
            lab.make("load-balancers", body);
        };
        balancer("labelled", json!({"keelyard-cluster": lab.id().await}));
        balancer("traced", json!({}));
        balancer("other", json!({}));
        // The second is a look-alike's, as after a restore of its snapshot.
        for uid in ["traced", "uid-of-lab"] {
            let service = json!({"metadata": {"uid": uid}, "spec": {"type": "LoadBalancer"}});
            lab.put(&format!("namespaces/default/services/{uid}"), service);
        }
        let [attached, loose, moved, brought] =
            ["attached", "loose", "moved", "brought"].map(|name| lab.make_volume(name));
        [&attached, &loose, &moved].into_iter().for_each(|volume| provision(&lab, volume));
        [(&attached, &server), (&moved, &wiki), (&brought, &server)]
            .into_iter()
            .for_each(|(it, to)| attach(&lab, it, to));

        let plan = lab.destroy_plan(false).await.unwrap();
        assert_eq!(sorted(plan.keeps.iter().map(|kept| kept.name.as_str())), ["attached", "loose"]);
        one_mentions(&plan.notes, &["volume moved", "server wiki", "stays"]);
        one_mentions(&plan.notes, &["volume brought", "still billed"]);

        // The cluster need not answer any more.
        lab.portal("POST", &format!("~/servers/{}/stop", id(&server)), Value::Null);
        succeeded(lab.destroy(true).await);
        assert_eq!(lab.the("load_balancer")["name"], "k8s-svc-other-web");
        assert_eq!(
            sorted(lab.all("volume").iter().map(|it| it["name"].as_str().unwrap().to_owned())),
            ["brought", "moved"]
        );
        assert_eq!(
            [lab.the("server")["id"].clone(), lab.the("network")["id"].clone()],
            [wiki["id"].clone(), network["id"].clone()]
        );
    });
}

#[test]
fn somebody_elses_server_keeps_the_network_and_an_address_that_was_moved_to_it() {
    in_project(async |lab| {
        lab.apply(&at_public_ip(1)).await;
        foreign_server(&lab, &lab.the("network"));
        let wiki = lab.server("wiki");
        let address = lab
            .all("public_ip")
            .into_iter()
            .find(|it| it["labels"]["keelyard-machine"] == "lab-workers-1")
            .unwrap();
        for nic in [&Value::Null, &wiki["nics"][0]["nicId"]] {
            lab.portal("PATCH", &format!("~/public-ips/{}", id(&address)), json!({"networkInterface": nic}));
        }
        let operation = lab.destroy(true).await;
        mentions(failed(&operation), "not this cluster's: server wiki");
        assert_eq!(lab.kinds(), ["network", "nic", "public_ip", "server"]);

        lab.portal("DELETE", &format!("~/servers/{}", id(&wiki)), Value::Null);
        succeeded(lab.retry(&operation).await);
        assert_eq!(lab.kinds(), [""; 0]);
    });
}

#[test]
fn another_controllers_balancer_in_the_clusters_own_network_stays() {
    in_project(async |lab| {
        lab.apply(&at_public_ip(0)).await;
        let body = json!({
            "name": "k8s-svc-other-web", "options": {"privateNetworkOnly": true},
            "disableTargetSecurityGroupAssignment": true,
            "networks": [{"networkId": lab.the("network")["id"], "role": "ROLE_LISTENERS_AND_TARGETS"}],
            "listeners": [{"port": 80, "protocol": "PROTOCOL_TCP", "targetPool": "web"}],
            "targetPools": [{"name": "web", "targetPort": 30080, "targets": [{"displayName": "node", "ip": lab.the("nic")["ipv4"]}]}],
        });
        lab.make("load-balancers", body);
        one_mentions(&lab.destroy_plan(true).await.unwrap().notes, &["k8s-svc-other-web", "still billed"]);
        mentions(failed(&lab.destroy(true).await), "not this cluster's: load balancer k8s-svc-other-web");
        assert_eq!(lab.kinds(), ["load_balancer", "network"]);
    });
}
