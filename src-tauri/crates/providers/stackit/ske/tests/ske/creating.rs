//! From a new project to a healthy cluster, and back.

use keelyard_model::{ErrorCode, OperationState};
use serde_json::json;

use crate::support::{edited, in_lab, says, spec, succeeded};
use crate::world::refusal;

#[test]
fn a_cluster_is_created_as_specified_shown_and_destroyed() {
    in_lab(async |lab| {
        let spec = edited(spec(2), |spec| {
            spec.version = None;
            spec.settings.insert("allowedRanges".into(), json!("203.0.113.7, 198.51.100.0/24"));
            let pool = &mut spec.pools[0];
            (pool.max, pool.taints) = (Some(4), vec!["batch:PreferNoSchedule".into()]);
            pool.labels.insert("tier".into(), "web".into());
            pool.settings
                .extend([("zones".into(), json!(["eu01-2", "eu01-3"])), ("diskGb".into(), json!(80))]);
        });
        lab.apply_once(&spec).await;

        let (made, record) = (lab.document("lab"), lab.rig.cluster("lab").await);
        let pool = &made["nodepools"][0];
        assert_eq!(made["status"]["aggregated"], "STATE_HEALTHY");
        assert_eq!(made["kubernetes"]["version"], "1.34.2", "the newest that is no preview");
        assert_eq!(made["labels"]["keelyard/cluster"], record.id().as_str());
        assert_eq!(made["extensions"]["acl"]["allowedCidrs"], json!(["198.51.100.0/24", "203.0.113.7/32"]));
        assert_eq!([&pool["minimum"], &pool["maximum"], &pool["volume"]["size"]], [2, 4, 80]);
        assert_eq!(pool["availabilityZones"], json!(["eu01-2", "eu01-3"]));
        assert_eq!([&pool["labels"]["tier"], &pool["taints"][0]["key"]], ["web", "batch"]);
        says(lab.rig.kubeconfig().unwrap().expose(), "client-key-data");
        assert_eq!(record.cluster.facts["Zones"], "eu01-2, eu01-3");
        let again = lab.review(&spec).await.unwrap();
        assert_eq!((again.steps, again.notes), (vec![], vec![]));

        let view = lab.view().await;
        assert_eq!((view.groups[0].min, view.groups[0].target, view.groups[0].max), (Some(2), None, Some(4)));
        assert_eq!((view.monthly, view.drift), (None, vec![]));
        assert!(
            view.resources.len() == 2 && view.resources.iter().all(|it| it.billed && it.monthly.is_none())
        );
        says(&view.price_note, "gives no prices");
        assert_eq!(lab.survey().await.clusters[0].made_as.as_ref(), Some(record.id()));

        let plan = lab.destroy_plan(false).await.unwrap();
        assert_eq!(Vec::from_iter(plan.removes.iter().map(|it| &*it.name)), ["lab", "workers"]);
        assert!(!plan.notes.concat().contains("did not create"));
        succeeded(lab.destroy(false).await);
        assert_eq!(lab.names(), [""; 0]);
    });
}

#[test]
fn a_create_beyond_the_quota_says_so_and_a_smaller_spec_finishes_it() {
    in_lab(async |lab| {
        lab.sim(|sim| sim.set_max_nodes(3));
        let failed = lab.rig.apply(&spec(5)).await.unwrap().unwrap();
        let error = failed.error.unwrap();
        assert_eq!((error.code, failed.can_roll_back), (ErrorCode::Quota, true));
        says(&error.message, "SKE_QUOTA_EXCEEDED");
        says(&lab.view().await.resources[0].detail, "SKE_QUOTA_EXCEEDED");
        assert!(lab.rig.kubeconfig().is_none());

        lab.apply_once(&spec(2)).await;
        assert_eq!(lab.document("lab")["status"]["aggregated"], "STATE_HEALTHY");
        assert!(lab.rig.kubeconfig().is_some());
    });
}

#[test]
fn a_create_that_lands_after_its_spec_was_edited_is_changed_only_by_a_new_plan() {
    in_lab(async |lab| {
        let (ordered, orders) = std::sync::mpsc::channel();
        lab.world.intercept(move |_, request| {
            (request.method() == "PUT").then(|| {
                ordered.send(serde_json::from_slice(request.body()).unwrap()).unwrap();
                refusal(504, "gateway time-out")
            })
        });
        assert_eq!(lab.rig.apply(&spec(5)).await.unwrap().unwrap().state, OperationState::Failed);
        lab.world.intercept(|_, _| None);

        let run = lab.rig.journal.apply(&spec(2), lab.rig.account(), true).await.unwrap().unwrap();
        lab.in_portal("PUT", "lab", orders.recv().unwrap()).await;
        says(&run.finish().await.unwrap().error.unwrap().action, "Apply the spec again");
        assert_eq!(lab.review(&spec(2)).await.unwrap().removes.len(), 1);
        lab.apply_once(&spec(2)).await;
        assert_eq!(lab.document("lab")["nodepools"][0]["maximum"], 2);
        assert!(lab.rig.kubeconfig().is_some());
    });
}

#[test]
fn a_deletion_that_ske_refuses_keeps_the_record() {
    in_lab(async |lab| {
        lab.apply_once(&spec(1)).await;
        lab.world.intercept(|_, request| (request.method() == "DELETE").then(|| refusal(403, "no role")));
        let failed = lab.destroy(false).await;
        assert_eq!(failed.error.unwrap().code, ErrorCode::Forbidden);
        assert_eq!(failed.leftovers[0].name, "lab");
        assert!(!lab.rig.cluster("lab").await.is_forgotten());
    });
}
