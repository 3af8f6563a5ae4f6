//! What can be done to an object, and whether this user may.

use futures::future::join_all;
use http::Method;
use keelyard_access::Connection;
use keelyard_model::{ObjectControl, ObjectRef, ObjectVerb, Result};
use serde_json::{Value, json};

use super::api::{Served, fetch, resource, send};
use super::change::{can_restart, restart_obstacle};
use super::parts::pod_selector;

const REVIEWS: &str = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";

#[derive(Clone, Copy)]
struct Right<'a> {
    verb: &'a str,
    group: &'a str,
    resource: &'a str,
    subresource: &'a str,
    namespace: Option<&'a str>,
    name: Option<&'a str>,
}

pub async fn object_controls(connection: &Connection, object: &ObjectRef) -> Result<Vec<ObjectControl>> {
    let (found, served) =
        tokio::try_join!(fetch(connection, object), Served::ask(connection, &object.api_version))?;
    let found = &found;
    let controls = verbs(object, found, &served).into_iter().map(|verb| async move {
        let reviews = rights(object, verb).into_iter().map(|right| refusal(connection, right));
        let missing = join_all(reviews).await.into_iter().flatten().next();
        let obstacle = restart_obstacle(found).filter(|_| verb == ObjectVerb::Restart);
        ObjectControl { verb, refusal: missing.or(obstacle.map(|error| error.to_string())) }
    });
    Ok(join_all(controls).await)
}

fn verbs(object: &ObjectRef, found: &Value, served: &Served) -> Vec<ObjectVerb> {
    let [is_pod, is_node] = ["pods", "nodes"].map(|plural| resource(object) == ("", plural));
    let has_pods = is_pod || pod_selector(object, found).is_some();
    let is_cordoned = found["spec"]["unschedulable"] == true;
    let all = [
        (ObjectVerb::Logs, has_pods),
        (ObjectVerb::Shell, is_pod),
        (ObjectVerb::Forward, has_pods),
        (ObjectVerb::Edit, served.has(&object.plural, "update")),
        (ObjectVerb::Scale, served.can_scale(object)),
        (ObjectVerb::Restart, can_restart(object)),
        (ObjectVerb::Cordon, is_node && !is_cordoned),
        (ObjectVerb::Uncordon, is_node && is_cordoned),
        (ObjectVerb::Drain, is_node),
        (ObjectVerb::Delete, served.has(&object.plural, "delete")),
    ];
    all.into_iter().filter_map(|(verb, applies)| applies.then_some(verb)).collect()
}

/// Those of the requests that the verb sends.
fn rights(object: &ObjectRef, verb: ObjectVerb) -> Vec<Right<'_>> {
    let (group, plural) = resource(object);
    let (name, is_pod) = (Some(object.name.as_str()), (group, plural) == ("", "pods"));
    // The server takes a request for a namespace as one within it.
    let namespace = if (group, plural) == ("", "namespaces") { name } else { object.namespace.as_deref() };
    let own = |verb, subresource| Right { verb, group, resource: plural, subresource, namespace, name };
    let on_pods = |verb, subresource| Right {
        group: "",
        resource: "pods",
        name: name.filter(|_| is_pod),
        ..own(verb, subresource)
    };
    let mut rights = match verb {
        ObjectVerb::Edit => return vec![own("update", "")],
        ObjectVerb::Scale => return vec![own("patch", "scale")],
        ObjectVerb::Restart | ObjectVerb::Cordon | ObjectVerb::Uncordon => return vec![own("patch", "")],
        ObjectVerb::Delete => return vec![own("delete", "")],
        ObjectVerb::Drain => vec![own("patch", ""), on_pods("create", "eviction")],
        ObjectVerb::Logs => vec![on_pods("get", "log")],
        // A WebSocket opens with a GET, and servers from 1.35 on ask for `create` as well.
        ObjectVerb::Shell => vec![on_pods("create", "exec"), on_pods("get", "exec")],
        ObjectVerb::Forward => vec![on_pods("create", "portforward"), on_pods("get", "portforward")],
    };
    rights.extend((!is_pod).then(|| on_pods("list", "")));
    rights
}

/// A review that fails refuses nothing: the server still decides when the request comes.
async fn refusal(connection: &Connection, right: Right<'_>) -> Option<String> {
    let Right { verb, group, resource, subresource, namespace, name } = right;
    let review = json!({
        "apiVersion": "authorization.k8s.io/v1",
        "kind": "SelfSubjectAccessReview",
        "spec": {"resourceAttributes": {
            "verb": verb, "group": group, "resource": resource, "subresource": subresource,
            "namespace": namespace, "name": name,
        }},
    });
    let answer = send(connection, Method::POST, REVIEWS, &review).await.ok()?;
    (answer.body["status"]["allowed"] != true).then(|| {
        let slash = if subresource.is_empty() { "" } else { "/" };
        let place = namespace.map(|name| format!(" in the namespace {name}")).unwrap_or_default();
        format!("You lack the permission \"{verb}\" on {resource}{slash}{subresource}{place}.")
    })
}
