//! Old servers, broken groups, and APIs that render no table.

use std::time::Duration;

use keelyard_model::{ErrorCode, Timestamp};
use keelyard_monitor::Scope;
use serde_json::json;

use crate::fake::{Fake, Reply, list, refusal};
use crate::tables::get;

fn old_server() -> Fake {
    let fake = Fake::start();
    let answer = |route, body| fake.on(route, [Reply::Json(200, body)]);
    answer("/api", json!({"kind": "APIVersions", "versions": ["v1"]}));
    answer("/api/v1", json!({"resources": [{"name": "pods", "kind": "Pod", "verbs": ["list"]}]}));
    let versions = json!([{"version": "v1beta1"}, {"version": "v1"}]);
    let groups = [
        json!({"name": "broken.example.com", "versions": [{"version": "v1"}]}),
        json!({"name": "example.com", "versions": versions, "preferredVersion": {"version": "v1"}}),
    ];
    answer("/apis", json!({"groups": groups}));
    fake.on("/apis/broken.example.com/v1", [refusal(503)]);
    let resources = json!({"resources": [
        {"name": "gadgets/status", "kind": "Gadget", "verbs": ["get"]},
        {"name": "gadgets", "kind": "Gadget", "namespaced": true, "shortNames": ["gd"], "verbs": ["list"]},
    ]});
    answer("/apis/example.com/v1beta1", resources.clone());
    answer("/apis/example.com/v1", resources);
    fake
}

#[test]
fn an_old_server_is_walked_group_by_group_and_plain_lists_show_name_and_age() {
    let fake = old_server();
    let ages = [(155 * 60, "155m"), (4 * 3_600 + 120, "4h2m"), (3 * 86_400, "3d"), (800 * 86_400, "2y70d")];
    let items = ages.map(|(seconds, name)| {
        let created = Timestamp::now() - Duration::from_secs(seconds);
        json!({"metadata": {"name": name, "namespace": "shop", "creationTimestamp": created}})
    });
    fake.on("/apis/example.com/v1/gadgets", [list("1", items.into())]);
    for kind in ["gadget", "gd"] {
        let table = get(&fake.connection(), kind, Scope::All).unwrap();
        assert_eq!(table.columns, ["NAMESPACE", "NAME", "AGE"]);
        assert_eq!(table.rows, ages.map(|(_, age)| ["shop", age, age]));
    }
}

#[test]
fn an_unknown_kind_names_the_groups_that_did_not_answer() {
    let (walked, aggregated) = (old_server(), old_server());
    let versions = json!([{"version": "v1", "freshness": "Stale"}]);
    let stale = json!({"metadata": {"name": "broken.example.com"}, "versions": versions});
    aggregated.on("/apis", [Reply::Json(200, json!({"items": [stale]}))]);
    for fake in [walked, aggregated] {
        let error = get(&fake.connection(), "gizmos", Scope::Default).unwrap_err();
        assert_eq!(error.code, ErrorCode::NotFound);
        assert!(error.message.ends_with("may have it: broken.example.com/v1."), "{error}");
    }
}
