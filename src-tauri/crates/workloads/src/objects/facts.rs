//! What matters most about an object, by its kind. What is not set is left out.

use keelyard_model::ObjectRef;
use serde_json::Value;

use super::api::{items, pairs, resource, text};
use super::parts::{equalities, label_selector};
use super::words::{each, list, moment, share, spaced, word};

const MAX_OTHER_FACTS: usize = 12;
const LONGEST_OTHER_FACT: usize = 200;

type Facts<'a> = Vec<(&'a str, String)>;

pub(super) fn facts(object: &ObjectRef, found: &Value) -> Vec<(String, String)> {
    let (spec, status) = (&found["spec"], &found["status"]);
    let mut facts = match resource(object) {
        ("", "pods") => pod(spec, status),
        ("", "nodes") => node(found),
        ("", "services") => service(spec, status),
        ("", "persistentvolumeclaims" | "persistentvolumes") => volume(spec, status),
        ("", "configmaps") => {
            let keys = pairs(&found["data"]).chain(pairs(&found["binaryData"])).map(|(key, _)| key.clone());
            vec![("Keys", list(keys)), ("Immutable", word(&found["immutable"]))]
        }
        ("", "secrets") => vec![("Type", word(&found["type"])), ("Immutable", word(&found["immutable"]))],
        ("" | "events.k8s.io", "events") => event(found),
        ("apps", "deployments" | "statefulsets" | "replicasets") | ("", "replicationcontrollers") => {
            replicated(spec, status)
        }
        ("apps", "daemonsets") => vec![
            ("Ready", share(&status["numberReady"], &status["desiredNumberScheduled"])),
            ("Up to date", word(&status["updatedNumberScheduled"])),
            ("Strategy", word(&spec["updateStrategy"]["type"])),
            ("Node selector", list(equalities(&spec["template"]["spec"]["nodeSelector"]))),
        ],
        ("batch", "jobs") => job(spec, status),
        ("batch", "cronjobs") => cron_job(spec, status),
        ("networking.k8s.io", "ingresses") => ingress(spec, status),
        ("policy", "poddisruptionbudgets") => {
            [vec![("Selector", label_selector(&spec["selector"]))], other(found)].concat()
        }
        ("rbac.authorization.k8s.io", "rolebindings" | "clusterrolebindings") => {
            vec![("Role", named(&found["roleRef"])), ("Subjects", each(&found["subjects"], named))]
        }
        _ => other(found),
    };
    facts.push(("Finalizers", word(&found["metadata"]["finalizers"])));
    facts
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(title, text)| (spaced(title), text))
        .collect()
}

fn pod<'a>(spec: &Value, status: &Value) -> Facts<'a> {
    let containers = items(&spec["containers"]);
    let amounts = |kind: &str| {
        let stated = containers.iter().filter(|it| it["resources"][kind].is_object());
        list(
            stated
                .map(|it| format!("{}: {}", text(&it["name"]), equalities(&it["resources"][kind]).join(" "))),
        )
    };
    let statuses =
        || items(&status["initContainerStatuses"]).iter().chain(items(&status["containerStatuses"]));
    let waits = statuses().filter_map(|it| {
        Some(format!("{}: {}", text(&it["name"]), it["state"]["waiting"]["message"].as_str()?))
    });
    let exits = statuses().filter_map(|it| {
        let end = it["state"].get("terminated").or(it["lastState"].get("terminated"))?;
        let (name, code) = (text(&it["name"]), &end["exitCode"]);
        (code != 0).then(|| format!("{name}: {} (code {code})", text(&end["reason"])))
    });
    vec![
        ("Phase", word(&status["phase"])),
        ("Reason", word(&status["reason"])),
        ("Message", word(&status["message"])),
        ("Waiting", list(waits)),
        ("Last failure", list(exits)),
        ("Node", word(&spec["nodeName"])),
        ("IP", word(&status["podIP"])),
        ("Started", moment(&status["startTime"])),
        ("Requests", amounts("requests")),
        ("Limits", amounts("limits")),
        ("QoS class", word(&status["qosClass"])),
        ("Service account", word(&spec["serviceAccountName"])),
        ("Priority class", word(&spec["priorityClassName"])),
        ("Node selector", list(equalities(&spec["nodeSelector"]))),
        ("Volume claims", each(&spec["volumes"], |it| word(&it["persistentVolumeClaim"]["claimName"]))),
    ]
}

fn node<'a>(found: &Value) -> Facts<'a> {
    let (spec, status, system) = (&found["spec"], &found["status"], &found["status"]["nodeInfo"]);
    let labels = &found["metadata"]["labels"];
    let roles = pairs(labels).filter_map(|(key, _)| key.strip_prefix("node-role.kubernetes.io/"));
    let taint = |it: &Value| match text(&it["value"]) {
        "" => format!("{}:{}", text(&it["key"]), text(&it["effect"])),
        value => format!("{}={value}:{}", text(&it["key"]), text(&it["effect"])),
    };
    let allocatable = equalities(&status["allocatable"]).into_iter().filter(|it| !it.ends_with("=0"));
    vec![
        ("Scheduling", if spec["unschedulable"] == true { "Cordoned" } else { "Allowed" }.into()),
        ("Roles", list(roles.map(Into::into))),
        ("Taints", each(&spec["taints"], taint)),
        ("Addresses", each(&status["addresses"], |it| word(&it["address"]))),
        ("Allocatable", list(allocatable)),
        ("Kubelet", word(&system["kubeletVersion"])),
        ("System", list(["osImage", "kernelVersion", "architecture"].map(|key| word(&system[key])))),
        ("Runtime", word(&system["containerRuntimeVersion"])),
        ("Machine type", word(&labels["node.kubernetes.io/instance-type"])),
        ("Zone", word(&labels["topology.kubernetes.io/zone"])),
        ("Pod network", word(&spec["podCIDRs"])),
    ]
}

