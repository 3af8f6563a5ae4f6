use keelyard_model::{ObjectDetails, ObjectRef};
use keelyard_workloads::object_details;
use serde_json::{Value, json};

use super::support::*;

fn details(space: &Space, object: &ObjectRef) -> ObjectDetails {
    run(object_details(&space.admin, object)).unwrap()
}

#[track_caller]
fn assert_facts(details: &ObjectDetails, wanted: &[(&str, &str)]) {
    for (title, text) in wanted {
        assert!(details.facts.contains(&((*title).into(), (*text).into())), "{title}: {:?}", details.facts);
    }
}

fn event(space: &Space, reason: &str, about: &Value, minute: u8) {
    let at = format!("2026-01-01T10:{minute:02}:00Z");
    let body = json!({"involvedObject": about, "reason": reason, "type": "Warning", "count": 3, "lastTimestamp": at});
    space.create("v1", "Event", &format!("{}.{minute}", about["name"].as_str().unwrap()), body);
}

#[test]
fn a_pod_has_its_owners_containers_conditions_and_events() {
    let space = Space::new("details-pod");
    let web = space.deployment("web");
    let mut set = workload("web");
    set["metadata"] = json!({"ownerReferences": owned_by("Deployment", &web)});
    let set = space.create("apps/v1", "ReplicaSet", "web-1", set);
    let mut owners = owned_by("ReplicaSet", &set);
    owners
        .as_array_mut()
        .unwrap()
        .push(json!({"apiVersion": "gone.test/v1", "kind": "Gone", "name": "x", "uid": "1"}));
    let pod = space.create(
        "v1",
        "Pod",
        "web-1-a",
        json!({"metadata": {"ownerReferences": owners}, "spec": pod_spec()}),
    );
    let crashing = json!({
        "name": "app", "restartCount": 4, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}},
    });
    let ready = json!({"type": "Ready", "status": "False", "reason": "ContainersNotReady"});
    space.patch(
        &pod,
        json!({"status": {"phase": "Running", "containerStatuses": [crashing], "conditions": [ready]}}),
    );
    let about = |uid| json!({"kind": "Pod", "namespace": space.name, "name": pod.name, "uid": uid});
    event(&space, "Older", &about(pod.uid.as_deref()), 1);
    event(&space, "Newer", &about(pod.uid.as_deref()), 2);
    event(&space, "OfAPredecessor", &about(Some("another")), 3);

    let shown = details(&space, &ObjectRef { uid: Some("ignored".into()), ..pod.clone() });
    assert_eq!(shown.object, pod);
    assert_facts(&shown, &[("Phase", "Running"), ("Last failure", "app: OOMKilled (code 137)")]);
    let owners: Vec<_> =
        shown.owners.iter().map(|it| (&*it.kind, it.object.as_ref().map(|it| &*it.plural))).collect();
    assert_eq!(
        owners,
        [("ReplicaSet", Some("replicasets")), ("Gone", None), ("Deployment", Some("deployments"))]
    );
    let containers: Vec<_> = shown.containers.iter().map(|it| (&*it.name, &*it.state, it.restarts)).collect();
    assert_eq!(containers, [("app", "CrashLoopBackOff", 4), ("side", "Waiting", 0)]);
    assert_eq!(
        shown.events.iter().map(|it| (&*it.reason, it.count)).collect::<Vec<_>>(),
        [("Newer", 3), ("Older", 3)]
    );
    assert_eq!(shown.conditions[0].reason, "ContainersNotReady");
    assert_eq!(shown.ports.iter().map(|it| it.port).collect::<Vec<_>>(), [80]);

    let shown = details(&space, &web);
    assert_facts(&shown, &[("Ready", "0 of 1"), ("Strategy", "RollingUpdate")]);
    assert_eq!((shown.pod_selector.as_deref(), shown.replicas), (Some("app=web"), Some(1)));
}

#[test]
fn a_node_has_the_events_of_its_kubelet() {
    let space = Space::new("details-node");
    let taints = json!([{"key": "gpu", "value": "a100", "effect": "NoSchedule"}]);
    let node =
        space.create("v1", "Node", space.name, json!({"spec": {"unschedulable": true, "taints": taints}}));
    let default = Space { name: "default", admin: space.admin.clone() };
    event(&default, "Rebooted", &json!({"kind": "Node", "name": node.name, "uid": node.name}), 1);
    let shown = details(&space, &node);
    assert_facts(&shown, &[("Scheduling", "Cordoned"), ("Taints", "gpu=a100:NoSchedule")]);
    assert_eq!(shown.events[0].reason, "Rebooted");
}

#[test]
fn other_kinds_have_their_facts() {
    let space = Space::new("details-kinds");
    let show = |api, kind, body| details(&space, &space.create(api, kind, "one", body));
    let ports = json!([{"port": 80, "targetPort": "http"}]);
    let service = show("v1", "Service", json!({"spec": {"ports": ports}}));
    assert_facts(&service, &[("Type", "ClusterIP"), ("Ports", "80/TCP → http")]);
    assert_eq!((service.pod_selector, service.ports[0].port), (None, 80));

    let backend = json!({"service": {"name": "web", "port": {"number": 80}}});
    let rule = json!({"host": "shop.test", "http": {"paths": [{"path": "/a", "pathType": "Prefix", "backend": backend}]}});
    let ingress = show("networking.k8s.io/v1", "Ingress", json!({"spec": {"rules": [rule]}}));
    assert_facts(&ingress, &[("Routes", "shop.test/a → web:80")]);

    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let claim = show("v1", "PersistentVolumeClaim", json!({"spec": claim}));
    assert_facts(&claim, &[("Phase", "Pending"), ("Requested", "1Gi"), ("Access modes", "ReadWriteOnce")]);

    let job = json!({"spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]}}}});
    let cron = show("batch/v1", "CronJob", json!({"spec": {"schedule": "0 3 * * *", "jobTemplate": job}}));
    assert_facts(&cron, &[("Schedule", "0 3 * * *"), ("Suspended", "No")]);
    assert_eq!((&*cron.containers[0].image, &*cron.containers[0].state), ("a", ""));
    assert_facts(&show("batch/v1", "Job", job), &[("Succeeded", "0 of 1")]);
    assert_facts(&show("v1", "ConfigMap", json!({"data": {"a": "1", "b": "2"}})), &[("Keys", "a, b")]);
    assert_facts(&details(&space, &space.widget(json!({}))), &[("Paint colour", "red"), ("Size", "1")]);

    let mut set = workload("web");
    set["spec"]["selector"]["matchExpressions"] = json!([{"key": "tier", "operator": "NotIn", "values": ["a", "b"]}, {"key": "old", "operator": "DoesNotExist"}]);
    assert_eq!(show("apps/v1", "StatefulSet", set).pod_selector.unwrap(), "app=web,tier notin (a,b),!old");
}
