//! What the real provider sends, against Alibaba Cloud's API metadata.

use std::collections::BTreeSet;
use std::sync::Arc;

use keelyard_alibaba::Alibaba;
use keelyard_clouds::alibaba::{Delays, EXTERNAL_ID, Options, ROLE_ARN, Seed, Simulator, State, VERSIONS};
use keelyard_matrix::checks::succeeded;
use keelyard_matrix::{ENDPOINT, Faults, Lab, account_from};
use keelyard_model::{ClusterSpec, Secret};
use serde_json::{Value, json};

use super::spec::METADATA;
use crate::calls::Managed;
use crate::tools::assert_faults;

/// So that a scenario which stops covering one of these is noticed.
const CALLS: &str = "AssumeRole CheckServiceRole CreateCluster CreateClusterNodePool CreateVSwitch CreateVpc \
    DeleteCluster DeleteClusterNodepool DeleteKeyPairs DeleteVSwitch DeleteVpc DescribeClusterNodes \
    DescribeClusterTasks DescribeClusterUserKubeconfig ImportKeyPair ModifyCluster ModifyClusterNodePool \
    UpgradeCluster UpgradeClusterNodepool";

fn account_with_role(_: Faults) -> Managed<State> {
    let simulator = Simulator::new(Options { delays: Delays::REALISTIC, ..Options::default() });
    let mut account = account_from(&simulator.account_json(ENDPOINT));
    account
        .extend([("roleArn".into(), Secret::new(ROLE_ARN)), ("externalId".into(), Secret::new(EXTERNAL_ID))]);
    Managed {
        simulator,
        account,
        provider: |transport| Arc::new(Alibaba::with_transport(transport)),
        names: |simulator| simulator.resources().into_iter().map(|found| found.name).collect(),
    }
}

fn spec(version: &str, pools: Value) -> ClusterSpec {
    let spec = json!({
        "name": "lab",
        "provider": "alibaba",
        "account": "test",
        "location": "eu-central-1a",
        "version": version,
        "pools": pools,
    });
    serde_json::from_value(spec).expect("a spec")
}

async fn create_and_change(lab: &Lab<Managed<State>>) {
    let workers = |count: u32| {
        json!({
            "name": "workers",
            "role": "worker",
            "count": count,
            "labels": {"size": count.to_string()},
            "taints": ["team=a:NoSchedule"],
            "settings": {"cores": 4, "memoryGb": 8},
        })
    };
    let big = json!({"name": "big", "role": "worker", "count": 1, "machineType": "ecs.g6.2xlarge"});
    for spec in [
        spec(VERSIONS[1], json!([workers(2)])),
        spec(VERSIONS[1], json!([workers(3), big])),
        spec(VERSIONS[2], json!([workers(1)])),
    ] {
        lab.apply_once(&spec).await;
    }
}

#[test]
fn the_requests_of_a_cluster_s_whole_life_fit_the_specification() {
    let Some(metadata) = METADATA.find() else { return };
    let log = Lab::run(account_with_role, async |lab| {
        create_and_change(&lab).await;
        let (rig, simulator, account) = (&lab.rig, &lab.world.simulator, lab.account());
        let pending = rig.now(|| {
            let id = simulator.clusters()[0]["cluster_id"].as_str().expect("an id").to_owned();
            simulator.add_to_cluster(&id, "SLS_Data");
            simulator.rest("PUT", &format!("/api/v2/clusters/{id}"), json!({"deletion_protection": true}));
            simulator.seed_cluster_with("pending", Seed { creating: true, ..Seed::default() })
        });
        rig.call("lab", async |provider, subject| {
            let cloud = provider.cloud().expect("a cloud");
            cloud.estimate(&subject.spec, &account).await.expect("an estimate");
            cloud.view(subject).await.expect("a view");
            cloud.survey(&account).await.expect("a survey");
            cloud.view_found(&account, &pending).await.expect("a view");
            cloud.adopt(&account, &pending).await.expect("an adoption");
        })
        .await;
        succeeded(lab.act("allow-deletion").await);
        succeeded(lab.destroy(true).await);
        rig.now(|| simulator.requests())
    });
    assert_faults(&metadata.faults(&log), &[]);
    let made: BTreeSet<_> = log.iter().map(|entry| entry.action.as_str()).collect();
    let left_out: Vec<_> = CALLS.split_whitespace().filter(|call| !made.contains(call)).collect();
    assert!(left_out.is_empty(), "the scenario never calls {left_out:?}");
}