fn replicated<'a>(spec: &Value, status: &Value) -> Facts<'a> {
    vec![
        ("Ready", share(&status["readyReplicas"], &spec["replicas"])),
        ("Up to date", word(&status["updatedReplicas"])),
        ("Available", word(&status["availableReplicas"])),
        ("Paused", word(&spec["paused"])),
        ("Strategy", word(&spec["strategy"]["type"]) + text(&spec["updateStrategy"]["type"])),
        ("Service", word(&spec["serviceName"])),
        (
            "Restarted",
            moment(&spec["template"]["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"]),
        ),
    ]
}

fn job<'a>(spec: &Value, status: &Value) -> Facts<'a> {
    vec![
        ("Succeeded", share(&status["succeeded"], &spec["completions"])),
        ("Active", word(&status["active"])),
        ("Failed", word(&status["failed"])),
        ("Suspended", word(&spec["suspend"])),
        ("Parallelism", word(&spec["parallelism"])),
        ("Retries allowed", word(&spec["backoffLimit"])),
        ("Started", moment(&status["startTime"])),
        ("Completed", moment(&status["completionTime"])),
    ]
}

fn cron_job<'a>(spec: &Value, status: &Value) -> Facts<'a> {
    vec![
        ("Schedule", word(&spec["schedule"])),
        ("Time zone", word(&spec["timeZone"])),
        ("Suspended", word(&spec["suspend"])),
        ("Concurrency", word(&spec["concurrencyPolicy"])),
        ("Active jobs", each(&status["active"], |it| word(&it["name"]))),
        ("Last scheduled", moment(&status["lastScheduleTime"])),
        ("Last succeeded", moment(&status["lastSuccessfulTime"])),
    ]
}

fn service<'a>(spec: &Value, status: &Value) -> Facts<'a> {
    let port = |it: &Value| {
        let on_nodes = it.get("nodePort").map(|port| format!(" (node port {port})")).unwrap_or_default();
        format!("{}/{} → {}{on_nodes}", it["port"], text(&it["protocol"]), word(&it["targetPort"]))
    };
    vec![
        ("Type", word(&spec["type"])),
        ("Cluster IP", word(&spec["clusterIPs"])),
        ("External", list([balancer(status), word(&spec["externalIPs"]), word(&spec["externalName"])])),
        ("Ports", each(&spec["ports"], port)),
    ]
}

fn ingress<'a>(spec: &Value, status: &Value) -> Facts<'a> {
    let backend = |it: &Value| match it.get("service") {
        Some(service) => {
            let port = &service["port"];
            format!("{}:{}{}", text(&service["name"]), word(&port["number"]), text(&port["name"]))
        }
        None => word(&it["resource"]["name"]),
    };
    let routes = items(&spec["rules"]).iter().flat_map(|rule| {
        let host = rule["host"].as_str().unwrap_or("*");
        let route = move |it: &Value| format!("{host}{} → {}", text(&it["path"]), backend(&it["backend"]));
        items(&rule["http"]["paths"]).iter().map(route)
    });
    vec![
        ("Class", word(&spec["ingressClassName"])),
        ("Address", balancer(status)),
        ("Routes", list(routes)),
        ("Default backend", backend(&spec["defaultBackend"])),
        ("TLS hosts", each(&spec["tls"], |it| word(&it["hosts"]))),
    ]
}

fn volume<'a>(spec: &Value, status: &Value) -> Facts<'a> {
    vec![
        ("Phase", word(&status["phase"])),
        ("Capacity", word(&status["capacity"]["storage"]) + text(&spec["capacity"]["storage"])),
        ("Requested", word(&spec["resources"]["requests"]["storage"])),
        ("Access modes", word(&spec["accessModes"])),
        ("Storage class", word(&spec["storageClassName"])),
        ("Volume", word(&spec["volumeName"])),
        ("Claim", word(&spec["claimRef"]["name"])),
        ("Reclaim policy", word(&spec["persistentVolumeReclaimPolicy"])),
    ]
}

fn event<'a>(found: &Value) -> Facts<'a> {
    vec![
        ("Type", word(&found["type"])),
        ("Reason", word(&found["reason"])),
        ("About", named(found.get("regarding").unwrap_or(&found["involvedObject"]))),
        ("Message", word(&found["message"]) + text(&found["note"])),
    ]
}

/// Of any other kind, the short values at the top of its status and its spec.
fn other(found: &Value) -> Facts<'_> {
    let mut facts: Facts = Vec::new();
    for (key, value) in pairs(&found["status"]).chain(pairs(&found["spec"])).chain(pairs(found)) {
        let (is_dull, text) =
            (["apiVersion", "kind", "observedGeneration"].contains(&key.as_str()), word(value));
        let is_new = facts.iter().all(|(known, _)| known != key);
        if !is_dull
            && is_new
            && (1..=LONGEST_OTHER_FACT).contains(&text.len())
            && facts.len() < MAX_OTHER_FACTS
        {
            facts.push((key, text));
        }
    }
    facts
}

fn named(reference: &Value) -> String {
    format!("{} {}", text(&reference["kind"]), text(&reference["name"])).trim().into()
}

fn balancer(status: &Value) -> String {
    each(&status["loadBalancer"]["ingress"], |it| word(it.get("ip").unwrap_or(&it["hostname"])))
}
