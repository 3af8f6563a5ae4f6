//! Requests and quantities, against `kubectl describe node` and the API server's own sums and parser.

use std::collections::BTreeMap;

use fastrand::Rng;
use keelyard_model::quantity::Quantity;
use keelyard_testbed::ControlPlane;
use serde_json::{Value, json};

use crate::fake::{Fake, PODS, list};
use crate::support::{Watcher, admin, apply, container, node, pod, set_status, status};

const GPU: &str = "nvidia.com/gpu";
const HEAVY_RUNTIME: &str = "apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: heavy}
handler: heavy
overhead: {podFixed: {cpu: 33m, memory: 7Mi}}";

fn quantity(text: &str) -> Quantity {
    text.parse().unwrap()
}

fn random_requests(rng: &mut Rng) -> Value {
    let mut requests = json!({});
    for (resource, amounts) in [
        ("cpu", &["0", "5m", "0.25", "1", "1500m", "2e0"][..]),
        ("memory", &["1e6", "64Mi", "0.5Gi", "100M", "1000001"]),
        (GPU, &["1", "2"]),
    ] {
        if let Some(amount) = amounts.get(rng.usize(..amounts.len() + 2)) {
            requests[resource] = json!(amount);
        }
    }
    requests
}

fn random_pod(rng: &mut Rng, name: &str, node: &str) -> Value {
    let mut made = pod("requests", name, node, random_requests(rng));
    let spec = &mut made["spec"];
    if rng.bool() {
        spec["containers"].as_array_mut().unwrap().push(container("second", random_requests(rng)));
    }
    let inits = (0..rng.usize(..5)).map(|index| {
        let mut init = container(&format!("init-{index}"), random_requests(rng));
        if rng.bool() {
            init["restartPolicy"] = json!("Always");
        }
        init
    });
    spec["initContainers"] = inits.collect();
    if rng.bool() {
        spec["runtimeClassName"] = json!("heavy");
    }
    made
}

/// The status of a pod whose container `app` holds these amounts of CPU.
fn resizing(actual: &str, allocated: &str, reason: &str) -> Value {
    json!({
        "phase": "Running",
        "conditions": [{"type": "PodResizePending", "status": "True", "reason": reason}],
        "containerStatuses": [{
            "name": "app", "image": "none", "imageID": "", "ready": true, "restartCount": 0,
            "resources": {"requests": {"cpu": actual}}, "allocatedResources": {"cpu": allocated},
        }],
    })
}

/// CPU, memory, GPUs and pods from one node's description.
fn described(description: &str) -> [Option<i64>; 4] {
    let (before, totals) = description.split_once("Allocated resources:").unwrap();
    let requested = |resource: &str| {
        let words = totals.split_whitespace().skip_while(|word| *word != resource);
        quantity(words.into_iter().nth(1).unwrap())
    };
    let pods = before.split_once(" in total)").unwrap().0.rsplit_once('(').unwrap().1;
    [requested("cpu").milli(), requested("memory").whole(), requested(GPU).whole(), pods.parse().unwrap()]
        .map(Some)
}

#[test]
fn requests_agree_with_kubectl_describe_node() {
    let plane = ControlPlane::shared();
    plane.kubectl(&["create", "namespace", "requests"]);
    plane.apply(HEAVY_RUNTIME);
    let names: Vec<_> = (0..20).map(|index| format!("sum-{index:02}")).collect();
    let size = json!({"cpu": "99", "memory": "99Gi", "pods": "110", GPU: "16"});
    apply(plane, names.iter().map(|name| node(name, json!({"test": "requests"}), size.clone())));
    let mut rng = Rng::with_seed(753);
    apply(plane, (0..60).map(|index| random_pod(&mut rng, &format!("random-{index}"), &names[index % 20])));
    let statuses = [
        json!({"phase": "Succeeded"}),
        json!({"phase": "Failed"}),
        resizing("3", "3", "Deferred"),
        resizing("1", "1", "Deferred"),
        resizing("1", "1", "Infeasible"),
        resizing("1", "4", "Deferred"),
    ];
    for (index, status) in statuses.into_iter().enumerate() {
        let name = format!("special-{index}");
        apply(plane, [pod("requests", &name, &names[index], json!({"cpu": "2"}))]);
        set_status(plane, &["-n", "requests", "pod", &name], status);
    }

    let nodes = Watcher::start(admin(plane)).nodes();
    let descriptions = plane.kubectl(&["describe", "nodes", "--show-events=false", "-l", "test=requests"]);
    let descriptions: Vec<_> = descriptions.split("\nName:").collect();
    assert_eq!(descriptions.len(), names.len());
    for (name, description) in names.iter().zip(descriptions) {
        let ours = nodes.iter().find(|node| node.name == *name).unwrap().resources;
        let ours = [ours.cpu_millis, ours.memory_bytes, ours.gpus, ours.pods].map(|usage| usage.requested);
        assert_eq!(ours, described(description), "{description}");
    }
}

