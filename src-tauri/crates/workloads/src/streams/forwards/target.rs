//! Which pod and port a forwarded connection goes to.

use http::Request;
use keelyard_access::Connection;
use keelyard_model::{Error, ErrorCode, ForwardRequest, Result, text};
use serde_json::{Value, json};

use crate::path;
use crate::streams::needs;
use crate::streams::pods::{Pod, is_pod};
use crate::streams::selector::Selector;

pub struct Target {
    namespace: String,
    name: String,
    /// The user chose the pod with that name, so it is used even while it is not ready.
    is_pod: bool,
    selector: Option<Selector>,
    port: Port,
}

enum Port {
    Number(u16),
    Named(String),
}

impl Target {
    pub async fn find(connection: &Connection, request: &ForwardRequest) -> Result<Self> {
        let ForwardRequest { object, port, .. } = request;
        if *port == 0 {
            return Err(Error::invalid("0 is not a port.", "Give one from 1 to 65535.").at("port"));
        }
        let (path, is_pod) = (path::object(object)?, is_pod(object));
        let (selector, port) = if is_pod {
            (Selector::of_successors(connection, &connection.get(&path).await?).await?, Port::Number(*port))
        } else {
            let body: Value = connection.get(&path).await?;
            let selector = Selector::of(object, &body)?;
            let is_service = object.api_version == "v1" && object.plural == "services";
            (Some(selector), if is_service { target_port(&body, *port)? } else { Port::Number(*port) })
        };
        let namespace = object.namespace.clone().unwrap_or_default();
        Ok(Self { namespace, name: object.name.clone(), is_pod, selector, port })
    }

    /// Stays with the pod that was used `last` while that is ready.
    pub async fn pick(&self, connection: &Connection, last: Option<&str>) -> Result<(Pod, u16)> {
        if self.is_pod && last.is_none_or(|last| last == self.name) {
            match Pod::read(connection, &self.namespace, &self.name).await {
                Ok(pod) if pod.is_running() => return self.with_port(pod),
                Err(error) if error.code != ErrorCode::NotFound => return Err(error),
                _ => {}
            }
        }
        if let Some(selector) = &self.selector {
            let mut without_port = None;
            for name in last.map(Some).into_iter().chain([None]) {
                for pod in selector.list(connection, name).await?.items.into_iter().filter(Pod::is_ready) {
                    match self.with_port(pod) {
                        Ok(found) => return Ok(found),
                        Err(error) => without_port = Some(error),
                    }
                }
            }
            without_port.map_or(Ok(()), Err)?;
        }
        let what =
            if self.is_pod { "is not running, and no pod has taken its place" } else { "has no ready pod" };
        let message = format!("\"{}\" {what}.", text::one_line(&self.name));
        Err(Error::conflict(message, "The next connection tries again."))
    }

    fn with_port(&self, pod: Pod) -> Result<(Pod, u16)> {
        let port = match &self.port {
            Port::Number(number) => *number,
            Port::Named(name) => pod.port_named(name).ok_or_else(|| {
                let message = format!("{} has no port named \"{name}\".", pod.metadata.name);
                Error::invalid(text::one_line(&message), "Correct the Service's targetPort.")
            })?,
        };
        Ok((pod, port))
    }

    /// Asks, because trying would connect to the user's program. Without an answer, connections will tell.
    pub async fn check_permission(&self, connection: &Connection, pod: Option<&str>) -> Result<()> {
        let wanted = json!({
            "verb": "get", "resource": "pods", "subresource": "portforward",
            "namespace": self.namespace, "name": pod,
        });
        let request = Request::post("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews")
            .body(json!({"spec": {"resourceAttributes": wanted}}).to_string().into_bytes())
            .map_err(Error::internal)?;
        let review = async { connection.send(request).await?.json::<Value>().await };
        if review.await.is_ok_and(|review| review["status"]["allowed"] == false) {
            let message = format!("You may not forward ports in \"{}\".", text::one_line(&self.namespace));
            return Err(needs("pods/portforward", Error::new(ErrorCode::Forbidden, message, "")));
        }
        Ok(())
    }
}

fn target_port(service: &Value, wanted: u16) -> Result<Port> {
    let ports = service["spec"]["ports"].as_array().into_iter().flatten();
    let ports: Vec<_> = ports.filter(|port| port["protocol"].as_str().is_none_or(|it| it == "TCP")).collect();
    let Some(port) = ports.iter().find(|port| port["port"] == wanted) else {
        let numbers: Vec<_> = ports.iter().map(|port| port["port"].to_string()).collect();
        let action = match numbers.is_empty() {
            true => "It has none at all: choose one of its pods.".into(),
            false => format!("It has: {}.", numbers.join(", ")),
        };
        return Err(Error::invalid(format!("The Service has no TCP port {wanted}."), action).at("port"));
    };
    Ok(match &port["targetPort"] {
        Value::String(name) => Port::Named(name.clone()),
        number => Port::Number(number.as_u64().and_then(|it| it.try_into().ok()).unwrap_or(wanted)),
    })
}
