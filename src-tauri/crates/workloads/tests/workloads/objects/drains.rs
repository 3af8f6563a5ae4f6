use keelyard_model::ErrorCode::Conflict;
use keelyard_model::{DrainPlan, ObjectRef};
use keelyard_workloads::{drain_node, drain_plan};
use serde_json::{Value, json};

use super::support::*;

/// A running, ready pod on the node that is named as the namespace, unless `body` says otherwise.
fn pod(space: &Space, name: &str, mut body: Value) -> ObjectRef {
    body["metadata"]["labels"] = json!({"app": name});
    body["spec"]["containers"] = pod_spec()["containers"].clone();
    body["spec"]["nodeName"] = body["spec"]["nodeName"].as_str().unwrap_or(space.name).to_owned().into();
    let phase = body["status"]["phase"].as_str().unwrap_or("Running").to_owned();
    let pod = space.create("v1", "Pod", name, body);
    space.patch(
        &pod,
        json!({"status": {"phase": phase, "conditions": [{"type": "Ready", "status": "True"}]}}),
    );
    pod
}

fn names(pods: &[String]) -> Vec<&str> {
    pods.iter().map(|pod| pod.split_once('/').unwrap().1).collect()
}

fn is_untouched(space: &Space, pod: &ObjectRef) -> bool {
    space.get(pod).is_some_and(|pod| pod["metadata"]["deletionTimestamp"].is_null())
}

#[test]
fn a_drain_follows_the_rules_of_kubectl() {
    let space = Space::new("drain-rules");
    let node = space.create("v1", "Node", space.name, json!({}));
    let agent = space.create("apps/v1", "DaemonSet", "agent", workload("agent"));
    let of = |kind, owner: &ObjectRef| json!({"ownerReferences": owned_by(kind, owner)});
    let set = of("ReplicaSet", &space.create("apps/v1", "ReplicaSet", "web", workload("web")));
    let scratch = json!({"volumes": [{"name": "scratch", "emptyDir": {}}]});
    let gone = ObjectRef { name: "gone".into(), ..agent.clone() };
    let kept = [
        pod(&space, "agent", json!({"metadata": of("DaemonSet", &agent), "spec": scratch})),
        pod(&space, "static", json!({"metadata": {"annotations": {"kubernetes.io/config.mirror": "x"}}})),
        pod(&space, "elsewhere", json!({"spec": {"nodeName": "another"}})),
    ];
    let running = [
        pod(&space, "cache", json!({"metadata": set, "spec": scratch})),
        pod(&space, "lone", json!({})),
        pod(&space, "orphan", json!({"metadata": of("DaemonSet", &gone)})),
        pod(&space, "web", json!({"metadata": set, "spec": {"tolerations": [{"operator": "Exists"}]}})),
    ];
    let done = pod(&space, "done", json!({"spec": scratch, "status": {"phase": "Succeeded"}}));

    let plan = run(drain_plan(&space.admin, &node)).unwrap();
    assert_eq!(names(&plan.evicts), ["cache", "done", "lone", "orphan", "web"]);
    assert_eq!(names(&plan.lone), ["lone", "orphan"]);
    assert_eq!(names(&plan.with_local_data), ["cache"]);
    assert_eq!(names(&plan.stays), ["agent", "static"]);

    let drain = |plan: &DrainPlan| run(drain_node(&space.admin, &node, plan));
    refused(drain(&DrainPlan { lone: vec![], ..plan.clone() }), Conflict, "drain-rules/lone");
    refused(drain(&DrainPlan { with_local_data: vec![], ..plan.clone() }), Conflict, "emptyDir");
    let stale = ObjectRef { uid: agent.uid.clone(), ..node.clone() };
    refused(run(drain_node(&space.admin, &stale, &plan)), Conflict, "taken its name");
    assert!(running.iter().all(|pod| is_untouched(&space, pod)));
    assert!(space.get(&node).unwrap()["spec"]["unschedulable"].is_null());

    drain(&plan).unwrap();
    assert!(space.get(&node).unwrap()["spec"]["unschedulable"] == true && space.get(&done).is_none());
    assert_eq!(drain(&plan).unwrap().left.len(), running.len());
    assert!(!running.iter().any(|pod| is_untouched(&space, pod)));
    running.iter().for_each(|pod| space.remove(pod));
    let back =
        pod(&space, "back", json!({"metadata": set, "spec": {"tolerations": [{"operator": "Exists"}]}}));
    let namesake =
        pod(&space, "web", json!({"metadata": set, "spec": {"tolerations": [{"operator": "Exists"}]}}));
    assert_eq!(drain(&plan).unwrap().left, []);
    let unseen = pod(&space, "lone", json!({}));
    refused(drain(&plan), Conflict, "drain-rules/lone");
    assert!(kept.iter().chain([&back, &namesake, &unseen]).all(|pod| is_untouched(&space, pod)));
}

#[test]
fn a_disruption_budget_holds_its_pod_and_is_named() {
    let space = Space::new("drain-budget");
    let node = space.create("v1", "Node", space.name, json!({}));
    let (guarded, free) = (pod(&space, "db", json!({})), pod(&space, "free", json!({})));
    let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": "db"}}});
    let budget = space.create("policy/v1", "PodDisruptionBudget", "keep-db", json!({"spec": spec}));
    let allow = |allowed: u8| {
        let status = json!({"observedGeneration": 1, "desiredHealthy": 1, "currentHealthy": 1 + allowed, "disruptionsAllowed": allowed});
        space.patch(&budget, json!({"status": status}));
    };
    allow(0);
    let plan = run(drain_plan(&space.admin, &node)).unwrap();
    let left = run(drain_node(&space.admin, &node, &plan)).unwrap().left;
    assert!(
        left[0].0 == "drain-budget/db" && left[0].1.starts_with("The disruption budget keep-db"),
        "{left:?}"
    );
    assert!(is_untouched(&space, &guarded) && !is_untouched(&space, &free));
    allow(1);
    run(drain_node(&space.admin, &node, &plan)).unwrap();
    assert!(!is_untouched(&space, &guarded));
}
