//! Deletion protection, and what Alibaba Cloud keeps.

use crate::support::*;

fn protect(lab: &Lab) {
    let path = format!("/api/v2/clusters/{}", lab.cluster_id());
    lab.cloud(|cloud| cloud.rest("PUT", &path, json!({"deletion_protection": true})));
}

#[test]
fn a_protected_cluster_stays_until_the_user_allows_its_deletion() {
    in_account(async |lab| {
        lab.apply(&spec(1)).await;
        assert_eq!(lab.rig.observe("lab").await.actions, []);
        let record = lab.rig.cluster("lab").await;
        let planned = lab.rig.journal.destroy(record.id(), false).await.unwrap();
        protect(&lab);
        let errors =
            [planned.finish().await.unwrap().error.unwrap(), lab.destroy_plan(false).await.unwrap_err()];
        errors.iter().for_each(|error| assert_says(error, ErrorCode::Conflict, "allow-deletion"));
        assert_eq!((lab.sent("DeleteCluster").len(), lab.sent("ModifyCluster").len()), (0, 0));
        assert!(lab.rig.observe("lab").await.actions[0].needs_review);
        let allowing = lab.rig.journal.act(record.id(), "allow-deletion").await.unwrap().unwrap();
        succeeded(allowing.finish().await.unwrap());
        succeeded(lab.destroy(false).await);
        assert_eq!(lab.inventory(), [""; 0]);
    });
}

#[test]
fn what_alibaba_keeps_is_named_and_the_network_that_it_holds_is_not_forgotten() {
    in_account(async |lab| {
        lab.apply(&spec(1)).await;
        let cluster = lab.cluster_id();
        let [slb, alb, logs] =
            ["SLB", "ALB", "SLS_Data"].map(|kind| lab.cloud(|cloud| cloud.add_to_cluster(&cluster, kind)));
        let plan = lab.destroy_plan(false).await.unwrap();
        assert_eq!(kinds(&plan.keeps), ["application load balancer", "log project", "vSwitch", "VPC"]);
        assert!(plan.removes.iter().any(|removed| removed.id == slb));
        assert!(
            plan.notes.iter().any(|note| note.contains(&alb) && note.contains(&logs)),
            "{:?}",
            plan.notes
        );
        assert!(plan.notes.iter().all(|note| !note.contains("did not create")));
        let id = lab.rig.cluster("lab").await.id().clone();
        succeeded(lab.destroy(false).await);
        assert_eq!(lab.inventory().len(), plan.keeps.len(), "{:?}", lab.inventory());
        assert!(lab.rig.store.cluster(&id).await.unwrap().is_forgotten());

        let again = async || lab.rig.journal.destroy(&id, false).await.unwrap().finish().await.unwrap();
        assert_says(&again().await.error.unwrap(), ErrorCode::Conflict, "is still in use");
        lab.cloud(|cloud| cloud.release(&alb));
        succeeded(again().await);
        assert_eq!(lab.inventory(), ["sls_project []"]);
    });
}

#[test]
fn logs_go_only_when_data_is_to_be_deleted() {
    in_account(async |lab| {
        lab.apply(&spec(1)).await;
        let cluster = lab.cluster_id();
        let logs = lab.cloud(|cloud| cloud.add_to_cluster(&cluster, "SLS_Data"));
        let plan = lab.destroy_plan(true).await.unwrap();
        assert!(
            plan.keeps.is_empty()
                && plan.removes.iter().any(|removed| removed.id == logs && removed.holds_data)
        );
        succeeded(lab.destroy(true).await);
        assert_eq!(lab.inventory(), [""; 0]);
    });
}

#[test]
fn a_namesake_of_a_cluster_that_was_deleted_elsewhere_is_left_alone() {
    in_account(async |lab| {
        lab.apply(&spec(1)).await;
        let path = format!("/clusters/{}", lab.cluster_id());
        lab.cloud(|cloud| cloud.rest("DELETE", &path, Value::Null));
        let namesake = lab.cloud(|cloud| cloud.seed_cluster("lab"));
        succeeded(lab.destroy(false).await);
        assert_eq!(
            (lab.cluster_id(), lab.all("vpc").len(), lab.sent("DeleteCluster").len()),
            (namesake, 1, 0)
        );
    });
}

#[test]
fn what_alibaba_keeps_stays_listed_until_the_user_ends_the_entry() {
    in_account(async |lab| {
        lab.apply(&spec(1)).await;
        let (cluster, id) = (lab.cluster_id(), lab.rig.cluster("lab").await.id().clone());
        let kept =
            ["SLS_Data", "PrivateZone"].map(|kind| lab.cloud(|cloud| cloud.add_to_cluster(&cluster, kind)));
        let destroy =
            async |volumes| lab.rig.journal.destroy(&id, volumes).await.unwrap().finish().await.unwrap();
        for _ in 0..2 {
            let left = succeeded(destroy(false).await).leftovers;
            assert_eq!(Vec::from_iter(left.iter().map(|left| left.id.clone())), kept);
            assert!(lab.rig.store.cluster(&id).await.unwrap().is_forgotten());
        }
        let entry = lab.rig.store.cluster(&id).await.unwrap();
        let plan = lab.rig.journal.plan(&entry, &Goal::Destroy { delete_volumes: true }).await.unwrap();
        let says_so =
            |note: &String| note.contains("deletes none") && kept.iter().all(|id| note.contains(id));
        assert!(plan.removes.is_empty() && plan.notes.iter().any(says_so), "{plan:?}");
        succeeded(destroy(true).await);
        assert!(lab.rig.store.cluster(&id).await.is_err());
        assert_eq!(lab.inventory(), ["sls_project []", "private_zone []"]);
    });
}

#[test]
fn long_types_are_kept_and_deleted_like_short_ones() {
    in_account(async |lab| {
        lab.apply(&spec(1)).await;
        let cluster = lab.cluster_id();
        for kind in ["SLS_Data", "PrivateZone"] {
            lab.cloud(|cloud| cloud.add_to_cluster(&cluster, kind));
        }
        lab.world.use_long_types();
        assert_eq!(kinds(&lab.destroy_plan(false).await.unwrap().keeps), ["log project", "private DNS zone"]);
        assert_eq!(kinds(&succeeded(lab.destroy(true).await).leftovers), ["private DNS zone"]);
        assert_eq!(lab.inventory(), ["private_zone []"]);
    });
}

#[test]
fn a_cluster_that_was_never_used_takes_its_logs_with_it() {
    in_account(async |lab| {
        lab.cloud(|cloud| cloud.fail_task("CreateCluster", 2, "fail"));
        let fail_with = async |parts: [&str; 2]| {
            let (failed, cluster) = (lab.try_apply(&spec(1)).await, lab.cluster_id());
            for kind in parts {
                lab.cloud(|cloud| cloud.add_to_cluster(&cluster, kind));
            }
            failed
        };
        let failed = fail_with(["SLS_Data", "SLS_ControlPlane"]).await;
        let undone = lab.rig.journal.roll_back(&failed.id).await.unwrap().finish().await.unwrap();
        assert_eq!((undone.state, lab.inventory()), (OperationState::RolledBack, vec![]));

        fail_with(["SLS_Data", "PrivateZone"]).await;
        lab.apply(&spec(1)).await;
        assert_eq!(kinds(&succeeded(lab.destroy(false).await).leftovers), ["private DNS zone"]);
        assert_eq!(lab.inventory(), ["private_zone []"]);
    });
}
