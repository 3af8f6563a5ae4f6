//! A name never proves that a cluster is ours.

use keelyard_clouds::ske::Simulator;
use keelyard_model::{ErrorCode, OperationState};
use serde_json::{Value, json};

use crate::support::{Lab, edited, in_lab, says, spec, succeeded};

#[test]
fn a_cluster_of_the_same_name_is_never_overwritten() {
    in_lab(async |lab| {
        lab.sim(|sim| sim.seed_running("lab"));
        let error = lab.rig.apply(&spec(2)).await.unwrap_err();
        assert_eq!((error.code, error.field.as_deref()), (ErrorCode::Conflict, Some("name")));
        assert!(lab.writes().is_empty());

        lab.apply_once(&edited(spec(2), |spec| {
            drop(spec.settings.insert("clusterName".into(), json!("mine")))
        }))
        .await;
        succeeded(lab.destroy(false).await);
        assert!(lab.writes().iter().all(|write| write.path.ends_with("/mine")));
        assert_eq!(lab.names(), ["lab"]);
    });
}

#[test]
fn one_that_takes_the_name_after_the_plan_is_neither_overwritten_nor_rolled_back() {
    in_lab(async |lab| {
        let run = lab.rig.journal.apply(&spec(2), lab.rig.account(), true).await.unwrap().unwrap();
        lab.sim(|sim| sim.seed_creating("lab"));
        let failed = run.finish().await.unwrap();
        says(&failed.error.unwrap().message, "will not overwrite");

        let undone = lab.rig.journal.roll_back(&failed.id).await.unwrap().finish().await.unwrap();
        assert_eq!(undone.state, OperationState::RolledBack);
        assert!(lab.writes().is_empty());
    });
}

/// With a copy of the first one's document, labels and all.
async fn replace(lab: &Lab) {
    let copy = lab.body("lab");
    lab.in_portal("DELETE", "lab", Value::Null).await;
    lab.in_portal("PUT", "lab", copy).await;
}

#[test]
fn a_successor_of_the_same_name_is_left_alone() {
    for is_adopted in [false, true] {
        in_lab(async |lab| {
            let spec = if is_adopted {
                lab.sim(|sim| sim.seed_running("lab"));
                lab.adopt("lab", "lab").await.spec
            } else {
                lab.apply_once(&spec(2)).await.spec
            };
            let smaller = edited(spec, |spec| spec.pools[0].count = Some(1));
            let (found, writes) = (lab.survey().await.clusters.remove(0).id, lab.writes().len());
            let planned = lab.rig.journal.apply(&smaller, lab.rig.account(), true).await.unwrap().unwrap();
            replace(&lab).await;

            assert_eq!(planned.finish().await.unwrap().error.unwrap().code, ErrorCode::NotFound);
            assert!(lab.rig.apply(&smaller).await.is_err());
            assert_eq!(lab.rig.observe("lab").await.actions, []);
            let renewed = lab.rig.call("lab", async |ske, subject| ske.renew_kubeconfig(subject).await).await;
            assert_eq!(renewed.unwrap_err().code, ErrorCode::NotFound);
            assert_eq!(lab.adoption(&found).await.err().unwrap().code, ErrorCode::NotFound);
            says(&lab.view().await.drift[0], "Another cluster has its name");
            assert_eq!(lab.destroy_plan(false).await.unwrap().removes, []);
            succeeded(lab.destroy(false).await);
            assert_eq!((lab.names(), lab.writes().len()), (vec!["lab".into()], writes));
        });
    }
}

#[test]
fn a_destroy_that_was_planned_for_ours_spares_its_successor() {
    in_lab(async |lab| {
        lab.apply_once(&spec(2)).await;
        let planned = lab.rig.journal.destroy(lab.rig.cluster("lab").await.id(), true).await.unwrap();
        replace(&lab).await;
        succeeded(planned.finish().await.unwrap());
        assert_eq!(lab.names(), ["lab"]);
    });
}

#[test]
fn ours_stays_ours_when_another_tool_drops_its_label() {
    in_lab(async |lab| {
        lab.apply_once(&spec(2)).await;
        lab.edit_in_portal("lab", |body| body["labels"] = json!({})).await;
        succeeded(lab.destroy(false).await);
        assert_eq!(lab.names(), [""; 0]);
    });
}

#[test]
fn a_vanished_cluster_is_made_anew_only_if_keelyard_made_it() {
    in_lab(async |lab| {
        lab.apply_once(&spec(2)).await;
        lab.in_portal("PUT", "shop", Simulator::sample_cluster()).await;
        let adopted = lab.adopt("shop", "shop").await.spec;
        for name in ["lab", "shop"] {
            lab.in_portal("DELETE", name, Value::Null).await;
        }
        says(&lab.rig.apply(&adopted).await.unwrap_err().message, "makes no new one");
        says(&lab.review(&spec(2)).await.unwrap().notes[0], "a new, empty one");
        lab.apply_once(&spec(2)).await;
        assert_eq!(lab.names(), ["lab"]);
        succeeded(lab.destroy(false).await);
        assert_eq!(lab.names(), [""; 0]);
    });
}
