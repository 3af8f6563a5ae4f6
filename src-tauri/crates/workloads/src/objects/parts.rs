//! The containers, ports, conditions and selector of an object.

use keelyard_model::{Condition, Container, ObjectPort, ObjectRef, Timestamp};
use serde_json::Value;

use super::api::{items, pairs, resource, text};

pub(super) fn time(value: &Value) -> Option<Timestamp> {
    text(value).parse().ok()
}

pub(super) fn count(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

pub(super) fn conditions(found: &Value) -> Vec<Condition> {
    let condition = |it: &Value| Condition {
        kind: text(&it["type"]).into(),
        status: text(&it["status"]).into(),
        reason: text(&it["reason"]).into(),
        message: text(&it["message"]).into(),
        since: time(&it["lastTransitionTime"]).or_else(|| time(&it["lastUpdateTime"])),
    };
    items(&found["status"]["conditions"]).iter().filter(|it| it.is_object()).map(condition).collect()
}

/// A pod's own, or that of a workload's template.
fn pod_spec<'a>(object: &ObjectRef, found: &'a Value) -> &'a Value {
    match resource(object) {
        ("", "pods") => &found["spec"],
        ("batch", "cronjobs") => &found["spec"]["jobTemplate"]["spec"]["template"]["spec"],
        _ => &found["spec"]["template"]["spec"],
    }
}

pub(super) fn containers(object: &ObjectRef, found: &Value) -> Vec<Container> {
    let lists = [
        ("initContainers", "initContainerStatuses"),
        ("containers", "containerStatuses"),
        ("ephemeralContainers", "ephemeralContainerStatuses"),
    ];
    let mut all = Vec::new();
    for (list, statuses) in lists {
        for container in items(&pod_spec(object, found)[list]) {
            let status = items(&found["status"][statuses]).iter().find(|it| it["name"] == container["name"]);
            let status = status.unwrap_or(&Value::Null);
            all.push(Container {
                name: text(&container["name"]).into(),
                image: text(&container["image"]).into(),
                init: list == "initContainers",
                state: if resource(object) == ("", "pods") { state(&status["state"]) } else { String::new() },
                ready: status["ready"] == true,
                restarts: count(&status["restartCount"]).unwrap_or(0),
            });
        }
    }
    all
}

fn state(state: &Value) -> String {
    let ended = &state["terminated"];
    match state["waiting"]["reason"].as_str().or(ended["reason"].as_str()) {
        Some(reason) => reason.into(),
        None if ended.is_object() => format!("ExitCode:{}", ended["exitCode"]),
        None if state["running"].is_object() => "Running".into(),
        None => "Waiting".into(),
    }
}

/// Only TCP can be forwarded.
pub(super) fn ports(object: &ObjectRef, found: &Value) -> Vec<ObjectPort> {
    let spec = pod_spec(object, found);
    let (holders, key): (Vec<_>, _) = match resource(object) {
        ("", "services") => (vec![&found["spec"]], "port"),
        _ => (
            items(&spec["containers"]).iter().chain(items(&spec["initContainers"])).collect(),
            "containerPort",
        ),
    };
    let mut ports: Vec<ObjectPort> = Vec::new();
    for entry in holders.into_iter().flat_map(|holder| items(&holder["ports"])) {
        if let Some(port) = count(&entry[key]).and_then(|port| port.try_into().ok())
            && matches!(text(&entry["protocol"]), "" | "TCP")
            && ports.iter().all(|known| known.port != port)
        {
            ports.push(ObjectPort { name: entry["name"].as_str().map(Into::into), port });
        }
    }
    ports
}

/// Never an empty one, which would match every pod.
pub(super) fn pod_selector(object: &ObjectRef, found: &Value) -> Option<String> {
    let selector = &found["spec"]["selector"];
    let written = match resource(object) {
        ("", "services" | "replicationcontrollers") => equalities(selector).join(","),
        ("apps", "deployments" | "statefulsets" | "daemonsets" | "replicasets") | ("batch", "jobs") => {
            label_selector(selector)
        }
        _ => return None,
    };
    Some(written).filter(|written| !written.is_empty())
}

/// As kubectl's `-l` takes it.
pub(super) fn label_selector(selector: &Value) -> String {
    let mut terms = equalities(&selector["matchLabels"]);
    terms.extend(items(&selector["matchExpressions"]).iter().map(|expression| {
        let key = text(&expression["key"]);
        let values = items(&expression["values"]).iter().map(text).collect::<Vec<_>>().join(",");
        match text(&expression["operator"]) {
            "Exists" => key.into(),
            "DoesNotExist" => format!("!{key}"),
            operator => format!("{key} {} ({values})", operator.to_lowercase()),
        }
    }));
    terms.join(",")
}

pub(super) fn equalities(labels: &Value) -> Vec<String> {
    pairs(labels).map(|(key, value)| format!("{key}={}", text(value))).collect()
}
