//! The least client of the simulator, for tests of the simulator itself.

use std::time::Duration;

use http::Response;
use keelyard_clouds::hetzner::{Options, Simulator};
use serde_json::{Value, json};

use crate::calls::bearer_request;

pub struct Client {
    pub simulator: Simulator,
    pub token: String,
    pub lag: Duration,
}

impl Client {
    pub fn new(options: Options) -> Self {
        Self { token: options.token.clone(), simulator: Simulator::new(options), lag: Duration::ZERO }
    }

    /// `call` is a method and a path, such as `GET /servers`.
    pub fn send(&self, call: &str, body: Value) -> Response<Value> {
        let (method, path) = call.split_once(' ').expect("a method and a path");
        let request = bearer_request(method, &format!("/v1{}", path.replace(' ', "%20")), &self.token, &body);
        let response = self.simulator.handle_lagging(request, self.lag);
        response.map(|body| serde_json::from_slice(&body).unwrap_or_default())
    }

    #[track_caller]
    pub fn ok(&self, call: &str, body: Value) -> Value {
        let response = self.send(call, body);
        assert!(response.status().is_success(), "{call}: {}", response.body());
        response.into_body()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null)
    }

    #[track_caller]
    pub fn make(&self, kind: &str, body: Value) -> u64 {
        self.ok(&format!("POST /{kind}s"), body)[kind]["id"].as_u64().expect("an id")
    }

    #[track_caller]
    pub fn show(&self, kind: &str, id: u64) -> Value {
        self.get(&format!("/{kind}s/{id}"))[kind].take()
    }

    #[track_caller]
    pub fn act(&self, kind: &str, id: u64, action: &str, body: Value) -> Value {
        self.ok(&format!("POST /{kind}s/{id}/actions/{action}"), body)
    }

    #[track_caller]
    pub fn delete(&self, kind: &str, id: u64) {
        self.ok(&format!("DELETE /{kind}s/{id}"), Value::Null);
    }

    /// The names on one page of `/servers`.
    #[track_caller]
    pub fn servers(&self, query: &str) -> Vec<String> {
        let servers = self.get(&format!("/servers?{query}"))["servers"].take();
        let name = |server: &Value| server["name"].as_str().expect("a name").to_owned();
        servers.as_array().expect("a list").iter().map(name).collect()
    }

    /// `expected` is the error's code, or for `invalid_input` the field that it names.
    #[track_caller]
    pub fn refused(&self, call: &str, body: Value, expected: &str) {
        let reply = self.send(call, body).into_body();
        let error = &reply["error"];
        let found = if error["code"] == "invalid_input" {
            &error["details"]["fields"][0]["name"]
        } else {
            &error["code"]
        };
        assert_eq!(found, expected, "{call}: {reply}");
    }
}

/// An order for a server, with `more` fields.
pub fn server(name: &str, more: Value) -> Value {
    let mut order = json!({"name": name, "server_type": "cx23", "image": "ubuntu-24.04", "location": "fsn1"});
    for (key, value) in more.as_object().into_iter().flatten() {
        order[key] = value.clone();
    }
    order
}
