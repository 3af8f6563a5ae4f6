//! On a real API server, beside real `kubectl get`.

use std::time::Duration;

use keelyard_model::{ErrorCode, Freshness, RowQuery, Timestamp};
use keelyard_monitor::{Selector, kinds};
use keelyard_testbed::{ControlPlane, eventually};
use serde_json::{Value, json};

use super::{Followed, all, column, sorted};
use crate::support::{admin, apply, connect_as, pod, run, set_status};
use crate::tables::{definition, printed};

/// Once both are read within the same second, even the ages agree.
#[track_caller]
fn assert_like_kubectl(plane: &ControlPlane, table: &Followed, query: &RowQuery, arguments: &[&str]) {
    eventually(&format!("the rows of kubectl get {arguments:?}"), || {
        let before = table.slice(query);
        let theirs = printed(&plane.kubectl(&[&["get"], arguments].concat()));
        let ours = [before, table.slice(query)].map(|slice| {
            [slice.columns].into_iter().chain(slice.rows.into_iter().map(|row| row.cells)).collect::<Vec<_>>()
        });
        let agree = ours.contains(&theirs);
        if !agree {
            eprintln!("ours: {:?}\ntheirs: {theirs:?}", ours[1]);
        }
        agree.then_some(())
    });
}

fn container(name: &str, state: Value) -> Value {
    json!({"name": name, "image": "none", "imageID": "", "ready": false, "restartCount": 0, "state": state})
}

/// Each is named after the status that it should show.
fn pods_in_every_state() -> Vec<(&'static str, Value)> {
    let waiting = |reason| json!({"waiting": {"reason": reason}});
    let ended = |reason, code| json!({"terminated": {"reason": reason, "exitCode": code}});
    let running = json!({"running": {}});
    let app = |phase, state| json!({"phase": phase, "containerStatuses": [container("app", state)]});
    let init =
        |first, second| json!({"initContainerStatuses": [container("one", first), container("two", second)]});
    let mut ready = app("Running", running.clone());
    ready["containerStatuses"][0]["ready"] = json!(true);
    let mut looping = app("Running", waiting("CrashLoopBackOff"));
    looping["containerStatuses"][0]["restartCount"] = json!(12);
    looping["containerStatuses"][0]["lastState"] = json!({"terminated": {"exitCode": 1, "finishedAt": Timestamp::now() - Duration::from_secs(5 * 86_400)}});
    vec![
        ("Completed", app("Succeeded", ended("Completed", 0))),
        ("ContainerCreating", app("Pending", waiting("ContainerCreating"))),
        ("CrashLoopBackOff", looping),
        ("CreateContainerConfigError", app("Pending", waiting("CreateContainerConfigError"))),
        ("Error", app("Failed", ended("Error", 1))),
        ("Evicted", json!({"phase": "Failed", "reason": "Evicted"})),
        ("ImagePullBackOff", app("Pending", waiting("ImagePullBackOff"))),
        ("Init:1/2", init(ended("Completed", 0), running.clone())),
        ("Init:Error", init(ended("Error", 1), waiting("PodInitializing"))),
        ("OOMKilled", app("Running", ended("OOMKilled", 137))),
        ("Pending", json!({})),
        ("Running", ready.clone()),
        ("Running unready", app("Running", running)),
        ("SchedulingGated", json!({})),
        ("Terminating", ready),
    ]
}

#[test]
fn pods_in_every_usual_state_agree_with_kubectl_as_they_change() {
    let plane = ControlPlane::shared();
    plane.kubectl(&["create", "namespace", "states"]);
    let table = Followed::start([admin(plane)], "po", Some("states"));
    table.until("an empty table", |slice| slice.sources[0].freshness == Freshness::Live);

    let states = pods_in_every_state();
    let name = |state: &str| state.to_lowercase().replace([':', '/', ' '], "-");
    apply(
        plane,
        states.iter().enumerate().map(|(index, (state, _))| {
            let mut pod = pod("states", &name(state), "", json!({}));
            pod["metadata"]["labels"] =
                json!({"rank": index.to_string(), "side": (["a", "b", ""][index % 3])});
            match *state {
                "SchedulingGated" => pod["spec"]["schedulingGates"] = json!([{"name": "gate"}]),
                "Terminating" => pod["spec"]["nodeName"] = json!("absent"),
                "Pending" => pod["metadata"]["labels"] = json!({"example.com/odd": "in"}),
                "Init:1/2" | "Init:Error" => {
                    pod["spec"]["initContainers"] =
                        json!([{"name": "one", "image": "none"}, {"name": "two", "image": "none"}]);
                }
                _ => {}
            }
            pod
        }),
    );
    for (state, status) in &states {
        set_status(plane, &["-n", "states", "pod", &name(state)], status.clone());
    }
    plane.kubectl(&["delete", "-n", "states", "pod/terminating", "--wait=false"]);

    let words: Vec<_> = states.iter().map(|(state, _)| state.trim_end_matches(" unready")).collect();
    table.until("each state's word", |slice| column(slice, "STATUS") == words);
    let wide = RowQuery { wide: true, ..all() };
    let listed = Followed::start([admin(plane)], "pods", Some("states"));
    assert_like_kubectl(plane, &table, &all(), &["pods", "-n", "states"]);
    assert_like_kubectl(plane, &listed, &wide, &["pods", "-n", "states", "-o", "wide"]);
    assert_eq!(column(&table.slice(&sorted("restarts", true)), "RESTARTS")[..2], ["12 (5d ago)", "0"]);

    for selector in [
        "side=a",
        "side==",
        "side!=a",
        " side in ( a , b ),rank>6",
        "side notin (a,)",
        "!side",
        "rank<2,side",
        "side in ()",
        "example.com/odd in(in)",
        "side=a,",
        "side in a",
        "side=a=b",
        "!side=a",
        "rank>x",
        "-side",
        "side a",
        "Example.com/odd",
        "side in (a",
        "=a",
    ] {
        let (connection, query) = (admin(plane), url::form_urlencoded::byte_serialize(selector.as_bytes()));
        let path = format!("/api/v1/namespaces/states/pods?labelSelector={}", query.collect::<String>());
        match run(async move { connection.get::<Value>(&path).await }) {
            Ok(theirs) => {
                let theirs = theirs["items"].as_array().unwrap().iter().map(|pod| &pod["metadata"]["name"]);
                let ours = table.slice(&RowQuery { labels: selector.into(), ..all() });
                assert_eq!(theirs.collect::<Vec<_>>(), column(&ours, "NAME"), "{selector}");
            }
            Err(_) => assert!(Selector::parse(selector).is_err(), "{selector}"),
        }
    }

    plane.kubectl(&["delete", "-n", "states", "pod/pending"]);
    let left = table.until("one pod fewer", |slice| slice.total == states.len() - 1);
    let object = &left.rows[0].object;
    let uid = plane.kubectl(&["get", "-n", "states", "pod/completed", "-o", "jsonpath={.metadata.uid}"]);
    assert_eq!((&*object.api_version, &*object.plural, &*object.name), ("v1", "pods", "completed"));
    assert_eq!((object.namespace.as_deref(), object.uid.as_deref()), (Some("states"), Some(uid.trim())));
}

