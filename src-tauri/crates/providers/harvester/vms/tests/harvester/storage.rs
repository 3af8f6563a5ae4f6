//! Disks from other storage than Longhorn's, disks that outlive their VM, and the storage driver's parts.

use keelyard_clouds::harvester::Trouble;
use keelyard_model::ErrorCode;
use keelyard_operations::ROTATE_CREDENTIAL;
use keelyard_testbed::eventually;
use serde_json::json;

use crate::support::*;

#[test]
fn disks_from_a_cdi_image_on_lvm_are_marked_and_go_with_their_machine() {
    in_namespace(async |lab| {
        let on_lvm = |workers| {
            let spec = with(json!({"image": "default/rocky-9", "storageClass": "lvm"}), spec(1, workers));
            pool_with(1, json!({"dataDiskGib": 10}), spec)
        };
        lab.apply(&on_lvm(1)).await;
        lab.consists_of(&["servers-1", "workers-1"]);

        // As if the step had been cut off before it labelled them.
        for claim in lab.names(CLAIM) {
            let path = format!("/api/v1/namespaces/{}/persistentvolumeclaims/{claim}", lab.namespace());
            lab.host().patch(&path, &json!({"metadata": {"labels": null}}));
        }
        assert_eq!(lab.view().await.drift, [""; 0]);
        lab.apply(&on_lvm(0)).await;
        assert_eq!(lab.names(CLAIM).len(), 1);
        succeeded(lab.destroy(false).await);
        assert_eq!(lab.kinds(), [""; 0]);
    });
}

#[test]
fn a_disk_that_was_kept_when_its_vm_was_deleted_goes_only_with_consent() {
    in_namespace(async |lab| {
        lab.apply(&spec(1, 1)).await;
        let kept = lab.names(CLAIM).remove(1);
        lab.host().delete(&lab.vm_path("lab-workers-1"));
        let plan = lab.plan(&spec(1, 1)).await.unwrap();
        assert!(plan.removes.iter().any(|it| it.name == kept && it.holds_data), "{:?}", plan.removes);

        // Its successor fails, and is tidied away.
        lab.host().fail_next_vm(lab.namespace(), Trouble::OverQuota);
        assert_eq!(failed(&lab.try_apply(&spec(1, 1)).await).code, ErrorCode::Quota);
        succeeded(lab.destroy(false).await);
        assert_eq!((lab.kinds(), lab.names(CLAIM)), (vec![CLAIM], vec![kept]));
    });
}

#[test]
fn a_shared_volume_takes_its_network_filesystem_along() {
    in_namespace(async |lab| {
        let schema = json!({"openAPIV3Schema": {"type": "object"}});
        let definition = json!({
            "metadata": {"name": "networkfilesystems.harvesterhci.io"},
            "spec": {
                "group": "harvesterhci.io", "scope": "Namespaced",
                "names": {"plural": "networkfilesystems", "kind": "NetworkFilesystem"},
                "versions": [{"name": "v1beta1", "served": true, "storage": true, "schema": schema}],
            },
        });
        lab.host().create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", &definition);
        lab.apply(&spec(1, 0)).await;
        let shares = "/apis/harvesterhci.io/v1beta1/namespaces/harvester-system/networkfilesystems";
        eventually("the CRD", || lab.host().get(shares));
        for name in ["pv-ours", "pv-theirs"] {
            let share = json!({
                "apiVersion": "harvesterhci.io/v1beta1", "kind": "NetworkFilesystem", "metadata": {"name": name},
            });
            lab.host().create(shares, &share);
        }
        let claim = json!({
            "accessModes": ["ReadWriteMany"], "volumeMode": "Filesystem", "volumeName": "pv-ours",
            "resources": {"requests": {"storage": "1Gi"}},
        });
        let claims = format!("/api/v1/namespaces/{}/persistentvolumeclaims", lab.namespace());
        lab.host().create(&claims, &json!({"metadata": {"name": "pvc-shared"}, "spec": claim}));
        let volume = json!({
            "metadata": {"annotations": {"pv.kubernetes.io/provisioned-by": "csi"}},
            "spec": {"csi": {"driver": "driver.harvesterhci.io", "volumeHandle": "pvc-shared"}},
        });
        lab.put("/api/v1/persistentvolumes/pvc-shared", volume);

        lab.destroy_all().await;
        let is_there = |name| lab.host().get(&format!("{shares}/{name}")).is_some();
        assert_eq!(["pv-ours", "pv-theirs"].map(is_there), [false, true]);
    });
}

#[test]
fn the_charts_tolerate_the_pools_taints_and_a_dead_node_does_not_block_a_rotation() {
    in_namespace(async |lab| {
        let mut spec = spec(1, 1);
        spec.pools[0].taints = vec!["CriticalAddonsOnly=true:NoSchedule".into()];
        spec.pools[1].taints = vec!["gpu=true:NoExecute".into()];
        lab.apply(&spec).await;
        let [provider, driver] =
            ["harvester-cloud-provider", "harvester-csi-driver"].map(|it| lab.chart(it).unwrap());
        for (values, key, effect) in [
            (&provider, "node.cloudprovider.kubernetes.io/uninitialized", "NoSchedule"),
            (&provider, "CriticalAddonsOnly", "NoSchedule"),
            (&provider["kube-vip"], "CriticalAddonsOnly", "NoSchedule"),
            (&driver, "CriticalAddonsOnly", "NoSchedule"),
            (&driver, "gpu", "NoExecute"),
        ] {
            let wanted = json!({"key": key, "operator": "Exists", "effect": effect});
            assert!(values["tolerations"].as_array().unwrap().contains(&wanted), "{key} in {values}");
        }

        let volumes = json!([{"secret": {"secretName": "harvester-credential-2"}}]);
        let status = json!({"desiredNumberScheduled": 2, "updatedNumberScheduled": 1});
        let stuck = json!({"spec": {"template": {"spec": {"volumes": volumes}}}, "status": status});
        lab.put("/apis/apps/v1/namespaces/kube-system/daemonsets/harvester-csi-driver", stuck);
        lab.host().stop_vm(lab.namespace(), "lab-workers-1");
        succeeded(lab.act(ROTATE_CREDENTIAL).await);
        let asked = Vec::from_iter(lab.rig.questions().into_iter().map(|question| question.text));
        one_mentions(&asked, &["daemonsets/harvester-csi-driver", "lab-workers-1 is not Ready"]);
        assert!(!lab.names("Secret").contains(&"prov-lab-token-1".into()));
    });
}
