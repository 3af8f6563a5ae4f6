//! The cloud controller and the volume driver, and their Secret.

use keelyard_clouds::hetzner::{Access, Simulator};
use keelyard_matrix::hetzner::HetznerWorld;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn add_ons_get_the_token_the_network_and_the_clusters_label() {
    in_project(async |lab| {
        lab.apply(&with_add_ons(spec(1, 1))).await;
        let etcd = lab.world.machines.state().etcd().clone();
        assert_eq!(etcd.secret("hcloud", "token"), Some(lab.cloud(Simulator::token)));
        assert_eq!(etcd.secret("hcloud", "network"), Some(lab.the("network")["id"].to_string()));
        let chart = |name| format!("/apis/helm.cattle.io/v1/namespaces/kube-system/helmcharts/{name}");
        assert_eq!(etcd.objects[&chart("hcloud-cloud-controller-manager")]["spec"]["bootstrap"], true);
        let values = etcd.objects[&chart("hcloud-csi")]["spec"]["valuesContent"].as_str().unwrap();
        let values: Value = serde_saphyr::from_str(values).unwrap();
        assert_eq!(values["controller"]["volumeExtraLabels"]["keelyard/cluster"], lab.id().await);
        for machine in lab.world.machines.state().machines.values() {
            assert_eq!(machine.config["kubelet-arg"], json!(["cloud-provider=external"]));
            assert_eq!(machine.config["disable-cloud-controller"] == true, machine.is_server);
        }

        let without_controller = with(json!({"cloudController": false}), with_add_ons(spec(1, 1)));
        assert_eq!(lab.refusal(&without_controller).await.field.unwrap(), "settings.cloudController");
        let without_csi = with(json!({"csi": false}), with_add_ons(spec(1, 1)));
        one_mentions(&lab.plan(&without_csi).await.unwrap().notes, &["no longer mount"]);
        lab.apply(&without_csi).await;
        assert!(!lab.world.machines.state().etcd().objects.contains_key(&chart("hcloud-csi")));
    });
}

#[test]
fn a_create_does_not_succeed_while_the_cloud_controller_is_not_running() {
    in_project(async |lab| {
        let tainted = |taint: &str| {
            let mut spec = with_add_ons(spec(1, 1));
            spec.pools[0].taints = vec![taint.into()];
            spec
        };
        assert_eq!(lab.refusal(&tainted("mine=yes:NoSchedule")).await.field.unwrap(), "pools.0.taints");
        lab.world.machines.state().charts_fail = true;
        let stopped = lab.try_apply(&tainted("node-role.kubernetes.io/control-plane:NoSchedule")).await;
        mentions(failed(&stopped), "cloud controller has not taken on lab-servers-1");
        lab.world.machines.state().charts_fail = false;
        succeeded(lab.retry(&stopped).await);
        lab.consists_of(&["servers-1", "workers-1"]);
    });
}

#[test]
fn a_restore_does_not_bring_back_a_revoked_token() {
    in_project(async |mut lab| {
        lab.apply(&with_add_ons(spec(1, 1))).await;
        succeeded(lab.act("snapshot").await);
        lab.cloud(|cloud| {
            (cloud.add_token("Successor", Access::ReadWrite), cloud.revoke_token(&cloud.token()))
        });
        lab.rig.set_account(&HetznerWorld::account_with("Successor")).await;
        lab.apply(&with_add_ons(spec(1, 1))).await;

        let snapshot = lab.rig.observe("lab").await.snapshots.unwrap().remove(0).name;
        succeeded(lab.act(&format!("restore/{snapshot}")).await);
        assert_eq!(lab.world.machines.state().etcds.len(), 2);
        assert_eq!(lab.world.machines.state().etcd().secret("hcloud", "token").unwrap(), "Successor");
        lab.consists_of(&["servers-1", "workers-1"]);
    });
}
