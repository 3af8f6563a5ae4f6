//! The load balancer in front of the Kubernetes API. It finds the control-plane machines by label.

use keelyard_model::{ClusterId, Error, Result, Role};
use keelyard_operations::Subject;
use serde_json::{Value, json};

use super::api::Api;
use super::objects::Object;
use super::{labels, settings};

const PORT: u16 = 6443;

/// Something that the balancer lacks, and the action that adds it.
pub struct Lack {
    /// Completes "The balancer …".
    pub complaint: &'static str,
    action: &'static str,
    body: Value,
}

pub async fn body(api: &Api, subject: &Subject, network: i64) -> Result<Value> {
    let (catalogue, location) = (api.catalogue().await?, settings::location(&subject.spec));
    let offered = catalogue.balancer_type(&location).ok_or_else(|| {
        Error::invalid(format!("Hetzner offers no load balancer in {location}."), "Choose another location.")
            .at("location")
    })?;
    Ok(json!({
        "load_balancer_type": offered.name,
        "location": location,
        "network": network,
        "public_interface": true,
        "algorithm": {"type": "round_robin"},
        "services": [service()],
        "targets": [target(&subject.id)],
    }))
}

fn service() -> Value {
    let check = json!({"protocol": "tcp", "port": PORT, "interval": 3, "timeout": 2, "retries": 2});
    json!({"protocol": "tcp", "listen_port": PORT, "destination_port": PORT, "proxyprotocol": false, "health_check": check})
}

fn target(cluster: &ClusterId) -> Value {
    let selector =
        format!("{}={cluster},{}={}", labels::CLUSTER, labels::ROLE, labels::role(Role::ControlPlane));
    json!({"type": "label_selector", "label_selector": {"selector": selector}, "use_private_ip": true})
}

/// In the order in which they can be added.
pub fn lacks(balancer: &Object, cluster: &ClusterId, network: Option<i64>) -> Vec<Lack> {
    let target = target(cluster);
    let is_attached = network.is_some_and(|network| balancer.address_in(network).is_some());
    let has_service = balancer.services.iter().any(|service| service["listen_port"] == PORT);
    let has_target = balancer.targets.iter().any(|found| found.label_selector == target["label_selector"]);
    let parts = [
        (balancer.public_net.enabled != Some(false), "is not public", "enable_public_interface", Value::Null),
        (is_attached, "is not in the cluster's network", "attach_to_network", json!({"network": network})),
        (has_service, "does not listen on port 6443", "add_service", service()),
        (has_target, "does not lead to the control-plane machines", "add_target", target),
    ];
    parts
        .into_iter()
        .filter(|(has, ..)| !has)
        .map(|(_, complaint, action, body)| Lack { complaint, action, body })
        .collect()
}

pub async fn mend(api: &Api, balancer: &Object, cluster: &ClusterId, network: i64) -> Result<()> {
    for Lack { action, body, .. } in lacks(balancer, cluster, Some(network)) {
        api.act("set up", balancer, action, &body).await?;
    }
    Ok(())
}
