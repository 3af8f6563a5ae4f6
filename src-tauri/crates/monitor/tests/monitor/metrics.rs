//! The metrics API, which a bare API server lacks.

use std::time::{Duration, Instant};

use keelyard_model::Health;
use serde_json::{Value, json};

use crate::fake::{Fake, METRICS, NODES, PODS, Reply, list, refusal, small_node};
use crate::support::{Watcher, four, pod, status};

fn sample(node: &str, cpu: &str, memory: &str) -> Value {
    json!({"metadata": {"name": node}, "window": "20s", "usage": {"cpu": cpu, "memory": memory}})
}

#[test]
fn usage_is_summed_over_the_nodes_that_report_it() {
    let fake = Fake::start();
    fake.on(NODES, [list("1", ["a", "b", "c"].map(small_node).into())]);
    let samples =
        vec![sample("a", "100400000n", "3Ki"), sample("b", "200500u", "1Ki"), sample("gone", "9", "9Gi")];
    fake.on(METRICS, [list("", samples)]);
    let resources = status(&fake.connection()).figures.resources;
    assert_eq!((resources.cpu_millis.used, resources.memory_bytes.used), (Some(301), Some(4_096)));

    let watcher = Watcher::start(fake.connection());
    let nodes = watcher.until("usage", |live| live.figures.resources == resources).nodes.unwrap();
    let used: Vec<_> = nodes.iter().map(|node| node.resources.cpu_millis.used).collect();
    assert_eq!(used, [Some(101), Some(201), None]);
    fake.on(METRICS, [refusal(503)]);
    let after = watcher.until("usage to be unknown", |live| live.figures.resources.cpu_millis.used.is_none());
    assert_eq!(after.status.health, Health::Healthy);
}

#[test]
fn a_broken_metrics_api_costs_only_the_usage() {
    let garbage = list("", vec![sample("a", "lots", "1Ki")]);
    for reply in [refusal(401), refusal(404), refusal(503), Reply::Silence, list("", vec![]), garbage] {
        let fake = Fake::start();
        fake.on(METRICS, [reply]);
        let started = Instant::now();
        let now = status(&fake.connection());
        assert!(started.elapsed() < Duration::from_secs(6), "took {:?}", started.elapsed());
        assert_eq!(now.health, Health::Healthy);
        assert_eq!(four(now.figures.resources.cpu_millis), [Some(2_000), Some(2_000), Some(0), None]);
        Watcher::start(fake.connection()).until("the other figures", |live| live.figures == now.figures);
    }
}

#[test]
fn a_confined_user_gets_the_usage_of_their_pods() {
    let fake = Fake::start();
    fake.on(PODS, [refusal(403)]);
    fake.on(METRICS, [refusal(403)]);
    fake.on(
        "/api/v1/namespaces/default/pods",
        [list("1", vec![pod("default", "web", "a", json!({"cpu": "1"}))])],
    );
    let containers = [sample("", "10m", "1Ki"), sample("", "5m", "1Ki")];
    let web = json!({"metadata": {"name": "web"}, "containers": containers});
    fake.on("/apis/metrics.k8s.io/v1beta1/namespaces/default/pods", [list("", vec![web])]);
    let now = status(&fake.connection()).figures;
    assert_eq!(now.not_allowed, ["pods", "metrics"]);
    assert_eq!(
        four(now.confined.as_ref().unwrap().resources.cpu_millis),
        [None, None, Some(1_000), Some(15)]
    );
    Watcher::start(fake.connection()).until("the same, live", |live| live.figures == now);
}
