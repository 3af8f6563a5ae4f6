//! Moves pods off a node by eviction, which honours disruption budgets.

use std::time::Duration;

use http::{Method, StatusCode};
use keelyard_model::{Question, Result, text};
use keelyard_operations::StepContext;
use keelyard_operations::wait::{not_yet, until};
use serde_json::{Value, json};

use crate::kube::{Kube, refusal};

impl Kube<'_> {
    /// Asks before it ends pods that nothing brings back.
    pub async fn drain(&self, name: &str, limit: Duration, context: &dyn StepContext) -> Result<()> {
        ask_about_lone_pods(self, name, context).await?;
        self.cordon(name).await?;
        let drained = until(limit, || evict_all(self, name)).await;
        if drained.is_err() {
            // The operation may be past rolling back. If this fails too, the next apply does it.
            let _ = self.uncordon(name).await;
        }
        drained
    }
}

async fn ask_about_lone_pods(kube: &Kube<'_>, node: &str, context: &dyn StepContext) -> Result<()> {
    let pods = pods_to_evict(kube, node).await?;
    let lone: Vec<_> = pods.iter().filter(|pod| is_lone(pod)).map(full_name).collect();
    if lone.is_empty() {
        return Ok(());
    }
    let text = format!(
        "Draining {node} deletes {} that no controller will bring back: {}. Go on?",
        text::count(lone.len(), "pod"),
        lone.join(", ")
    );
    context.ask(Question { text, agree: "Delete them".into(), foreseen: false }).await
}

async fn pods_to_evict(kube: &Kube<'_>, node: &str) -> Result<Vec<Value>> {
    // No kubelet would confirm that a dead node's pods have ended. They go with its Node.
    if !kube.node(node).await?.is_some_and(|node| node.is_ready()) {
        return Ok(Vec::new());
    }
    let mut pods: Vec<Value> = kube.list("/api/v1/pods", &format!("spec.nodeName={node}")).await?;
    pods.retain(must_leave);
    Ok(pods)
}

/// Succeeds once no pod is left to evict.
async fn evict_all(kube: &Kube<'_>, node: &str) -> Result<()> {
    let pods = pods_to_evict(kube, node).await?;
    let mut blocked = None;
    for pod in pods.iter().filter(|pod| pod["metadata"]["deletionTimestamp"].is_null()) {
        let refused = evict(kube, pod).await?;
        blocked = blocked.or(refused.map(|reason| (pod, reason)));
    }
    match (blocked, pods.first()) {
        (Some((pod, reason)), _) => Err(not_yet(
            format!("The pod {} cannot be evicted from {node}. {reason}", full_name(pod)),
            "Add replicas elsewhere or loosen the budget, then retry.",
        )),
        (None, Some(pod)) => Err(not_yet(
            format!("{node} still has {}, such as {}.", text::count(pods.len(), "pod"), full_name(pod)),
            "See why it does not end, or raise settings.drainSeconds.",
        )),
        (None, None) => Ok(()),
    }
}

/// Gives the reason if a budget forbids it.
async fn evict(kube: &Kube<'_>, pod: &Value) -> Result<Option<String>> {
    let (namespace, name) = names(pod);
    let eviction = json!({
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"namespace": namespace, "name": name},
        // A StatefulSet's next pod has the same name, on another node.
        "deleteOptions": {"preconditions": {"uid": pod["metadata"]["uid"]}},
    });
    let path = format!("/api/v1/namespaces/{namespace}/pods/{name}/eviction");
    let (status, answer) = kube.send_any(Method::POST, &path, &eviction).await?;
    let mut causes = answer["details"]["causes"].as_array().into_iter().flatten();
    match causes
        .find(|cause| cause["reason"] == "DisruptionBudget")
        .and_then(|cause| cause["message"].as_str())
    {
        Some(reason) => Ok(Some(format!("{}.", text::one_line(reason.trim_end_matches('.'))))),
        None if status.is_success() || matches!(status, StatusCode::NOT_FOUND | StatusCode::CONFLICT) => {
            Ok(None)
        }
        None => Err(refusal(status, &answer)),
    }
}

/// A DaemonSet's pod would come straight back, and a mirror pod is not the API's to end.
fn must_leave(pod: &Value) -> bool {
    let mut owners = pod["metadata"]["ownerReferences"].as_array().into_iter().flatten();
    !owners.any(|owner| owner["kind"] == "DaemonSet")
        && pod["metadata"]["annotations"]["kubernetes.io/config.mirror"].is_null()
        && !matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed"))
}

fn is_lone(pod: &Value) -> bool {
    let mut owners = pod["metadata"]["ownerReferences"].as_array().into_iter().flatten();
    pod["metadata"]["deletionTimestamp"].is_null() && !owners.any(|owner| owner["controller"] == true)
}

fn names(pod: &Value) -> (&str, &str) {
    let field = |key| pod["metadata"][key].as_str().unwrap_or_default();
    (field("namespace"), field("name"))
}

fn full_name(pod: &Value) -> String {
    let (namespace, name) = names(pod);
    text::one_line(&format!("{namespace}/{name}"))
}
