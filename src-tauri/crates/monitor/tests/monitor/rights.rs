//! Users with few rights, under real RBAC.

use keelyard_model::{ErrorCode, Health, NodeCounts, Resources};
use keelyard_monitor::Scope;
use keelyard_testbed::{ControlPlane, eventually};
use serde_json::json;

use crate::support::{Watcher, apply, connect_as, four, pod, status};
use crate::tables::get;

#[test]
fn a_user_confined_to_a_namespace_sees_it_live() {
    let plane = ControlPlane::shared();
    plane.kubectl(&["create", "namespace", "team"]);
    plane.kubectl(&["create", "-n", "team", "role", "reader", "--verb=list,watch", "--resource=pods"]);
    plane.kubectl(&["create", "-n", "team", "rolebinding", "reader", "--role=reader", "--user=alice"]);
    let placed = |namespace, name| pod(namespace, name, "elsewhere", json!({"cpu": "250m"}));
    apply(plane, [placed("team", "first"), placed("default", "not-hers")]);
    let alice = connect_as(plane, "alice", "team");

    let now = eventually("her role", || Some(status(&alice)).filter(|now| now.figures.confined.is_some()));
    assert_eq!((now.health, now.reason), (Health::Healthy, None));
    assert_eq!(now.figures.not_allowed, ["nodes", "pods", "storageclasses", "metrics"]);
    assert_eq!((now.figures.nodes, now.figures.resources), (NodeCounts::default(), Resources::default()));
    let confined = now.figures.confined.as_ref().unwrap();
    assert_eq!(confined.namespace, "team");
    assert_eq!(four(confined.resources.cpu_millis), [None, None, Some(250), None]);

    let watcher = Watcher::start(alice.clone());
    assert_eq!(watcher.until("the same, live", |live| live.figures == now.figures).nodes, None);
    apply(plane, [placed("team", "second")]);
    watcher.until("her second pod", |live| {
        live.figures.confined.as_ref().is_some_and(|view| view.resources.cpu_millis.requested == Some(500))
    });

    assert_eq!(get(&alice, "pods", Scope::Default).unwrap().rows.len(), 2);
    assert_eq!(get(&alice, "pods", Scope::All).unwrap_err().code, ErrorCode::Forbidden);
}

#[test]
fn a_user_with_no_rights_sees_the_version_only() {
    let now = status(&connect_as(ControlPlane::shared(), "bob", "default"));
    assert_eq!(
        (now.health, now.figures.confined, now.figures.storage_classes),
        (Health::Healthy, None, None)
    );
    assert!(now.figures.version.is_some());
}
