//! What the real provider sends, against the OpenAPI file.

use std::sync::Arc;

use keelyard_clouds::Exchange;
use keelyard_clouds::ske::{Delays, Options, Simulator, State};
use keelyard_matrix::checks::succeeded;
use keelyard_matrix::{ENDPOINT, Faults, Lab, account_from};
use keelyard_model::ClusterSpec;
use keelyard_ske::Ske;
use serde_json::json;

use super::openapi::OPENAPI;
use crate::calls::Managed;
use crate::logs::assert_accepted;
use crate::tools::assert_faults;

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

fn project(_: Faults) -> Managed<State> {
    let simulator = Simulator::new(Options { delays: Delays::REALISTIC, ..Options::default() });
    Managed {
        account: account_from(&simulator.account_json(ENDPOINT)),
        simulator,
        provider: |transport| Arc::new(Ske::with_transport(transport)),
        names: |simulator| simulator.resources().into_iter().map(|cluster| cluster.name).collect(),
    }
}

async fn whole_life(lab: Lab<Managed<State>>) -> Vec<Exchange> {
    let (rig, simulator) = (&lab.rig, &lab.world.simulator);
    let mut spec = ClusterSpec::parse(SPEC.as_bytes()).expect("a spec");
    lab.apply_once(&spec).await;
    let mut batch = spec.pools[0].clone();
    batch.name = "batch".into();
    batch.labels.insert("tier".into(), "batch".into());
    batch.taints.push("batch=yes:NoSchedule".into());
    let settings = json!({"zones": ["eu01-2", "eu01-3"], "diskGb": 80, "image": "ubuntu"});
    batch.settings = serde_json::from_value(settings).expect("settings");
    spec.pools.push(batch);
    spec.settings.insert("allowedRanges".into(), json!(["203.0.113.0/24"]));
    lab.apply_once(&spec).await;
    spec.version = Some("1.34".into());
    spec.pools.remove(0);
    lab.apply_once(&spec).await;

    for action in ["hibernate", "wake"] {
        succeeded(lab.act(action).await);
    }
    rig.now(|| simulator.seed_running("shop"));
    let account = lab.account();
    rig.call("lab", async |provider, subject| {
        let cloud = provider.cloud().expect("a cloud");
        cloud.view(subject).await.expect("a view");
        provider.renew_kubeconfig(subject).await.expect("a kubeconfig");
        for found in cloud.survey(&account).await.expect("a survey").clusters {
            cloud.adopt(&account, &found.id).await.expect("an adoption");
        }
    })
    .await;
    succeeded(lab.destroy(false).await);
    assert_eq!(lab.inventory(), ["shop"]);
    rig.now(|| simulator.requests())
}

#[test]
fn the_requests_of_a_cluster_s_whole_life_fit_the_specification() {
    let Some(openapi) = OPENAPI.find() else { return };
    let log = Lab::run(project, whole_life);
    assert_faults(&openapi.faults(&log), &[]);
    assert_accepted(&log, &CALLS, |it| {
        format!("{} {}", it.method, it.path.split_once("/regions/eu01/").unwrap_or_default().1)
    });
}
