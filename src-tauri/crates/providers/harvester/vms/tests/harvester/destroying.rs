//! What a destroy finds, keeps and spares.

use keelyard_clouds::harvester::{Resource, User};
use keelyard_matrix::harvester::namesake;
use keelyard_model::ErrorCode;
use serde_json::json;

use crate::support::*;

/// As the guest's CSI driver would: a PersistentVolume there, and a claim of its name in Harvester.
fn provision(lab: &Lab, name: &str, attached_to: Option<&str>) {
    let metadata = json!({"name": name, "annotations": {"pv.kubernetes.io/provisioned-by": "csi"}});
    let csi = json!({"driver": "driver.harvesterhci.io", "volumeHandle": name});
    lab.put(
        &format!("/api/v1/persistentvolumes/{name}"),
        json!({"metadata": metadata, "spec": {"csi": csi}}),
    );
    lab.host().seed_csi_volume(lab.namespace(), name, attached_to);
}

#[test]
fn volumes_outlive_their_machine_and_stay_unless_they_are_to_be_deleted() {
    in_namespace(async |lab| {
        lab.apply(&spec(1, 1)).await;
        provision(&lab, "pvc-attached", Some("lab-servers-1"));
        provision(&lab, "pvc-of-worker", Some("lab-workers-1"));
        lab.host().seed_guest_balancer(lab.namespace(), "lab-default-shop", &lab.guest_name().await);
        succeeded(lab.try_apply(&spec(1, 0)).await);

        let plan = lab.destroy_plan(false).await.unwrap();
        assert_eq!(
            sorted(plan.keeps.iter().map(|kept| kept.name.as_str())),
            ["pvc-attached", "pvc-of-worker"]
        );
        assert!(plan.removes.iter().any(|it| it.name == "lab-default-shop"));
        succeeded(lab.destroy(false).await);
        assert_eq!(lab.kinds(), [CLAIM; 2]);
        assert_eq!(lab.names(CLAIM), ["pvc-attached", "pvc-of-worker"]);
    });
}

#[test]
fn what_the_controllers_made_is_deleted_and_nothing_that_only_looks_so() {
    in_namespace(async |mut lab| {
        lab.host().seed_look_alike(lab.namespace(), "wiki");
        lab.apply(&spec(1, 0)).await;
        provision(&lab, "pvc-attached", Some("lab-servers-1"));
        provision(&lab, "pvc-loose", None);
        provision(&lab, "pvc-moved", Some("wiki"));
        lab.host().seed_csi_volume(lab.namespace(), "pvc-brought", Some("lab-servers-1"));
        lab.host().seed_csi_volume(lab.namespace(), "pvc-of-another-guest", None);
        // Harvester deletes whatever this names along with the VM.
        let removed =
            json!({"harvesterhci.io/removedPersistentVolumeClaims": "pvc-brought,pvc-of-another-guest"});
        lab.host().patch(&lab.vm_path("lab-servers-1"), &json!({"metadata": {"annotations": removed}}));
        let plan = lab.destroy_plan(true).await.unwrap();
        one_mentions(&plan.notes, &["pvc-moved", "VM wiki", "stays"]);
        one_mentions(&plan.notes, &["pvc-brought", "stays"]);

        // What an account may not read is not gone.
        lab.sign_in_as(User::Viewer).await;
        assert_eq!(lab.destroy_plan(true).await.unwrap_err().code, ErrorCode::Forbidden);
        lab.sign_in_as(User::Admin).await;

        // The cluster need not answer any more.
        lab.host().stop_vm(lab.namespace(), "lab-servers-1");
        succeeded(lab.destroy(true).await);
        let left = lab.own().into_iter().map(|it| it.name).filter(|name| name != "wiki");
        assert_eq!(sorted(left), ["pvc-brought", "pvc-moved", "pvc-of-another-guest"]);
        assert_eq!(lab.vm("wiki")["status"]["printableStatus"], "Running");

        let (elsewhere, before) = namesake();
        let whole = |all: &[Resource]| Vec::from_iter(all.iter().map(|it| it.json.clone()));
        assert_eq!(whole(&lab.host().resources(elsewhere)), whole(before));
    });
}
