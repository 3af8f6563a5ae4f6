//! A whole cluster's status through its life, on a real API server.

use std::time::{Duration, Instant};

use keelyard_model::{Figures, Health, NodeCounts};
use keelyard_monitor::Scope;
use keelyard_testbed::{ControlPlane, eventually};
use serde_json::json;

use crate::support::{Watcher, admin, apply, connect, connect_as, four, pod, set_status, status};
use crate::tables::get;

#[test]
fn status_follows_a_cluster_from_empty_to_killed_and_back() {
    let plane = ControlPlane::start();
    // Unlike the admin, she depends on RBAC, which a restarting server must load first.
    plane.kubectl(&["create", "clusterrolebinding", "carol", "--clusterrole=cluster-admin", "--user=carol"]);
    let watcher = Watcher::start(connect_as(&plane, "carol", "default"));
    starts_healthy_with_no_nodes(&plane);
    counts_what_is_added(&plane, &watcher);
    takes_away_what_ends(&plane, &watcher);
    names_a_node_in_trouble(&plane, &watcher);
    survives_a_killed_server(&plane, &watcher);
    works_around_a_broken_metrics_api(&plane);
}

fn starts_healthy_with_no_nodes(plane: &ControlPlane) {
    let empty = status(&admin(plane));
    assert_eq!((empty.health, empty.reason), (Health::Healthy, None));
    let version: serde_json::Value =
        serde_json::from_str(&plane.kubectl(&["get", "--raw=/version"])).unwrap();
    assert_eq!(empty.figures.version.unwrap(), version["gitVersion"]);
    assert_eq!(empty.figures.nodes, NodeCounts { control_plane: Some(0), workers: Some(0), ready: Some(0) });
    assert_eq!(four(empty.figures.resources.cpu_millis), [Some(0), Some(0), Some(0), None]);
}

fn counts_what_is_added(plane: &ControlPlane, watcher: &Watcher) {
    plane.add_node("lead", true, "2", "4Gi");
    plane.add_node("work", false, "4", "8Gi");
    set_status(plane, &["node/work"], json!({"allocatable": {"cpu": "3500m"}}));
    plane.apply("apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: fast}\nprovisioner: x");
    let asks = json!({"cpu": "300m", "memory": "1Mi"});
    let places = [("one", "lead"), ("two", "work"), ("three", "work"), ("unbound", "")];
    apply(plane, places.map(|(name, node)| pod("default", name, node, asks.clone())));
    set_status(plane, &["pod/two"], json!({"phase": "Running"}));

    let now = status(&admin(plane)).figures;
    assert_eq!(now.nodes, NodeCounts { control_plane: Some(1), workers: Some(1), ready: Some(2) });
    assert_eq!(now.storage_classes, Some(vec!["fast".into()]));
    assert_eq!(four(now.resources.cpu_millis), [Some(6_000), Some(5_500), Some(900), None]);
    assert_eq!(four(now.resources.memory_bytes), [Some(12 << 30), Some(12 << 30), Some(3 << 20), None]);
    assert_eq!(four(now.resources.pods), [Some(220), Some(220), Some(3), Some(1)]);
    assert_eq!(four(now.resources.gpus), [Some(0), Some(0), Some(0), None]);
    assert_eq!((now.not_allowed.len(), &now.confined), (0, &None));

    let nodes = watcher.until("the same figures, live", |live| live.figures == now).nodes.unwrap();
    let requested: Vec<_> =
        nodes.iter().map(|node| (&*node.name, node.resources.cpu_millis.requested)).collect();
    assert_eq!(requested, [("lead", Some(300)), ("work", Some(600))]);
}

fn takes_away_what_ends(plane: &ControlPlane, watcher: &Watcher) {
    set_status(plane, &["pod/two"], json!({"phase": "Succeeded"}));
    plane.kubectl(&["delete", "--force", "pod/one", "storageclass/fast", "node/lead"]);
    let now = status(&admin(plane)).figures;
    assert_eq!(four(now.resources.cpu_millis), [Some(4_000), Some(3_500), Some(300), None]);
    assert_eq!(now.storage_classes, Some(vec![]));
    watcher.until("the smaller figures, live", |live| live.figures == now);
}

fn names_a_node_in_trouble(plane: &ControlPlane, watcher: &Watcher) {
    let set = |ready: &str, disk: &str| {
        let conditions =
            json!([{"type": "Ready", "status": ready}, {"type": "DiskPressure", "status": disk}]);
        set_status(plane, &["node/work"], json!({"conditions": conditions}));
    };
    set("Unknown", "Unknown");
    let lost = watcher.until("a degraded cluster", |live| live.health == Health::Degraded);
    assert_eq!(lost.status.reason.unwrap(), "Node work is not ready.");
    assert_eq!(lost.nodes.unwrap()[0].problems, ["The kubelet has stopped reporting"]);
    set("True", "True");
    watcher.until("disk pressure", |live| live.reason.as_deref() == Some("Node work has disk pressure."));
    set("True", "False");
    watcher.until("health again", |live| live.health == Health::Healthy);
}

fn survives_a_killed_server(plane: &ControlPlane, watcher: &Watcher) {
    plane.kill_api_server();
    let killed = Instant::now();
    let gone = watcher.until("an unreachable cluster", |live| live.health == Health::Unreachable);
    assert!(killed.elapsed() < Duration::from_secs(5), "noticed after {:?}", killed.elapsed());
    assert!(gone.status.reason.as_ref().unwrap().contains("refused"), "{:?}", gone.status);
    assert_eq!((gone.status.figures, gone.nodes), (Figures::default(), None));
    assert_eq!(status(&admin(plane)).health, Health::Unreachable);

    plane.restart_api_server();
    watcher.until("recovery", |live| live.health == Health::Healthy && live.figures.nodes.ready == Some(1));
    plane.add_node("late", false, "1", "1Gi");
    watcher.until("a node added after the restart", |live| live.figures.nodes.ready == Some(2));
}

fn works_around_a_broken_metrics_api(plane: &ControlPlane) {
    plane.apply(
        "apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.k8s.io}
spec: {group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100,
  service: {namespace: default, name: missing}}",
    );
    let connection = admin(plane);
    eventually("the broken API to be named", || {
        let error = get(&connection, "nodemetrics", Scope::All).err()?;
        error.message.contains("metrics.k8s.io/v1beta1").then_some(())
    });
    assert_eq!(get(&connection, "no", Scope::All).unwrap().rows.len(), 2);
    let now = status(&connection);
    assert_eq!((now.health, now.figures.resources.cpu_millis.used), (Health::Healthy, None));
}

#[test]
fn a_rejected_token_needs_a_sign_in() {
    let connection = connect(&ControlPlane::shared().kubeconfig_with_token("test", "not-a-known-token"));
    assert_eq!(status(&connection).health, Health::NeedsSignIn);
    Watcher::start(connection).until("needs-sign-in", |live| live.health == Health::NeedsSignIn);
}
