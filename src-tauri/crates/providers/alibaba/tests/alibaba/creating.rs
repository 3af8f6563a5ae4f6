//! The wizard, validation and creation.

use keelyard_model::{Control, Role};

use crate::support::*;

#[test]
fn a_cluster_gets_its_own_network_and_types_that_are_in_stock() {
    in_account(async |lab| {
        lab.cloud(|cloud| cloud.set_stock("ecs.c6.xlarge", "eu-central-1a", false));
        lab.apply(&spec(2)).await;
        let (cluster, pool) = (&lab.all("cluster")[0], &lab.all("node_pool")[0]);
        assert_eq!(
            [&cluster["name"], &cluster["state"], &cluster["current_version"]],
            ["lab", "running", NEW]
        );
        assert_eq!(cluster["vpc_id"], lab.all("vpc")[0]["VpcId"]);
        assert_eq!(lab.all("vswitch")[0]["ZoneId"], "eu-central-1a");
        assert_eq!(pool["scaling_group"]["instance_types"], json!(["ecs.c7.xlarge", "ecs.u1-c1m2.xlarge"]));
        assert_eq!((lab.all("instance").len(), lab.all("key_pair").len()), (2, 1));
        assert!(lab.rig.kubeconfig().is_some());
    });
}

#[test]
fn the_wizard_offers_what_is_there_and_its_suggestion_is_valid() {
    in_account(async |lab| {
        let (account, draft) = (lab.account(), ClusterSpec::new("lab", "alibaba"));
        let pages = lab.rig.ask(async |provider| provider.form(&draft, Some(&account)).await).await.unwrap();
        let field = |key| pages.iter().flat_map(|page| &page.fields).find(|field| field.key == key).unwrap();
        let values = |control: &Control| match control {
            Control::Choice { choices } => Vec::from_iter(choices.iter().map(|choice| choice.value.clone())),
            other => panic!("{other:?}"),
        };
        assert_eq!(values(&field("location").control), ["eu-central-1a", "eu-central-1b"]);
        assert_eq!(values(&field("version").control), [NEW, OLD]);
        let Control::MachinePools { fields, suggested, workers_only: true, .. } = &field("pools").control
        else {
            panic!()
        };
        let types = values(&fields.iter().find(|field| field.key == "machineType").unwrap().control);
        assert!(
            types.contains(&"ecs.g7.xlarge".into()) && !types.contains(&"ecs.c5.xlarge".into()),
            "{types:?}"
        );
        let suggestion = with_pools(suggested.clone());
        assert_eq!(lab.faults(&suggestion).await, []);
        let priced = lab
            .rig
            .ask(async |provider| provider.cloud().unwrap().estimate(&suggestion, &account).await)
            .await;
        let estimate = priced.unwrap();
        assert_eq!((estimate.items[0].quantity, &estimate.monthly), (2, &None));
        assert!(
            estimate.items.iter().all(|item| item.monthly.is_none()) && estimate.note.contains("no prices")
        );
    });
}

#[test]
fn each_fault_has_its_field() {
    type Edit = fn(&mut ClusterSpec);
    let cases: [(&str, Edit); 17] = [
        ("location", |spec| spec.location = None),
        ("location", |spec| spec.location = Some("cn-hangzhou-a".into())),
        ("version", |spec| spec.version = Some("1.32".into())),
        ("version", |spec| spec.version = Some("1.3".into())),
        ("settings.edition", |spec| drop(spec.settings.insert("edition".into(), json!("gold")))),
        ("settings.colour", |spec| drop(spec.settings.insert("colour".into(), json!(1)))),
        ("pools", |spec| spec.pools.clear()),
        ("pools.1.name", |spec| spec.pools.push(pool("workers", 1))),
        ("pools.0.role", |spec| spec.pools[0].role = Role::ControlPlane),
        ("pools.0.count", |spec| spec.pools[0].count = None),
        ("pools.0.count", |spec| spec.pools[0].max = Some(1)),
        ("pools.0.taints", |spec| spec.pools[0].taints = vec!["gpu".into()]),
        ("pools.0.machineType", |spec| spec.pools[0].machine_type = Some("ecs.c5.xlarge".into())),
        ("pools.0.machineType", |spec| spec.pools[0].machine_type = Some("ecs.c8y.xlarge".into())),
        ("pools.0.settings.cores", |spec| spec.pools[0].settings["cores"] = json!(3)),
        ("pools.0.settings.memoryGb", |spec| spec.pools[0].settings["memoryGb"] = json!("lots")),
        ("pools.0.settings.diskGb", |spec| drop(spec.pools[0].settings.insert("diskGb".into(), json!(5)))),
    ];
    in_account(async |lab| {
        for (field, edit) in cases {
            let faults = lab.faults(&edited(spec(2), edit)).await;
            assert_eq!(
                Vec::from_iter(faults.iter().map(|fault| fault.field.as_deref())),
                [Some(field)],
                "{faults:?}"
            );
        }
    });
}

