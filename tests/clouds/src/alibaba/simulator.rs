//! The simulator as a client meets it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http::header::{CONTENT_TYPE, DATE};
use http::{Request, Response};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::cloud::Cloud;
use super::error::{ApiError, Result, valid};
use super::gate::{Authorization, Gate, header};
use super::input::Call;
use super::options::Options;
use super::routes::{ACK, Route};
use crate::serve::Api;
use crate::{Exchange, Served};

/// One account, with all products at one address. Clones share it. Time is tokio's, so paused time works.
#[derive(Clone)]
pub struct Simulator {
    born: Instant,
    state: Arc<Mutex<State>>,
}

/// An exchange, with what its headers said.
#[derive(Clone, Debug)]
pub struct Logged {
    pub action: String,
    pub version: String,
    pub key_id: String,
    pub exchange: Exchange,
}

pub(super) struct State {
    pub cloud: Cloud,
    pub gate: Gate,
    pub log: Vec<Logged>,
}

impl Simulator {
    pub fn new(options: Options) -> Self {
        let state = State { cloud: Cloud::new(options), gate: Gate::default(), log: Vec::new() };
        Self { born: Instant::now(), state: Arc::new(Mutex::new(state)) }
    }

    /// The state, brought up to the present.
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.cloud.advance(self.born.elapsed());
        state
    }

    /// Serves the API on a loopback port.
    pub fn serve(&self) -> Served {
        Served::start(Arc::new(self.clone()), "")
    }

    pub fn handle(&self, request: Request<Vec<u8>>) -> Response<Vec<u8>> {
        self.handle_lagging(request, Duration::ZERO)
    }

    /// For `lag`, lists lack what this call makes, and still have a cluster that it deletes. Reading by id works.
    pub fn handle_lagging(&self, request: Request<Vec<u8>>, lag: Duration) -> Response<Vec<u8>> {
        let mut state = self.state();
        let mut entry = Logged {
            action: header(&request, "x-acs-action").unwrap_or_default().to_owned(),
            version: header(&request, "x-acs-version").unwrap_or_default().to_owned(),
            key_id: Authorization::of(&request).map(|it| it.key_id.to_owned()).unwrap_or_default(),
            exchange: Exchange::unanswered(state.cloud.now, &request),
        };
        state.cloud.lag = lag;
        let outcome = state.answer(&request, &entry);
        state.cloud.lag = Duration::ZERO;

        let request_id = format!("51C00000-0000-4000-8000-{:012X}", state.log.len());
        let mut response = Response::builder()
            .header(CONTENT_TYPE, "application/json;charset=utf-8")
            .header(DATE, state.cloud.clock(state.cloud.now).strftime("%a, %d %b %Y %T GMT").to_string())
            .header("x-acs-request-id", &request_id);
        if outcome.as_ref().is_err_and(|error| error.code.starts_with("Throttling")) {
            // Older SDKs read the first, newer ones the second.
            response = response.header("x-ratelimit-user-api", "Remain:0,Limit:100,Time:60000,TimeLeft:1000");
            response = response.header("x-acs-retry-after", "1000");
        }
        (entry.exchange.status, entry.exchange.reply) = match outcome {
            Ok(reply) => (200, with_request_id(reply, &entry.version, &request_id)),
            Err(error) => (error.status(), error.body(&request_id)),
        };
        let response =
            response.status(entry.exchange.status).body(entry.exchange.reply.to_string().into_bytes());
        state.log.push(entry);
        response.expect("a valid response")
    }
}

impl State {
    fn answer(&mut self, request: &Request<Vec<u8>>, entry: &Logged) -> Result<Value> {
        self.gate.admit(&self.cloud, request)?;
        let sent = &entry.exchange;
        let route = Route::named(&entry.action).filter(|route| route.version() == entry.version);
        let found = route.and_then(|route| Some((route, route.ids_in(&sent.method, &sent.path)?)));
        let unknown = "Specified api is not found, please check your url and method.";
        let (route, ids) = found.ok_or_else(|| ApiError::new("InvalidAction.NotFound", unknown))?;
        if !request.body().is_empty() {
            let is_json =
                header(request, "content-type").is_some_and(|it| it.starts_with("application/json"));
            let is_fit = entry.version == ACK && is_json && sent.body.is_object();
            valid(is_fit, "body", "only ACK takes one, as a JSON object")?;
        }
        route.answer(
            &mut self.cloud,
            &Call { key_id: &entry.key_id, ids, query: &sent.query, body: &sent.body },
        )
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

impl Api for Simulator {
    fn answer(&self, request: Request<Vec<u8>>) -> Response<Vec<u8>> {
        self.handle(request)
    }

    fn tick(&self) {
        drop(self.state());
    }
}
