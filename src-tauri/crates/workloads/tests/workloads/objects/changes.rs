use keelyard_access::Connection;
use keelyard_model::ErrorCode::{Conflict, Forbidden, Invalid, NotFound};
use keelyard_model::ObjectChange::{Cordon, Delete, Restart, Scale, Uncordon};
use keelyard_model::{ObjectChange, ObjectRef, Result, Timestamp};
use keelyard_testbed::eventually;
use keelyard_workloads::{change_object, object_controls, object_details};
use serde_json::json;

use super::support::*;

fn change(user: &Connection, object: &ObjectRef, change: ObjectChange) -> Result<()> {
    run(change_object(user, object, &change, Timestamp::now()))
}

/// Those that are refused have a `!` in front.
fn controls(user: &Connection, object: &ObjectRef) -> String {
    let controls = run(object_controls(user, object)).unwrap();
    let words =
        controls.iter().map(|it| format!("{}{:?}", if it.refusal.is_some() { "!" } else { "" }, it.verb));
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn whatever_has_a_scale_subresource_is_scaled() {
    let space = Space::new("change-scale");
    let web = space.deployment("web");
    let scale = json!({"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"});
    let widget = space.widget(json!({"scale": scale}));
    for (object, field) in [(&web, "replicas"), (&widget, "size")] {
        for replicas in [3, 0] {
            change(&space.admin, object, Scale { replicas }).unwrap();
            assert_eq!(space.get(object).unwrap()["spec"][field], replicas);
            assert_eq!(run(object_details(&space.admin, object)).unwrap().replicas, Some(replicas));
        }
    }
    assert_eq!(controls(&space.admin, &widget), "Edit Scale Delete");
    let stale = ObjectRef { uid: web.uid.clone(), ..widget };
    for it in [Scale { replicas: 5 }, Delete] {
        refused(change(&space.admin, &stale, it), Conflict, "taken its name");
    }
    refused(change(&space.admin, &web, Scale { replicas: u32::MAX }), Invalid, "cannot count");
    let agent = space.create("apps/v1", "DaemonSet", "agent", workload("agent"));
    refused(change(&space.admin, &agent, Scale { replicas: 2 }), Invalid, "cannot be scaled");
}

#[test]
fn a_restart_rolls_once_or_says_why_it_would_not() {
    let space = Space::new("change-restart");
    let now = Timestamp::now();
    for kind in ["Deployment", "StatefulSet", "DaemonSet"] {
        let object = space.create("apps/v1", kind, "web", workload("web"));
        for _ in 0..2 {
            run(change_object(&space.admin, &object, &Restart, now)).unwrap();
        }
        let found = space.get(&object).unwrap();
        assert_eq!(found["metadata"]["generation"], 2);
        assert!(
            found["spec"]["template"]["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"]
                .is_string()
        );
    }
    let paused = space.deployment("paused");
    space.patch(&paused, json!({"spec": {"paused": true}}));
    refused(change(&space.admin, &paused, Restart), Conflict, "paused");
    assert_eq!(controls(&space.admin, &paused), "Logs Forward Edit Scale !Restart Delete");
    let set = space.create("apps/v1", "ReplicaSet", "set", workload("set"));
    refused(change(&space.admin, &set, Restart), Invalid, "cannot be restarted");
    refused(change(&space.admin, &set, Cordon), Invalid, "Choose a node");
}

#[test]
fn no_change_hits_an_object_that_has_taken_the_name() {
    let space = Space::new("change-replaced");
    let (web, node) = (space.deployment("web"), space.create("v1", "Node", "replaced", json!({})));
    space.remove(&web);
    space.remove(&node);
    refused(change(&space.admin, &web, Delete), NotFound, "web");
    let (new, new_node) = (space.deployment("web"), space.create("v1", "Node", "replaced", json!({})));
    let before = [space.get(&web), space.get(&node)];
    for (object, it) in [(&web, Delete), (&web, Restart), (&web, Scale { replicas: 0 }), (&node, Cordon)] {
        refused(change(&space.admin, object, it), Conflict, "taken its name");
    }
    for name in ["", ".", "..", "web/..", "web%2F.."] {
        refused(
            change(&space.admin, &ObjectRef { name: name.into(), ..new.clone() }, Delete),
            Invalid,
            "name",
        );
    }
    refused(change(&space.admin, &ObjectRef { name: "?".into(), ..new.clone() }, Delete), NotFound, "");
    assert_eq!([space.get(&web), space.get(&node)], before);

    change(&space.admin, &new_node, Cordon).unwrap();
    assert_eq!(controls(&space.admin, &new_node), "Edit Uncordon Drain Delete");
    change(&space.admin, &new_node, Uncordon).unwrap();
    assert_eq!(controls(&space.admin, &new_node), "Edit Cordon Drain Delete");
    change(&space.admin, &new, Delete).unwrap();
    assert_eq!(space.get(&web), None);
}

#[test]
fn a_deleted_job_does_not_orphan_its_pods() {
    let space = Space::new("change-job");
    let spec = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]});
    let job = space.create("batch/v1", "Job", "once", json!({"spec": {"template": {"spec": spec}}}));
    change(&space.admin, &job, Delete).unwrap();
    // By default it would wait, with the finalizer `orphan`, for a collector that does not run here.
    assert_eq!(space.get(&job), None);
}

