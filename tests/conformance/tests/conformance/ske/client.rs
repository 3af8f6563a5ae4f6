//! Plain calls to the simulator, in paused time.

use std::time::Duration;

use http::Request;
use keelyard_clouds::ske::{Delays, Options, Simulator};
use keelyard_clouds::stackit::{PROJECT_ID, REGION};
use serde_json::Value;

use crate::calls::bearer_request;

pub const DELAY: Duration = Duration::from_secs(90);

pub struct Client {
    pub simulator: Simulator,
    token: String,
}

impl Client {
    pub fn new(enabled: bool) -> Self {
        let simulator = Simulator::new(Options { delays: Delays::all(DELAY), enabled, ..Options::default() });
        simulator.identity().set_token_life(DELAY * 1000);
        Self { token: simulator.identity().issue_token(), simulator }
    }

    /// `call` is like `GET clusters`. In a path from the root, `~` stands for the project in its region.
    pub fn request(&self, call: &str, body: &Value) -> Request<Vec<u8>> {
        let (method, path) = call.split_once(' ').expect("a method and a path");
        let path = if path.starts_with('/') { path.to_owned() } else { format!("/ske/~/{path}") };
        let uri = path.replace('~', &format!("v2/projects/{PROJECT_ID}/regions/{REGION}"));
        bearer_request(method, &uri, &self.token, body)
    }

    pub fn send(&self, call: &str, body: &Value) -> (u16, Value) {
        let response = self.simulator.handle(self.request(call, body));
        (response.status().as_u16(), serde_json::from_slice(response.body()).unwrap_or_default())
    }

    #[track_caller]
    pub fn accepted(&self, call: &str, body: &Value) -> Value {
        let (status, reply) = self.send(call, body);
        assert!(status < 300, "{call}: {reply}");
        reply
    }

    #[track_caller]
    pub fn ok(&self, call: &str) -> Value {
        self.accepted(call, &Value::Null)
    }

    #[track_caller]
    pub fn refused(&self, call: &str, body: &Value, status: u16, words: &str) {
        let (got, reply) = self.send(call, body);
        assert!(got == status && reply.to_string().contains(words), "{call}, for {words}: {got} {reply}");
    }

    #[track_caller]
    pub fn status(&self, name: &str) -> Value {
        self.ok(&format!("GET clusters/{name}"))["status"].clone()
    }

    /// The cluster is in the first state until the delay is over, and then in the second.
    pub async fn goes(&self, name: &str, from: &str, to: &str) -> Value {
        tokio::time::advance(DELAY - Duration::from_secs(1)).await;
        assert_eq!(self.status(name)["aggregated"], from);
        tokio::time::advance(Duration::from_secs(1)).await;
        let status = self.status(name);
        assert_eq!(status["aggregated"], to, "{status}");
        status
    }
}
