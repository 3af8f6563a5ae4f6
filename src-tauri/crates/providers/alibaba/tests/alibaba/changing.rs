//! Scaling, pools, upgrades and the cloud view.

use crate::support::*;

fn resize_elsewhere(lab: &Lab, size: u32) {
    let pool = lab.all("node_pool").remove(0);
    let path = format!(
        "/clusters/{}/nodepools/{}",
        lab.cluster_id(),
        pool["nodepool_info"]["nodepool_id"].as_str().unwrap()
    );
    lab.cloud(|cloud| cloud.rest("PUT", &path, json!({"scaling_group": {"desired_size": size}})));
}

#[test]
fn scaling_sets_the_total_and_names_the_workers_that_go() {
    in_account(async |lab| {
        lab.apply(&spec(2)).await;
        assert_eq!(lab.plan(&spec(5)).await.unwrap().removes, []);
        lab.apply(&spec(5)).await;
        assert_eq!(lab.sent("ModifyClusterNodePool"), [json!({"scaling_group": {"desired_size": 5}})]);
        assert_eq!(lab.all("instance").len(), 5);
        let unasked = lab.rig.journal.apply(&spec(3), lab.rig.account(), false).await.err().unwrap();
        assert_says(&unasked, ErrorCode::Conflict, "removes worker 2 of 5 in workers");
        lab.apply(&spec(3)).await;
        assert_eq!(lab.all("instance").len(), 3);
    });
}

#[test]
fn workers_that_were_added_since_the_plan_are_not_removed() {
    in_account(async |lab| {
        lab.apply(&spec(1)).await;
        let planned = lab.rig.journal.apply(&spec(2), lab.rig.account(), false).await.unwrap().unwrap();
        resize_elsewhere(&lab, 6);
        assert_says(&planned.finish().await.unwrap().error.unwrap(), ErrorCode::NotFound, "has grown");
        let replanned = lab.rig.journal.apply(&spec(2), lab.rig.account(), false).await.err().unwrap();
        assert_says(&replanned, ErrorCode::Conflict, "4 of 6");
        assert_eq!(lab.all("instance").len(), 6);
    });
}

#[test]
fn a_pool_is_replaced_by_adding_the_new_one_first() {
    in_account(async |lab| {
        lab.apply(&spec(2)).await;
        let mut larger = edited(spec(2), |spec| spec.pools[0].settings["memoryGb"] = json!(16));
        assert_eq!(lab.plan(&larger).await.unwrap_err().field.as_deref(), Some("pools.0.settings.cores"));
        larger.pools[0].name = "large".into();
        let plan = lab.plan(&larger).await.unwrap();
        assert_eq!(
            Vec::from_iter(plan.steps.iter().map(|step| &step.id)),
            ["add-pool/large", "remove-pool/workers"]
        );
        assert_eq!((kinds(&plan.removes), &*plan.removes[0].name), (vec!["node pool"], "workers"));
        lab.apply(&larger).await;
        larger.pools[0].labels.insert("tier".into(), "web".into());
        larger.pools[0].taints = vec!["web:NoSchedule".into()];
        lab.apply(&larger).await;
        let [pool] = &lab.all("node_pool")[..] else { panic!() };
        assert_eq!(pool["scaling_group"]["instance_types"], json!(["ecs.g7.xlarge", "ecs.g6.xlarge"]));
        assert_eq!(pool["kubernetes_config"]["labels"], json!([{"key": "tier", "value": "web"}]));
        assert_eq!(pool["kubernetes_config"]["taints"][0]["key"], "web");
    });
}

#[test]
fn a_cluster_may_keep_a_type_that_is_sold_out_but_not_move() {
    in_account(async |lab| {
        let typed = edited(spec(2), |spec| spec.pools[0].machine_type = Some("ecs.g6.large".into()));
        lab.apply(&typed).await;
        lab.cloud(|cloud| cloud.set_stock("ecs.g6.large", "eu-central-1a", false));
        assert!(lab.rig.apply(&typed).await.unwrap().is_none());
        let grown = lab.try_apply(&edited(typed.clone(), |spec| spec.pools[0].count = Some(3))).await;
        assert_eq!(grown.error.as_ref().unwrap().code, ErrorCode::Quota, "{:?}", grown.error);
        let moved = edited(typed, |spec| spec.location = Some("eu-central-1b".into()));
        assert_eq!(lab.plan(&moved).await.unwrap_err().field.as_deref(), Some("location"));
    });
}

#[test]
fn an_upgrade_takes_the_control_plane_and_then_the_pools_even_across_plans() {
    in_account(async |lab| {
        lab.apply(&at_version("1.33", spec(1))).await;
        assert_eq!(lab.plan(&spec(1)).await.unwrap().steps, []);
        assert_says(&lab.plan(&at_version("1.35", spec(1))).await.unwrap_err(), ErrorCode::Invalid, NEW);
        lab.cloud(|cloud| cloud.fail_task("UpgradeClusterNodepool", 1, "failed"));
        let failed = lab.try_apply(&at_version("1.34", spec(1))).await;
        assert!(failed.error.is_some() && !failed.can_roll_back);
        lab.apply(&at_version("v1.34.1", spec(1))).await;
        assert_eq!(lab.sent("UpgradeCluster"), [json!({"next_version": NEW, "master_only": true})]);
        assert_eq!(lab.sent("UpgradeClusterNodepool"), vec![json!({"kubernetes_version": NEW}); 2]);
        assert_eq!(lab.all("cluster")[0]["current_version"], NEW);
        assert_eq!(
            lab.plan(&at_version("1.33", spec(1))).await.unwrap_err().field.as_deref(),
            Some("version")
        );
    });
}

#[test]
fn the_view_has_the_workers_what_is_billed_and_the_drift() {
    in_account(async |lab| {
        lab.apply(&spec(2)).await;
        let view = async || lab.view_named("lab").await;
        let shown = view().await.unwrap();
        assert_eq!(
            (shown.groups[0].target, shown.groups[0].instances.len(), shown.drift.len()),
            (Some(2), 2, 0)
        );
        assert!(shown.api_address.is_some() && shown.monthly.is_none());
        let billed = |kind| shown.resources.iter().find(|found| found.kind == kind).map(|found| found.billed);
        let expected = [true, true, true, true, false, false].map(Some);
        assert_eq!(
            ["cluster", "node pool", "NAT gateway", "load balancer", "VPC", "key pair"].map(billed),
            expected,
            "{shown:#?}"
        );
        resize_elsewhere(&lab, 4);
        lab.cloud(|cloud| cloud.fail_request("DescribeClusterNodes", 1, "Forbidden.RAM"));
        let shown = view().await.unwrap();
        assert_eq!(shown.drift, ["The pool workers has a size of 4, and its spec says 2."]);
        assert_eq!(shown.groups[0].summary.as_deref(), Some("4 of 4 healthy, active"));
    });
}
