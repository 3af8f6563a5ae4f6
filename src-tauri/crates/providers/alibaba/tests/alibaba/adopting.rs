//! Listing an account, and connecting, changing and destroying clusters that were made elsewhere.

use keelyard_clouds::alibaba::OTHER_REGION;
use keelyard_matrix::TWIN;
use keelyard_model::FoundCluster;

use crate::support::*;

async fn survey(lab: &Lab) -> Vec<FoundCluster> {
    let account = lab.account();
    lab.rig.ask(async |provider| provider.cloud().unwrap().survey(&account).await).await.unwrap().clusters
}

fn seed(lab: &Lab, name: &str, seed: Seed) -> String {
    lab.cloud(|cloud| cloud.seed_cluster_with(name, seed))
}

#[test]
fn the_survey_has_every_page_and_each_creation_with_its_stage() {
    in_account(async |lab| {
        seed(&lab, "far", Seed { region: OTHER_REGION, ..Seed::default() });
        seed(&lab, "pending", Seed { creating: true, ..Seed::default() });
        let run = lab.rig.journal.apply(&spec(1), lab.rig.account(), false).await.unwrap().unwrap();
        let half_way = async {
            while lab.all("cluster").len() < 3 {
                lab.rig.let_pass(Duration::from_secs(1)).await;
            }
        };
        tokio::select! {
            () = half_way => {}
            _ = run.finish() => panic!("the creation was not seen"),
        }
        let found = survey(&lab).await;
        assert_eq!(
            Vec::from_iter(found.iter().map(|found| &found.name)),
            ["far", "lab", "lab-2", "my-lab", "pending"]
        );
        let made_as = Vec::from_iter(found.iter().map(|found| found.made_as.as_ref().map(|id| id.as_str())));
        assert_eq!(made_as, [None, Some(lab.rig.cluster("lab").await.id().as_str()), Some(TWIN), None, None]);
        for cluster in &found {
            let mut tasks = lab.cloud(Simulator::tasks).into_iter();
            let task = tasks.find(|task| task["cluster_id"] == *cluster.id && task["state"] == "running");
            assert_eq!(task.is_some(), ["lab", "pending"].contains(&&*cluster.name));
            assert_eq!(
                cluster.creation.as_deref(),
                task.as_ref().map(|task| task["current_stage"].as_str().unwrap())
            );
        }
        succeeded(lab.destroy(false).await);
        assert_eq!(survey(&lab).await.len(), 4);
    });
}

#[test]
fn a_connected_cluster_is_recorded_changed_and_destroyed_but_keeps_its_vpc() {
    in_account(async |lab| {
        let tags =
            [("team", "platform"), ("no label", "x")].map(|(key, value)| (key.into(), value.into())).into();
        let id = seed(&lab, "Legacy", Seed { tags, version: "1.32.7-aliyun.1", ..Seed::default() });
        let (adoption, cluster) = (lab.adopt(&id, "renamed").await, lab.all("cluster").remove(0));
        let (vpc, link) = (cluster["vpc_id"].as_str().unwrap(), adoption.console_url.clone().unwrap());
        assert_eq!(link, format!("https://cs.console.aliyun.com/#/k8s/cluster/{id}/v2/info/overview"));
        let facts = ["Cluster id", "Name at Alibaba", "Region", "Zone", "VPC", "Console"]
            .map(|title| &*adoption.facts[title]);
        assert_eq!(facts, [&*id, "Legacy", "eu-central-1", "eu-central-1a", vpc, &link]);
        assert_eq!(adoption.labels, [("team".into(), "platform".into())].into());
        assert_eq!(lab.rig.observe("renamed").await.facts, adoption.facts);
        assert!(adoption.kubeconfig.is_some());

        let mut spec = ClusterSpec::parse(adoption.spec.to_yaml().unwrap().as_bytes()).unwrap();
        assert!(lab.rig.apply(&spec).await.unwrap().is_none());
        spec.pools[0].count = Some(3);
        spec.pools.push(pool("more", 1));
        lab.apply(&at_version("1.33", spec)).await;
        assert_eq!((lab.all("instance").len(), &lab.all("cluster")[0]["current_version"]), (4, &json!(OLD)));

        let plan = lab.destroy_plan_named("renamed", false).await.unwrap();
        assert!(plan.notes[0].contains("did not create") && plan.keeps.iter().any(|kept| kept.id == vpc));
        succeeded(lab.destroy_named("renamed", false).await.unwrap());
        assert!(lab.own().iter().all(|left| !left.billed && !left.name.starts_with("keelyard")));
        assert_eq!((lab.all("vpc").len(), lab.all("vswitch").len()), (1, 1));
        let deletion =
            lab.cloud(Simulator::requests).into_iter().find(|request| request.action == "DeleteCluster");
        assert!(
            deletion
                .unwrap()
                .exchange
                .query
                .iter()
                .any(|(name, ids)| name == "retain_resources" && ids.contains(vpc))
        );
    });
}

