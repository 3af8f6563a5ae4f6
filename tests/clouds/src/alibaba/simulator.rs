//! The simulator as a client meets it.

use std::time::Duration;

use http::header::{CONTENT_TYPE, DATE};
use http::{Request, Response};
use serde_json::{Value, json};

use super::cloud::Cloud;
use super::error::{ApiError, Result, valid};
use super::gate::{Authorization, Gate, header};
use super::input::Call;
use super::options::Options;
use super::routes::{ACK, Route};
use crate::kit::{self, Api, Arrival, Exchange, LogEntry, has_fit_body, json_response};

/// One account, with all products at one address.
pub type Simulator = kit::Simulator<State>;

/// An exchange, with what its headers said.
#[derive(Clone, Debug)]
pub struct Logged {
    pub action: String,
    pub version: String,
    pub key_id: String,
    pub exchange: Exchange,
}

impl LogEntry for Logged {
    fn of(exchange: Exchange, request: &Request<Vec<u8>>) -> Self {
        let [action, version, key_id] = addressing(request).map(str::to_owned);
        Self { action, version, key_id, exchange }
    }

    fn exchange(&self) -> &Exchange {
        &self.exchange
    }

    fn to_json(&self) -> Value {
        let mut json = self.exchange.to_json();
        (json["action"], json["version"]) = (json!(self.action), json!(self.version));
        json
    }
}

/// The action, the API's version and the key's id.
fn addressing(request: &Request<Vec<u8>>) -> [&str; 3] {
    let key_id = Authorization::of(request).map(|it| it.key_id);
    [header(request, "x-acs-action"), header(request, "x-acs-version"), key_id].map(Option::unwrap_or_default)
}

pub struct State {
    pub(super) cloud: Cloud,
    pub(super) gate: Gate,
}

impl Simulator {
    pub fn new(options: Options) -> Self {
        Self::around(State { cloud: Cloud::new(options), gate: Gate::default() })
    }
}

impl Api for State {
    type Entry = Logged;

    fn catch_up(&mut self, now: Duration) {
        self.cloud.advance(now);
    }

    fn respond(&mut self, arrival: &Arrival) -> Response<Vec<u8>> {
        self.cloud.lag = arrival.lag;
        let outcome = self.answer(arrival);
        self.cloud.lag = Duration::ZERO;

        let request_id = format!("51C00000-0000-4000-8000-{:012X}", arrival.serial);
        let mut head = Response::builder()
            .header(CONTENT_TYPE, "application/json;charset=utf-8")
            .header(DATE, self.cloud.clock(self.cloud.now).strftime("%a, %d %b %Y %T GMT").to_string())
            .header("x-acs-request-id", &request_id);
        if outcome.as_ref().is_err_and(|error| error.code.starts_with("Throttling")) {
            // Older SDKs read the first, newer ones the second.
            head = head.header("x-ratelimit-user-api", "Remain:0,Limit:100,Time:60000,TimeLeft:1000");
            head = head.header("x-acs-retry-after", "1000");
        }
        let [_, version, _] = addressing(arrival.request);
        match outcome {
            Ok(reply) => json_response(head, with_request_id(reply, version, &request_id)),
            Err(error) => json_response(head.status(error.status()), error.body(&request_id)),
        }
    }

    fn clear_faults(&mut self) {
        self.gate.faults.clear();
        self.cloud.task_faults.clear();
    }
}

impl State {
    fn answer(&mut self, arrival: &Arrival) -> Result<Value> {
        let Arrival { request, sent, .. } = *arrival;
        self.gate.admit(&self.cloud, request)?;
        let [action, version, key_id] = addressing(request);
        let route = Route::named(action).filter(|route| route.version() == version);
        let found = route.and_then(|route| Some((route, route.ids_in(&sent.method, &sent.path)?)));
        let unknown = "Specified api is not found, please check your url and method.";
        let (route, ids) = found.ok_or_else(|| ApiError::new("InvalidAction.NotFound", unknown))?;
        let is_fit = request.body().is_empty() || version == ACK && has_fit_body(arrival);
        valid(is_fit, "body", "only ACK takes one, as a JSON object")?;
        route.answer(&mut self.cloud, &Call { key_id, ids, query: &sent.query, body: &sent.body })
    }
}

/// Every RPC reply has one. ACK's replies have it, in one of three spellings, where their handler left room.
fn with_request_id(mut reply: Value, version: &str, id: &str) -> Value {
    if version != ACK {
        reply["RequestId"] = json!(id);
    }
    for spelling in ["request_id", "requestId", "RequestId"] {
        if let Some(room) = reply.get_mut(spelling) {
            *room = json!(id);
        }
    }
    reply
}