/// kubectl 1.34 overlooks pod-level requests. Quota admission shares its sum with the scheduler.
#[test]
fn pod_level_requests_agree_with_quota_admission() {
    let plane = ControlPlane::shared();
    plane.kubectl(&["create", "namespace", "quota"]);
    plane.apply(HEAVY_RUNTIME);
    plane.kubectl(&["create", "-n", "quota", "quota", "all", "--hard=cpu=999,memory=999Gi"]);
    let unused = json!({"hard": {"cpu": "999", "memory": "999Gi"}, "used": {"cpu": "0", "memory": "0"}});
    set_status(plane, &["-n", "quota", "quota/all"], unused);
    plane.add_node("pod-level", false, "999", "999Gi");
    let mut rng = Rng::with_seed(2837);
    let levels = [json!({"cpu": "20"}), json!({"memory": "8Gi"}), json!({"cpu": "21", "memory": "9Gi"})];
    let pods = (0..9).map(|index| {
        let mut made = random_pod(&mut rng, &format!("level-{index}"), "pod-level");
        made["metadata"]["namespace"] = json!("quota");
        made["spec"]["resources"] = json!({"requests": levels[index % 3]});
        made
    });
    apply(plane, pods);

    let used = plane.kubectl(&["get", "-n", "quota", "quota/all", "-o", "jsonpath={.status.used}"]);
    let used: BTreeMap<String, Quantity> = serde_json::from_str(&used).unwrap();
    let nodes = Watcher::start(admin(plane)).nodes();
    let ours = nodes.iter().find(|node| node.name == "pod-level").unwrap().resources;
    assert_eq!(ours.cpu_millis.requested, Some(used["cpu"].milli()));
    assert_eq!(ours.memory_bytes.requested, Some(used["memory"].whole()));
}

#[test]
fn older_servers_and_ignored_selectors_give_the_same_sum() {
    let with = |name, node, status| {
        let mut made = pod("default", name, node, json!({"cpu": "2"}));
        made["status"] = status;
        made
    };
    let mut refused = resizing("1", "1", "");
    refused["conditions"] = json!([]);
    refused["resize"] = json!("Infeasible");
    let fake = Fake::start();
    let pods = vec![
        with("old", "a", refused),
        with("done", "a", json!({"phase": "Failed"})),
        with("new", "", json!({})),
    ];
    fake.on(PODS, [list("1", pods)]);
    assert_eq!(status(&fake.connection()).figures.resources.cpu_millis.requested, Some(1_000));
}

#[test]
fn odd_quantities_equal_the_api_servers_canonical_form() {
    let odd = [
        "+007",
        ".5",
        "5.",
        "1.G",
        "0.1Ki",
        "1.0000001Gi",
        "0.000000000001Ei",
        "1e3",
        "1E3",
        "1e+3",
        "12e-4",
        "1e-30",
        "0.1n",
        "1500000001n",
        "999u",
        "1.5E",
        "7.999Ei",
        "8Ei",
        "100Ei",
        "0Mi",
        "123456789012345678",
        "3.14159265358979323846264338327950288419716939937510Mi",
    ];
    // A volume's size is kept to the billionth, while amounts of resources are rounded.
    let volume =
        |index: usize, size: &str| json!({"name": format!("v{index}"), "emptyDir": {"sizeLimit": size}});
    let mut holder = pod("default", "quantities", "", json!({}));
    holder["spec"]["volumes"] = odd.iter().enumerate().map(|(index, size)| volume(index, size)).collect();
    let plane = ControlPlane::shared();
    apply(plane, [holder]);
    let stored =
        plane.kubectl(&["get", "pod/quantities", "-o", "jsonpath={.spec.volumes[*].emptyDir.sizeLimit}"]);
    let stored: Vec<_> = stored.split_whitespace().collect();
    assert_eq!(stored.len(), odd.len());
    assert!(stored.contains(&"102400m"), "the server rewrote nothing: {stored:?}");
    for (written, canonical) in odd.into_iter().zip(stored) {
        assert_eq!(quantity(written), quantity(canonical), "{written} became {canonical}");
    }
}
