//! A bare client of the simulator.

use std::time::Duration;

use keelyard_clouds::stackit::{Options, PROJECT_ID, REGION, Simulator, UBUNTU_IMAGE};
use serde_json::{Value, json};

use crate::calls::bearer_request;

pub struct Client {
    pub simulator: Simulator,
    pub token: String,
    pub lag: Duration,
}

impl Client {
    pub fn new(options: Options) -> Self {
        let simulator = Simulator::new(options);
        Self { token: simulator.identity().issue_token(), simulator, lag: Duration::ZERO }
    }

    /// `line` is such as `GET ~/servers`, where `~` is the project's region.
    pub fn send(&self, line: &str, body: Value) -> (u16, Value) {
        let (method, path) = line.split_once(' ').expect("a method and a path");
        let service = if path.contains("/load-balancers") { "load-balancer" } else { "iaas" };
        let path = path.replace('~', &format!("/v2/projects/{PROJECT_ID}/regions/{REGION}"));
        let request = bearer_request(method, &format!("/{service}{path}"), &self.token, &body);
        let response = self.simulator.handle_lagging(request, self.lag);
        (response.status().as_u16(), serde_json::from_slice(response.body()).unwrap_or_default())
    }

    #[track_caller]
    pub fn ok(&self, line: &str, body: Value) -> Value {
        let (status, reply) = self.send(line, body);
        assert!(status < 300, "{line} answered {status}: {reply}");
        reply
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null)
    }

    #[track_caller]
    pub fn count(&self, path: &str) -> usize {
        self.get(path)["items"].as_array().expect("a list").len()
    }

    #[track_caller]
    pub fn delete(&self, path: &str) {
        self.ok(&format!("DELETE {path}"), Value::Null);
    }

    /// Gives the new id.
    #[track_caller]
    pub fn make(&self, path: &str, body: Value) -> String {
        self.ok(&format!("POST {path}"), body)["id"].as_str().expect("an id").to_owned()
    }

    #[track_caller]
    pub fn refused(&self, line: &str, body: Value, status: u16, words: &str) {
        let (given, reply) = self.send(line, body);
        assert!(given == status && reply.to_string().contains(words), "{line} answered {given}: {reply}");
    }

    pub fn network(&self) -> String {
        self.make("~/networks", json!({"name": "net", "ipv4": {"prefix": "10.0.0.0/24"}}))
    }
}

/// An order, with `more` in place of its fields. Null removes one.
pub fn server(network: &str, more: Value) -> Value {
    let mut order = json!({
        "name": "one",
        "machineType": "g2i.1",
        "availabilityZone": "eu01-1",
        "networking": {"networkId": network},
        "bootVolume": boot_volume(true),
    });
    let fields = order.as_object_mut().expect("an object");
    fields.extend(more.as_object().cloned().unwrap_or_default());
    fields.retain(|_, value| !value.is_null());
    order
}

pub fn boot_volume(goes_along: bool) -> Value {
    json!({"size": 20, "source": {"type": "image", "id": UBUNTU_IMAGE}, "deleteOnTermination": goes_along})
}

pub fn balancer(network: &str, address: &Value, target: &Value) -> Value {
    json!({
        "name": "api",
        "externalAddress": address,
        "networks": [{"networkId": network, "role": "ROLE_LISTENERS_AND_TARGETS"}],
        "listeners": [{"port": 443, "protocol": "PROTOCOL_TCP", "targetPool": "api"}],
        "targetPools": [{"name": "api", "targetPort": 6443, "targets": [{"displayName": "one", "ip": target}]}],
        "options": {"accessControl": {"allowedSourceRanges": ["203.0.113.0/24"]}},
    })
}