#[test]
fn controls_follow_the_rights_of_the_user() {
    let space = Space::new("change-rights");
    let (web, pod) = (space.deployment("web"), space.create("v1", "Pod", "web", json!({"spec": pod_spec()})));
    let (carol, dave) = (connect("carol"), connect("dave"));
    let reads: [(_, _, &[_]); 2] = [("apps", "deployments", &["get"]), ("", "pods", &["get"])];
    space.grant(
        "carol",
        &[reads[0], reads[1], ("apps", "deployments/scale", &["patch"]), ("", "pods/log", &["get"])],
    );
    space.grant(
        "dave",
        &[
            ("apps", "deployments", &["get", "patch"]),
            ("", "pods", &["get", "list", "delete", "update"]),
            ("", "pods/exec", &["get", "create"]),
            ("", "pods/portforward", &["get", "create"]),
        ],
    );
    eventually("the rights", || {
        [&carol, &dave].iter().all(|it| run(object_controls(it, &pod)).is_ok()).then_some(())
    });
    assert_eq!(controls(&carol, &web), "!Logs !Forward !Edit Scale !Restart !Delete");
    assert_eq!(controls(&carol, &pod), "Logs !Shell !Forward !Edit !Delete");
    assert_eq!(controls(&dave, &web), "!Logs Forward !Edit !Scale Restart !Delete");
    assert_eq!(controls(&dave, &pod), "!Logs Shell Forward Edit Delete");
    let refusal = run(object_controls(&dave, &pod)).unwrap().remove(0).refusal.unwrap();
    assert_eq!(refusal, "You lack the permission \"get\" on pods/log in the namespace change-rights.");

    change(&carol, &web, Scale { replicas: 2 }).unwrap();
    change(&dave, &web, Restart).unwrap();
    refused(change(&dave, &web, Scale { replicas: 3 }), Forbidden, "deployments/scale");
    refused(change(&carol, &web, Restart), Forbidden, "carol");
    refused(change(&carol, &pod, Delete), Forbidden, "for that permission");
    let default =
        ObjectRef { plural: "namespaces".into(), namespace: None, name: "default".into(), uid: None, ..pod };
    refused(change(&space.admin, &default, Delete), Forbidden, "Keep to that rule");
    let details = run(object_details(&carol, &web)).unwrap();
    assert_eq!((details.replicas, details.events_error.unwrap().code), (Some(2), Forbidden));
}