#[test]
fn a_missing_role_is_named_before_anything_is_made() {
    in_account(async |lab| {
        let planned = lab.rig.journal.apply(&spec(1), lab.rig.account(), false).await.unwrap().unwrap();
        lab.cloud(|cloud| cloud.set_role("AliyunCSManagedCsiRole", false));
        let errors = [lab.faults(&spec(1)).await.remove(0), planned.finish().await.unwrap().error.unwrap()];
        errors
            .iter()
            .for_each(|error| assert_says(error, ErrorCode::Forbidden, "roles: AliyunCSManagedCsiRole."));
        assert_eq!(lab.inventory(), [""; 0]);
    });
}

#[test]
fn an_account_without_ack_is_told_so_before_anything_is_billed() {
    in_account(async |lab| {
        lab.cloud(|cloud| cloud.set_activated(false));
        assert_says(&lab.faults(&spec(1)).await[0], ErrorCode::Forbidden, "not activated");
        // A key that may not ask learns it from CreateCluster.
        lab.cloud(|cloud| cloud.fail_request("GetServiceProvisions", 2, "Forbidden.RAM"));
        assert_says(&lab.try_apply(&spec(1)).await.error.unwrap(), ErrorCode::Forbidden, "activate ACK");
        assert!(lab.own().iter().all(|resource| !resource.billed));
        lab.cloud(|cloud| cloud.set_activated(true));
        lab.apply(&spec(1)).await;
        assert_eq!(lab.sent("OpenAckService").len(), 0);
    });
}

#[test]
fn somebody_elses_cluster_of_the_same_name_is_neither_taken_over_nor_deleted() {
    in_account(async |lab| {
        let planned = lab.rig.journal.apply(&spec(1), lab.rig.account(), false).await.unwrap().unwrap();
        lab.cloud(|cloud| cloud.seed_cluster("lab"));
        lab.fence_off();
        let failed = planned.finish().await.unwrap();
        assert_says(failed.error.as_ref().unwrap(), ErrorCode::Conflict, "another name");
        let undone = lab.rig.journal.roll_back(&failed.id).await.unwrap().finish().await.unwrap();
        assert_eq!((undone.state, lab.inventory()), (OperationState::RolledBack, vec![]));
        assert_eq!(lab.plan(&spec(1)).await.unwrap_err().field.as_deref(), Some("name"));
    });
}

#[test]
fn a_failed_creation_can_be_tried_again_in_another_zone() {
    in_account(async |lab| {
        lab.cloud(|cloud| cloud.fail_task("CreateCluster", 1, "fail"));
        assert_says(&lab.try_apply(&spec(1)).await.error.unwrap(), ErrorCode::Conflict, "is billed until");
        let (failed, moved) =
            (lab.cluster_id(), edited(spec(1), |spec| spec.location = Some("eu-central-1b".into())));
        assert_eq!(lab.plan(&moved).await.unwrap().removes[0].id, failed);
        lab.apply(&moved).await;
        assert_ne!(lab.cluster_id(), failed);
        assert_eq!(
            Vec::from_iter(lab.all("vswitch").iter().map(|found| &found["ZoneId"])),
            ["eu-central-1b"]
        );
    });
}

#[test]
fn an_unfinished_creation_goes_on_with_an_edited_spec() {
    in_account(async |lab| {
        lab.cloud(|cloud| cloud.fail_request("DescribeClusterUserKubeconfig", 1, "Forbidden.RAM"));
        assert_says(&lab.try_apply(&spec(1)).await.error.unwrap(), ErrorCode::Forbidden, "permission");
        assert!(lab.plan(&spec(2)).await.unwrap().steps[0].irreversible, "a roll back must not delete it");
        lab.apply(&spec(2)).await;
        assert_eq!((lab.sent("CreateCluster").len(), lab.all("instance").len()), (1, 2));
        assert!(lab.rig.kubeconfig().is_some());
    });
}

#[test]
fn no_kubeconfig_is_given_out_while_a_retry_may_still_replace_the_cluster() {
    in_account(async |lab| {
        lab.cloud(|cloud| cloud.fail_request("DescribeClusterUserKubeconfig", 1, "Forbidden.RAM"));
        lab.try_apply(&spec(1)).await;
        assert_eq!(lab.all("cluster")[0]["state"], "running");
        let renew = async || {
            lab.rig.call("lab", async |provider, subject| provider.renew_kubeconfig(subject).await).await
        };
        assert_says(&renew().await.unwrap_err(), ErrorCode::Unavailable, "has not finished");
        lab.apply(&spec(1)).await;
        assert!(renew().await.unwrap().is_some());
    });
}

#[test]
fn an_open_order_for_a_vswitch_has_one_token_for_each_zone() {
    in_account(async |lab| {
        lab.cloud(|cloud| cloud.fail_request("CreateVSwitch", 1000, "InternalError"));
        assert_eq!(lab.try_apply(&spec(1)).await.state, OperationState::Failed);
        lab.cloud(Simulator::clear_faults);
        lab.apply(&edited(spec(1), |spec| spec.location = Some("eu-central-1b".into()))).await;
        let orders = lab.cloud(Simulator::requests).into_iter().filter(|sent| sent.action == "CreateVSwitch");
        let queries = orders.flat_map(|sent| sent.exchange.query);
        let mut tokens = Vec::from_iter(queries.filter(|(name, _)| name == "ClientToken"));
        assert!(tokens.len() > 2, "the first zone's order was not repeated");
        tokens.dedup();
        assert_eq!(tokens.len(), 2, "{tokens:?}");
    });
}
