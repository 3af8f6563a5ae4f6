//! What the real provider sends, against the OpenAPI file.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use http::{Request, Response};
use keelyard_clouds::Exchange;
use keelyard_clouds::ske::{Delays, Options, Simulator};
use keelyard_matrix::{Rig, World};
use keelyard_model::{ClusterSpec, Operation, Result, Step};
use keelyard_operations::{AccountFields, Provider};
use keelyard_provider_kit::Transport;
use keelyard_ske::Ske;
use serde_json::json;

use super::openapi::OpenApi;
use crate::tools::assert_faults;

/// So that a scenario which stops covering one of these is noticed.
const CALLS: [&str; 8] = [
    "DELETE clusters/lab",
    "GET clusters",
    "GET clusters/lab",
    "GET provider-options",
    "POST clusters/lab/hibernate",
    "POST clusters/lab/kubeconfig",
    "POST clusters/lab/wakeup",
    "PUT clusters/lab",
];

const SPEC: &str = "{name: lab, provider: stackit-ske, account: test, location: eu01-1, version: '1.33',
    pools: [{name: workers, count: 2, max: 3, machineType: g2i.2}]}";

#[derive(Clone)]
struct Project(Simulator);

#[async_trait]
impl Transport for Project {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        Ok(self.0.handle(request))
    }
}

impl World for Project {
    fn provider(&self) -> Arc<dyn Provider> {
        Arc::new(Ske::with_transport(Arc::new(self.clone())))
    }

    fn account(&self) -> Option<AccountFields> {
        // No socket is opened.
        Some(serde_json::from_str(&self.0.account_json("http://127.0.0.1:9")).expect("account fields"))
    }

    fn inventory(&self) -> Vec<String> {
        self.0.resources().into_iter().map(|cluster| cluster.name).collect()
    }

    fn kind_of(step: &Step) -> String {
        step.id.clone()
    }
}

#[track_caller]
fn succeeded(operation: Result<Operation>) {
    let error = operation.expect("an end").error;
    assert!(error.is_none(), "{error:?}");
}

async fn apply(rig: &Rig, spec: &ClusterSpec) {
    succeeded(rig.apply(spec).await.map(|operation| operation.expect("something to do")));
}

async fn whole_life(rig: Rig, project: Project) -> Vec<Exchange> {
    let mut spec = ClusterSpec::parse(SPEC.as_bytes()).expect("a spec");
    apply(&rig, &spec).await;
    let mut batch = spec.pools[0].clone();
    batch.name = "batch".into();
    batch.labels.insert("tier".into(), "batch".into());
    batch.taints.push("batch=yes:NoSchedule".into());
    let settings = json!({"zones": ["eu01-2", "eu01-3"], "diskGb": 80, "image": "ubuntu"});
    batch.settings = serde_json::from_value(settings).expect("settings");
    spec.pools.push(batch);
    spec.settings.insert("allowedRanges".into(), json!(["203.0.113.0/24"]));
    apply(&rig, &spec).await;
    spec.version = Some("1.34".into());
    spec.pools.remove(0);
    apply(&rig, &spec).await;

    let cluster = rig.cluster("lab").await;
    for action in ["hibernate", "wake"] {
        let run = rig.journal.act(cluster.id(), action).await.expect("a plan").expect("something to do");
        succeeded(run.finish().await);
    }
    rig.now(|| project.0.seed_running("shop"));
    let account = project.account().expect("an account");
    rig.call("lab", async |provider, subject| {
        let cloud = provider.cloud().expect("a cloud");
        cloud.view(subject).await.expect("a view");
        provider.renew_kubeconfig(subject).await.expect("a kubeconfig");
        for found in cloud.survey(&account).await.expect("a survey").clusters {
            cloud.adopt(&account, &found.id).await.expect("an adoption");
        }
    })
    .await;
    succeeded(rig.journal.destroy(cluster.id(), false).await.expect("a plan").finish().await);
    assert_eq!(rig.now(|| project.inventory()), ["shop"]);
    rig.now(|| project.0.requests())
}

#[test]
fn the_requests_of_a_cluster_s_whole_life_fit_the_specification() {
    let Some(openapi) = OpenApi::find() else { return };
    let options = Options { delays: Delays::REALISTIC, ..Options::default() };
    let log = Rig::run_in(|_| Project(Simulator::new(options)), whole_life);
    assert_faults(&openapi.faults(&log), &[]);
    let call = |it: &Exchange| Some(format!("{} {}", it.method, it.path.split_once("/regions/eu01/")?.1));
    let accepted: BTreeSet<_> = log.iter().filter(|it| it.status < 300).filter_map(call).collect();
    let missing: Vec<_> = CALLS.iter().filter(|call| !accepted.contains(**call)).collect();
    assert!(missing.is_empty(), "never sent: {missing:?}");
}
