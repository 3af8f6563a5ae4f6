//! Pools, versions and access of an existing cluster.

use keelyard_model::ErrorCode;
use serde_json::json;

use crate::support::{Edit, at_version, edited, in_lab, pool, says, spec, succeeded};

#[test]
fn a_change_keeps_unknown_fields_and_what_was_set_since_the_plan() {
    in_lab(async |lab| {
        lab.apply_once(&spec(2)).await;
        lab.sim(|sim| sim.add_unknown_fields("lab"));
        let wanted = edited(at_version("1.34", spec(2)), |spec| {
            spec.pools[0].count = Some(3);
            spec.pools[0].settings.insert("zones".into(), json!(["eu01-2", "eu01-1"]));
            spec.pools.push(pool("batch", 1));
        });
        let run = lab.rig.journal.apply(&wanted, lab.rig.account(), false).await.unwrap().unwrap();
        let schedule = json!({"schedules": [{"start": "0 20 * * *", "end": "0 6 * * *", "timezone": "UTC"}]});
        lab.edit_in_portal("lab", |body| body["hibernation"] = schedule.clone()).await;
        succeeded(run.finish().await.unwrap());

        let now = lab.document("lab");
        assert!(lab.sim(|sim| sim.kept_unknown_fields("lab")));
        assert_eq!(
            [&now["status"]["aggregated"], &now["kubernetes"]["version"]],
            ["STATE_HEALTHY", "1.34.2"]
        );
        assert_eq!(now["hibernation"], schedule);
        assert_eq!([&now["nodepools"][0]["minimum"], &now["nodepools"][1]["minimum"]], [3, 1]);
        assert_eq!(now["nodepools"][0]["availabilityZones"], json!(["eu01-1", "eu01-2"]));
        assert_eq!(lab.review(&wanted).await.unwrap().steps, []);
    });
}

#[test]
fn whatever_loses_nodes_is_named_and_needs_consent() {
    in_lab(async |lab| {
        let start = edited(spec(3), |spec| {
            spec.pools[0].max = Some(5);
            spec.pools.push(pool("batch", 1));
        });
        lab.apply_once(&start).await;
        let losses: [(Edit, &str); 5] = [
            (|spec| drop(spec.pools.pop()), "batch"),
            (
                |spec| spec.pools[0].count = Some(2),
                "of workers, which shrinks from 3 to 5 nodes to 2 to 5 nodes",
            ),
            (
                |spec| spec.pools[0].max = Some(4),
                "of workers, which shrinks from 3 to 5 nodes to 3 to 4 nodes",
            ),
            (|spec| spec.pools[1].machine_type = Some("g2i.4".into()), "of batch, which are each replaced"),
            (
                |spec| drop(spec.pools[1].settings.insert("diskGb".into(), json!(99))),
                "of batch, which are each replaced",
            ),
        ];
        for (edit, lost) in losses {
            let wanted = edited(start.clone(), edit);
            let plan = lab.review(&wanted).await.unwrap();
            assert_eq!(Vec::from_iter(plan.removes.iter().map(|it| &*it.name)), [lost]);
            assert!(plan.steps[0].irreversible);
            assert!(lab.rig.journal.apply(&wanted, lab.rig.account(), false).await.is_err());
        }
        assert_eq!(lab.writes().len(), 1);
    });
}

#[test]
fn a_pool_that_was_resized_or_added_since_the_plan_is_not_shrunk_unseen() {
    in_lab(async |lab| {
        lab.apply_once(&spec(2)).await;
        let run = lab.rig.journal.apply(&spec(3), lab.rig.account(), false).await.unwrap().unwrap();
        lab.edit_in_portal("lab", |body| {
            let mut extra = body["nodepools"][0].clone();
            extra["name"] = json!("extra");
            body["nodepools"].as_array_mut().unwrap().push(extra);
            body["nodepools"][0]["maximum"] = json!(9);
        })
        .await;
        says(&run.finish().await.unwrap().error.unwrap().message, "no longer as it was");
        assert_eq!(lab.writes().len(), 1);
        assert_eq!(
            lab.view().await.drift,
            [
                "The pool workers has 2 to 9 nodes, and the spec has 3 nodes.",
                "The pool extra, of 2 nodes, is not in the spec."
            ]
        );
        assert_eq!(lab.review(&spec(3)).await.unwrap().removes.len(), 2);
        lab.apply_once(&spec(3)).await;
        assert_eq!(lab.view().await.drift, [""; 0]);
    });
}

#[test]
fn what_ske_upgraded_by_itself_is_never_taken_back() {
    in_lab(async |lab| {
        let exact = at_version("1.33.5", spec(2));
        lab.apply_once(&exact).await;
        assert_eq!(
            lab.review(&at_version("v1.33", spec(2))).await.unwrap().steps,
            [],
            "1.33.6 is SKE's to install"
        );
        let skipped = lab.review(&at_version("1.35", spec(2))).await.unwrap_err();
        assert_eq!((skipped.code, &*skipped.action), (ErrorCode::Invalid, "Upgrade to 1.34 first."));

        lab.edit_in_portal("lab", |body| body["kubernetes"]["version"] = json!("1.33.6")).await;
        assert_eq!(lab.review(&exact).await.unwrap().steps, []);
        assert_eq!(lab.view().await.drift, [""; 0]);

        let wanted = edited(at_version("1.34.1", spec(2)), |spec| spec.pools[0].count = Some(3));
        let run = lab.rig.journal.apply(&wanted, lab.rig.account(), false).await.unwrap().unwrap();
        lab.edit_in_portal("lab", |body| body["kubernetes"]["version"] = json!("1.34.2")).await;
        succeeded(run.finish().await.unwrap());
        assert_eq!(lab.writes().last().unwrap().body["kubernetes"]["version"], "1.34.2");

        let no_longer_offered = edited(wanted, |spec| spec.version = Some("1.29".into()));
        let plan = lab.review(&no_longer_offered).await.unwrap();
        assert_eq!(plan.steps, []);
        says(&plan.notes[0], "stays at 1.34.2");
    });
}

#[test]
fn the_api_is_opened_only_on_request() {
    in_lab(async |lab| {
        lab.apply_once(&spec(2)).await;
        let acl = json!({"enabled": true, "allowedCidrs": ["203.0.113.0/24"]});
        lab.edit_in_portal("lab", |body| body["extensions"]["acl"] = acl.clone()).await;
        says(&lab.review(&spec(3)).await.unwrap().notes.concat(), "stays limited to 203.0.113.0/24");
        lab.apply_once(&spec(3)).await;
        assert_eq!(lab.document("lab")["extensions"]["acl"], acl);

        lab.apply_once(&edited(spec(3), |spec| {
            drop(spec.settings.insert("allowedRanges".into(), json!("0.0.0.0/0")))
        }))
        .await;
        assert_eq!(lab.document("lab")["extensions"]["acl"]["allowedCidrs"], json!(["0.0.0.0/0"]));
    });
}
