//! The cloud controller and the CSI driver, as objects. Their programs never run here.

use keelyard_clouds::stackit::PROJECT_ID;
use keelyard_matrix::{ENDPOINT, account_from};
use keelyard_testbed::ControlPlane;
use serde_json::{Value, json};

use crate::support::*;

fn objects(lab: &Lab) -> Vec<(String, Value)> {
    let etcd = lab.world.machines.state().etcd().clone();
    etcd.add_ons().map(|path| (path.clone(), etcd.objects[path].clone())).collect()
}

fn named(lab: &Lab, kind: &str, name: &str) -> Value {
    objects(lab)
        .into_iter()
        .map(|(_, it)| it)
        .find(|it| it["kind"] == kind && it["metadata"]["name"] == name)
        .unwrap()
}

#[test]
fn a_real_api_server_takes_the_objects_and_what_it_makes_of_them_is_no_drift() {
    in_project(async |lab| {
        let spec = with_add_ons(spec(1, 1));
        one_mentions(&lab.plan(&spec).await.unwrap().notes, &["kube-system/stackit-cloud"]);
        lab.apply(&spec).await;
        let (plane, objects) = (ControlPlane::start(), objects(&lab));
        assert_eq!(objects.len(), 13);
        // Unlike k3s's, this API server admits no privileged container, nor the mount that needs one.
        let swaps = [(r#""privileged":true"#, r#""privileged":false"#), (r#""Bidirectional""#, r#""None""#)];
        let items = Vec::from_iter(objects.iter().map(|(_, object)| object));
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
        plane.apply(&swaps.iter().fold(list, |text, (ours, tame)| text.replace(ours, tame)));
        for (path, _) in objects {
            let stored = plane.kubectl(&["get", "--raw", &path]);
            let stored = swaps.iter().fold(stored, |text, (ours, tame)| text.replace(tame, ours));
            let stored = serde_json::from_str(&stored).unwrap();
            lab.world.machines.state().etcd().objects.insert(path, stored);
        }
        assert_eq!(lab.plan(&spec).await.unwrap().steps, []);
    });
}

#[test]
fn the_add_ons_get_the_key_whole_follow_a_new_one_and_can_go_again() {
    in_project(async |mut lab| {
        let spec = with_add_ons(at_public_ip(0));
        lab.apply(&spec).await;
        let config = named(&lab, "ConfigMap", "stackit-cloud")["data"]["cloud.yaml"].clone();
        let balancers = json!({"networkId": lab.the("network")["id"], "extraLabels": {"keelyard-cluster": lab.id().await}});
        let expected =
            json!({"global": {"projectId": PROJECT_ID, "region": "eu01"}, "loadBalancer": balancers});
        assert_eq!(serde_json::from_str::<Value>(config.as_str().unwrap()).unwrap(), expected);
        let (group, network) = (lab.the("security_group"), lab.the("network"));
        let node_ports =
            group["rules"].as_array().unwrap().iter().filter(|rule| rule["portRange"]["min"] == 30000);
        assert_eq!(
            Vec::from_iter(node_ports.map(|rule| &rule["ipRange"])),
            [&network["ipv4"]["prefixes"][0]; 2]
        );

        let pod = |lab: &Lab| {
            named(lab, "Deployment", "stackit-cloud-controller-manager")["spec"]["template"].clone()
        };
        let (before, key) = (pod(&lab), lab.cloud(|cloud| cloud.identity().add_key()));
        lab.rig.set_account(&account_from(&key.account_json_with_separate_key(ENDPOINT))).await;
        assert!(lab.rig.call("lab", async |provider, it| provider.pass_on_account(it).await).await.unwrap());
        let held = lab.world.machines.state().etcd().secret("stackit-cloud", "key.json").unwrap();
        let held: Value = serde_json::from_str(&held).unwrap();
        assert_eq!(
            [&held["credentials"]["kid"], &held["credentials"]["privateKey"]],
            [key.kid(), key.private_key().trim()]
        );
        assert_ne!(pod(&lab), before, "its pod restarts");

        let without = with(json!({"csi": false}), spec);
        one_mentions(&lab.plan(&without).await.unwrap().notes, &["volume driver is uninstalled"]);
        lab.apply(&without).await;
        assert_eq!(objects(&lab).len(), 6);
        let refusal = lab.refusal(&with(json!({"cloudController": false}), without)).await;
        assert_eq!(refusal.field.as_deref(), Some("settings.cloudController"));
    });
}