#[test]
fn a_creation_that_was_started_elsewhere_can_be_cancelled() {
    in_account(async |lab| {
        let id = seed(&lab, "pending", Seed { creating: true, ..Seed::default() });
        let adoption = lab.adopt(&id, "pending").await;
        assert!(adoption.kubeconfig.is_none() && lab.rig.apply(&adoption.spec).await.unwrap().is_none());
        let renewed =
            lab.rig.call("pending", async |provider, subject| provider.renew_kubeconfig(subject).await).await;
        assert_says(&renewed.unwrap_err(), ErrorCode::Conflict, "still creating");
        assert!(
            succeeded(lab.destroy_named("pending", false).await.unwrap()).steps[0]
                .title
                .starts_with("Cancel")
        );
        assert_eq!(lab.all("cluster").len(), 0);
    });
}

#[test]
fn the_spec_of_a_connected_cluster_never_creates_one() {
    in_account(async |lab| {
        let id = seed(&lab, "legacy", Seed::default());
        let spec = lab.adopt(&id, "legacy").await.spec;
        let copy = edited(spec.clone(), |spec| spec.name = "copy".into());
        assert_eq!(lab.plan(&copy).await.unwrap_err().field.as_deref(), Some("settings.clusterId"));
        lab.cloud(|cloud| cloud.rest("DELETE", &format!("/clusters/{id}"), Value::Null));
        let successor = seed(&lab, "legacy", Seed::default());
        assert_says(&lab.plan(&spec).await.unwrap_err(), ErrorCode::NotFound, "no longer");
        succeeded(lab.destroy_named("legacy", false).await.unwrap());
        assert_eq!(lab.cluster_id(), successor);
    });
}

#[test]
fn a_private_cluster_in_another_region_says_how_it_is_reached() {
    in_account(async |lab| {
        let (id, account) = (
            seed(&lab, "far", Seed { region: OTHER_REGION, private: true, ..Seed::default() }),
            lab.account(),
        );
        let view = async |id: &str| {
            lab.rig.ask(async |provider| provider.cloud().unwrap().view_found(&account, id).await).await
        };
        let shown = view(&id).await.unwrap();
        assert!(shown.api_address.is_none() && shown.api_note.unwrap().contains("VPC"));
        assert_eq!(view("far").await.unwrap_err().code, ErrorCode::NotFound);
        let adoption = lab.adopt(&id, "far").await;
        assert_eq!((&*adoption.facts["Region"], adoption.kubeconfig.is_some()), (OTHER_REGION, true));
        assert!(lab.rig.apply(&adoption.spec).await.unwrap().is_none());
    });
}

/// The simulator has one account, so it is the record that is given another, and a cluster from there.
#[test]
fn a_valid_key_of_another_account_is_not_read_as_a_cluster_that_is_gone() {
    in_account(async |lab| {
        let adoption = lab.adopt(&seed(&lab, "legacy", Seed::default()), "legacy").await;
        let mut record: Value = serde_json::from_str(adoption.secrets["ack"].expose()).unwrap();
        (record["owner"], record["clusterId"]) = (json!("42"), json!("c0123456789abcdef0123456789abcdef"));
        let (_, subject) = lab.rig.journal.subject(&lab.rig.cluster("legacy").await).await.unwrap();
        subject.vault.store_secret("ack", keelyard_model::Secret::new(record.to_string())).await.unwrap();
        assert_says(
            &lab.destroy_plan_named("legacy", false).await.unwrap_err(),
            ErrorCode::Unauthorized,
            "account 42",
        );
    });
}