#[test]
fn a_custom_kind_stays_true_beside_a_broken_api_and_through_a_restart() {
    let plane = ControlPlane::start();
    let mut gears = definition("example.org", "Gear", "gears", &["gr"]);
    let broken = json!({
        "apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService",
        "metadata": {"name": "v1.broken.example.org"},
        "spec": {"group": "broken.example.org", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1,
                 "service": {"namespace": "default", "name": "absent"}},
    });
    let table = Followed::start([admin(&plane)], "gr", None);
    table.until("no such kind", |slice| matches!(slice.sources[0].freshness, Freshness::Failed { .. }));
    apply(&plane, [gears.clone(), broken]);
    let found = eventually("the kind and the broken API", || {
        let connection = admin(&plane);
        let found = run(async move { kinds(&connection).await }).unwrap();
        let gears = found.kinds.into_iter().find(|kind| kind.name == "gears.example.org");
        gears.filter(|_| found.broken == ["broken.example.org/v1"])
    });
    assert_eq!((&*found.api_version, &*found.kind, found.namespaced), ("example.org/v1", "Gear", true));

    let gear = |name: &str| {
        let spec = json!({"note": "a\nb", "size": 7, "ratio": 0.5, "at": Timestamp::now() - Duration::from_secs(90_000)});
        json!({"apiVersion": "example.org/v1", "kind": "Gear", "metadata": {"name": name}, "spec": spec})
    };
    apply(&plane, [gear("first")]);
    assert_like_kubectl(&plane, &table, &all(), &["gears", "-A"]);
    gears["spec"]["versions"][1]["additionalPrinterColumns"][0] =
        json!({"name": "Oiled", "type": "date", "jsonPath": ".spec.at"});
    apply(&plane, [gears]);
    // The server names the new columns only with a change that comes after it has taken them up.
    let changed = eventually("the new column", || {
        let mut second = gear("second");
        second["spec"]["touched"] = json!(Timestamp::now());
        apply(&plane, [second]);
        Some(table.slice(&all())).filter(|slice| slice.columns[2] == "OILED")
    });
    assert_eq!(column(&changed, "OILED"), ["25h"; 2]);
    table.until("a watch", |slice| slice.sources[0].freshness == Freshness::Live);

    plane.kill_api_server();
    let stale = table.until("stale rows", |slice| slice.rows.iter().all(|row| row.stale));
    assert_eq!(stale.total, 2);
    plane.restart_api_server();
    plane.kubectl(&["delete", "gears.example.org", "first"]);
    table.until("live rows", |slice| column(slice, "NAME") == ["second"] && !slice.rows[0].stale);
}

#[test]
fn few_rights_are_explained_and_never_pass_for_live() {
    let plane = ControlPlane::shared();
    plane.kubectl(&["create", "namespace", "lister"]);
    plane.kubectl(&["create", "-n", "lister", "role", "lister", "--verb=list", "--resource=secrets"]);
    plane.kubectl(&["create", "-n", "lister", "rolebinding", "lister", "--role=lister", "--user=alice"]);
    let metadata = json!({"namespace": "lister", "name": "key"});
    apply(
        plane,
        [json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"a": "hunter2"}})],
    );
    let alice = connect_as(plane, "alice", "lister");

    let everywhere = Followed::start([alice.clone()], "secrets", None);
    everywhere.until("advice to pick a namespace", |slice| {
        matches!(&slice.sources[0].freshness, Freshness::Failed { error }
            if error.code == ErrorCode::Forbidden && error.action.contains("Pick one namespace"))
    });

    let table = Followed::start([alice], "secrets", Some("lister"));
    let polled = table.until("rows that are only listed", |slice| {
        assert_ne!(slice.sources[0].freshness, Freshness::Live);
        matches!(&slice.sources[0].freshness, Freshness::Stale { error: Some(error), .. }
            if error.message.contains("not watched"))
    });
    assert_eq!(polled.rows[0].cells[..3], ["key", "Opaque", "1"]);
    // `kubectl apply` has copied the value into an annotation.
    assert_eq!(table.slice(&RowQuery { text: "hunter2".into(), wide: true, ..all() }).matching, 0);
    plane.kubectl(&["delete", "-n", "lister", "secret", "key"]);
    table.until("the next list", |slice| slice.total == 0);
}
