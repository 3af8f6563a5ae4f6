//! What the real provider sends, against Alibaba Cloud's API metadata.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use http::{Request, Response};
use keelyard_alibaba::Alibaba;
use keelyard_clouds::alibaba::{Delays, EXTERNAL_ID, Options, ROLE_ARN, Seed, Simulator, VERSIONS};
use keelyard_matrix::{Rig, World};
use keelyard_model::{ClusterSpec, Operation, Step};
use keelyard_operations::{AccountFields, Provider};
use keelyard_provider_kit::Transport;
use serde_json::{Value, json};

use super::spec::Spec;
use crate::tools::assert_faults;

/// So that a scenario which stops covering one of these is noticed.
const CALLS: &str = "AssumeRole CheckServiceRole CreateCluster CreateClusterNodePool CreateVSwitch CreateVpc \
    DeleteCluster DeleteClusterNodepool DeleteKeyPairs DeleteVSwitch DeleteVpc DescribeClusterNodes \
    DescribeClusterTasks DescribeClusterUserKubeconfig ImportKeyPair ModifyCluster ModifyClusterNodePool \
    UpgradeCluster UpgradeClusterNodepool";

#[derive(Clone)]
struct Account(Simulator);

#[async_trait]
impl Transport for Account {
    async fn send(&self, request: Request<Vec<u8>>) -> keelyard_model::Result<Response<Vec<u8>>> {
        Ok(self.0.handle(request))
    }
}

impl World for Account {
    fn provider(&self) -> Arc<dyn Provider> {
        Arc::new(Alibaba::with_transport(Arc::new(self.clone())))
    }

    fn account(&self) -> Option<AccountFields> {
        let mut fields: Value =
            serde_json::from_str(&self.0.account_json("http://127.0.0.1:1")).expect("JSON");
        (fields["roleArn"], fields["externalId"]) = (json!(ROLE_ARN), json!(EXTERNAL_ID));
        Some(serde_json::from_value(fields).expect("an account"))
    }

    fn inventory(&self) -> Vec<String> {
        self.0.resources().iter().map(|it| format!("{} {}", it.kind, it.name)).collect()
    }

    fn kind_of(step: &Step) -> String {
        step.id.to_string()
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

#[track_caller]
fn assert_succeeded(operation: &Operation) {
    assert!(operation.error.is_none(), "{:?}", operation.error);
}

async fn create_and_change(rig: &Rig) {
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
        assert_succeeded(&rig.apply(&spec).await.expect("a plan").expect("something to do"));
    }
}

#[test]
fn the_requests_of_a_cluster_s_whole_life_fit_the_specification() {
    let Some(metadata) = Spec::find() else { return };
    let world = |_| Account(Simulator::new(Options { delays: Delays::REALISTIC, ..Options::default() }));
    let log = Rig::run_in(world, async |rig, world| {
        create_and_change(&rig).await;
        let (simulator, account) = (&world.0, world.account().expect("an account"));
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
        let cluster = rig.cluster("lab").await;
        let unprotect = rig.journal.act(cluster.id(), "allow-deletion").await.expect("a plan");
        assert_succeeded(&unprotect.expect("something to do").finish().await.expect("an end"));
        let destroy = rig.journal.destroy(cluster.id(), true).await.expect("a plan");
        assert_succeeded(&destroy.finish().await.expect("an end"));
        rig.now(|| simulator.requests())
    });
    assert_faults(&metadata.check("client", &log), &[]);
    let made: BTreeSet<_> = log.iter().map(|entry| entry.action.as_str()).collect();
    let left_out: Vec<_> = CALLS.split_whitespace().filter(|call| !made.contains(call)).collect();
    assert!(left_out.is_empty(), "the scenario never calls {left_out:?}");
}
