//! Scaling, rolling and upgrading, and what cannot change.

use keelyard_model::ClusterSpec;
use serde_json::json;

use crate::support::*;

fn balancer_path(lab: &Lab) -> String {
    let (namespace, name) = (lab.namespace(), &lab.names(BALANCER)[0]);
    format!("/apis/loadbalancer.harvesterhci.io/v1beta1/namespaces/{namespace}/loadbalancers/{name}")
}

#[test]
fn a_cluster_grows_rolls_upgrades_and_shrinks() {
    in_namespace(async |lab| {
        let at = |version: &str, spec| ClusterSpec { version: Some(version.into()), ..spec };
        lab.apply(&at("v1.33.7+k3s3", spec(1, 1))).await;
        lab.apply(&at("v1.33.7+k3s3", spec(3, 1))).await;
        lab.consists_of(&["servers-1", "servers-2", "servers-3", "workers-1"]);

        lab.world.take_peak();
        let resized = |servers| pool_with(1, json!({"memoryGib": 8}), spec(servers, 1));
        lab.apply(&at("v1.33.7+k3s3", resized(3))).await;
        lab.consists_of(&["servers-1", "servers-2", "servers-3", "workers-2"]);
        assert_eq!(lab.world.take_peak(), 5, "the new one comes first");

        let writes = lab.world.writes();
        lab.apply(&at("v1.34.3+k3s1", resized(3))).await;
        assert_eq!(lab.world.writes(), writes, "an upgrade keeps the VMs");
        assert!(
            lab.nodes().iter().all(|node| node["status"]["nodeInfo"]["kubeletVersion"] == "v1.34.3+k3s1")
        );

        lab.apply(&at("v1.34.3+k3s1", resized(1))).await;
        lab.consists_of(&["servers-1", "workers-2"]);
        lab.destroy_all().await;
    });
}

#[test]
fn changes_in_harvester_are_named_and_put_back() {
    in_namespace(async |lab| {
        lab.apply(&spec(1, 2)).await;
        let (before, stopped) = (lab.kinds(), lab.vm("lab-workers-1"));
        assert_eq!(lab.view().await.drift, [""; 0]);

        lab.host().stop_vm(lab.namespace(), "lab-workers-1");
        lab.host().delete(&lab.vm_path("lab-workers-2"));
        let old_disks = lab.names(CLAIM);
        lab.host().patch(&balancer_path(&lab), &json!({"spec": {"healthCheck": {"periodSeconds": 600}}}));
        let drift = lab.view().await.drift;
        one_mentions(&drift, &["lab-workers-1 is stopped"]);
        one_mentions(&drift, &["The pool workers has 1 machine, and should have 2"]);
        one_mentions(&drift, &["disk lab-workers-2-disk-0", "is left"]);
        one_mentions(&drift, &["load balancer", "health checks"]);

        lab.apply(&spec(1, 2)).await;
        lab.consists_of(&["servers-1", "workers-1", "workers-2"]);
        assert_eq!((lab.view().await.drift, lab.kinds()), (vec![], before));
        assert_eq!(lab.vm("lab-workers-1")["metadata"]["uid"], stopped["metadata"]["uid"]);
        assert!(!lab.names(CLAIM).contains(&old_disks[2]), "a new machine gets no old disk");
        lab.destroy_all().await;
    });
}

#[test]
fn a_cluster_cannot_be_moved_nor_get_another_address() {
    in_namespace(async |lab| {
        lab.apply(&spec(1, 0)).await;
        for (key, settings) in [
            ("namespace", json!({"namespace": "other-vms"})),
            ("apiAccess", json!({"apiAccess": "kube-vip", "virtualIp": "198.19.0.10"})),
            ("ipam", json!({"ipam": "dhcp"})),
        ] {
            let refusal = lab.refusal(&with(settings, spec(1, 0))).await;
            assert_eq!(refusal.field, Some(format!("settings.{key}")), "{refusal}");
            mentions(&refusal, "cannot change");
        }
        // A new balancer would have another address.
        lab.host().delete(&balancer_path(&lab));
        one_mentions(&lab.view().await.drift, &["load balancer is missing"]);
        mentions(&lab.refusal(&spec(1, 0)).await, "no longer has the cluster's API address");
        lab.destroy_all().await;
    });
}
