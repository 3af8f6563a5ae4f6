//! Tables, against real `kubectl get`.

use keelyard_access::Connection;
use keelyard_model::{ErrorCode, Result, Table};
use keelyard_monitor::{Scope, table};
use keelyard_testbed::{ControlPlane, eventually};
use serde_json::{Value, json};

use crate::support::{admin, apply, connect_as, pod, run, set_status};

pub fn get(connection: &Connection, kind: &str, scope: Scope) -> Result<Table> {
    let (connection, kind) = (connection.clone(), kind.to_owned());
    run(async move { table(&connection, &kind, scope).await })
}

/// Cuts kubectl's output at the places where its headers start.
pub fn printed(output: &str) -> Vec<Vec<String>> {
    let header = output.lines().next().unwrap();
    let is_start = |at: &usize| *at == 0 || header[..*at].ends_with("  ") && !header[*at..].starts_with(' ');
    let starts: Vec<_> = (0..header.len()).filter(is_start).chain([usize::MAX]).collect();
    let cut = |line: &str, span: &[usize]| line.chars().take(span[1]).skip(span[0]).collect::<String>();
    let cells = |line| starts.windows(2).map(|span| cut(line, span).trim().to_owned()).collect();
    output.lines().map(cells).collect()
}

/// Ages move on between the two reads, so only their presence is compared.
fn ageless(mut lines: Vec<Vec<String>>) -> Vec<Vec<String>> {
    if let Some(column) = lines[0].iter().position(|header| header == "AGE") {
        for line in &mut lines[1..] {
            line[column] = line[column].ends_with(['s', 'm']).to_string();
        }
    }
    lines
}

#[track_caller]
fn assert_like_kubectl(kind: &str, scope: Scope) {
    let plane = ControlPlane::shared();
    let flag = match &scope {
        Scope::All => "--all-namespaces".into(),
        Scope::Namespace(name) => format!("--namespace={name}"),
        Scope::Default => "--namespace=tables".into(),
    };
    let theirs = printed(&plane.kubectl(&["get", kind, &flag]));
    let ours = get(&connect_as(plane, "admin", "tables"), kind, scope).unwrap();
    assert_eq!(ageless([vec![ours.columns], ours.rows].concat()), ageless(theirs), "{kind} {flag}");
}

pub fn definition(group: &str, kind: &str, plural: &str, short_names: &[&str]) -> Value {
    let column = |name: &str, kind| json!({"name": name, "type": kind, "jsonPath": format!(".spec.{name}")});
    let mut wide = column("wide", "string");
    wide["priority"] = json!(1);
    let columns = [
        column("note", "string"),
        wide,
        column("size", "integer"),
        column("ratio", "number"),
        column("on", "boolean"),
    ];
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group, "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural, "shortNames": short_names},
            "versions": [
                {"name": "v1alpha1", "served": true, "storage": false, "schema": schema},
                {"name": "v1", "served": true, "storage": true, "schema": schema,
                 "additionalPrinterColumns": columns},
            ],
        },
    })
}

#[test]
fn tables_agree_with_kubectl_get() {
    let plane = ControlPlane::shared();
    plane.kubectl(&["create", "namespace", "tables"]);
    apply(
        plane,
        [
            definition("example.com", "Widget", "widgets", &["wd"]),
            definition("example.com", "Service", "services", &[]),
        ],
    );
    plane.kubectl(&["wait", "--for=condition=Established", "--timeout=90s", "crd", "--all"]);
    eventually("discovery of both kinds", || {
        (plane.kubectl(&["api-resources", "--api-group=example.com", "-o", "name"]).lines().count() == 2)
            .then_some(())
    });
    let custom = |kind: &str, namespace: &str, name: &str, spec: Value| {
        let metadata = json!({"namespace": namespace, "name": name});
        json!({"apiVersion": "example.com/v1", "kind": kind, "metadata": metadata, "spec": spec})
    };
    apply(
        plane,
        [
            custom(
                "Widget",
                "tables",
                "plain",
                json!({"note": "two words", "wide": "x", "size": 12_345_678, "ratio": 0.25, "on": true}),
            ),
            custom("Widget", "tables", "bare", json!({})),
            custom("Widget", "tables", "lines", json!({"note": "first\nsecond", "ratio": 1_234_567.5})),
            custom("Widget", "tables", "round", json!({"note": ["a", 1], "ratio": 3_000_000})),
            custom("Widget", "default", "colour", json!({"note": "\u{1B}[31mrød", "ratio": 0.000_01})),
            custom("Service", "tables", "custom", json!({})),
            pod("tables", "waiting", "", json!({})),
            pod("tables", "done", "", json!({})),
        ],
    );
    set_status(plane, &["-n", "tables", "pod/done"], json!({"phase": "Failed", "reason": "Evicted"}));
    plane.kubectl(&["create", "-n", "tables", "deployment", "web", "--image=none"]);
    plane.kubectl(&["create", "-n", "tables", "service", "clusterip", "web", "--tcp=80"]);

    for kind in [
        "pods",
        "po",
        "Pod",
        "pods.v1.",
        "deploy",
        "Deployment.apps",
        "deployments.v1.apps",
        "services",
        "wd",
        "WIDGET",
        "services.example.com",
        "widgets.example",
        "widgets.v1alpha1.example.com",
    ] {
        assert_like_kubectl(kind, Scope::Default);
    }
    assert_like_kubectl("widgets", Scope::All);
    assert_like_kubectl("widgets", Scope::Namespace("default".into()));
    assert_like_kubectl("priorityclasses", Scope::All);
    assert_like_kubectl("crd", Scope::Namespace("ignored".into()));
}

#[test]
fn a_long_table_is_read_in_pages() {
    let plane = ControlPlane::shared();
    plane.kubectl(&["create", "namespace", "many"]);
    let connection = admin(plane);
    run(async move {
        for index in 0..520 {
            let body = json!({"metadata": {"name": format!("map-{index:03}")}}).to_string().into_bytes();
            let request = http::Request::post("/api/v1/namespaces/many/configmaps")
                .header("content-type", "application/json");
            connection.send(request.body(body).unwrap()).await.unwrap().json::<Value>().await.unwrap();
        }
    });
    assert_like_kubectl("cm", Scope::Namespace("many".into()));
}

#[test]
fn an_empty_table_keeps_its_columns() {
    let table = get(&admin(ControlPlane::shared()), "secrets", Scope::Namespace("nowhere".into())).unwrap();
    assert_eq!((table.columns.join(" ").as_str(), table.rows.len()), ("NAME TYPE DATA AGE", 0));
}

#[test]
fn bad_kinds_and_namespaces_are_explained() {
    let connection = admin(ControlPlane::shared());
    for (kind, namespace, code, named) in [
        ("gizmos", "default", ErrorCode::NotFound, "gizmos"),
        ("pods.nowhere", "default", ErrorCode::NotFound, "pods.nowhere"),
        ("", "default", ErrorCode::Invalid, "kind"),
        ("pods/web", "default", ErrorCode::Invalid, "pods/web"),
        ("tokenreviews", "default", ErrorCode::Invalid, "tokenreviews"),
        ("pods", "default/secrets?x=", ErrorCode::Invalid, "'/'"),
    ] {
        let error = get(&connection, kind, Scope::Namespace(namespace.into())).unwrap_err();
        assert!(error.code == code && error.message.contains(named), "{kind}: {error:?}");
    }
}
