//! The simulator as a client meets it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Request, Response};
use serde_json::Value;
use tokio::time::Instant;

use super::error::{ApiError, Result, ensure};
use super::gate::{Access, Budget, Gate};
use super::listing::Query;
use super::options::Options;
use super::project::Project;
use super::routes::Call;
use crate::serve::Api;
use crate::{Exchange, Served};

const BASE_PATH: &str = "/v1";

/// One project. Clones share it. Time is tokio's and is read at each call, so paused time works.
#[derive(Clone)]
pub struct Simulator {
    born: Instant,
    state: Arc<Mutex<State>>,
}

pub(super) struct State {
    pub project: Project,
    pub gate: Gate,
    pub log: Vec<Exchange>,
}

impl Simulator {
    pub fn new(options: Options) -> Self {
        let gate = Gate {
            tokens: [(options.token.clone(), Access::ReadWrite)].into(),
            faults: Vec::new(),
            budget: Budget::new(options.requests_per_hour),
        };
        let state = State { project: Project::new(options), gate, log: Vec::new() };
        Self { born: Instant::now(), state: Arc::new(Mutex::new(state)) }
    }

    /// The state, brought up to the present.
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.project.advance(self.born.elapsed());
        let now = state.project.now;
        state.gate.budget.refill(now);
        state
    }

    /// Serves the API on a loopback port.
    pub fn serve(&self) -> Served {
        Served::start(Arc::new(self.clone()), BASE_PATH)
    }

    pub fn handle(&self, request: Request<Vec<u8>>) -> Response<Vec<u8>> {
        self.handle_lagging(request, Duration::ZERO)
    }

    /// Lists do not show the effect of this call for `lag`. Reading by id does.
    pub fn handle_lagging(&self, request: Request<Vec<u8>>, lag: Duration) -> Response<Vec<u8>> {
        let mut state = self.state();
        let mut exchange = Exchange::unanswered(state.project.now, &request);
        (exchange.status, exchange.reply) =
            state.answer(&request, &exchange, lag).unwrap_or_else(|error| (error.status(), error.body()));
        state.project.sync_metal();
        let response = state.response(&exchange);
        state.log.push(exchange);
        response
    }
}

impl State {
    fn answer(&mut self, request: &Request<Vec<u8>>, sent: &Exchange, lag: Duration) -> Result<(u16, Value)> {
        let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
        let path = sent.path.strip_prefix(BASE_PATH).ok_or_else(|| ApiError::not_found("endpoint"))?;
        let token = header(AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
        self.gate.admit(token, &sent.method, path)?;
        if !request.body().is_empty() {
            let declared = header(CONTENT_TYPE).is_some_and(|value| value.starts_with("application/json"));
            ensure(
                declared && sent.body.is_object(),
                "json_error",
                "the body must be a JSON object, sent as one",
            )?;
        }
        self.project
            .answer(&Call { method: &sent.method, path, query: Query(&sent.query), body: &sent.body }, lag)
    }

    fn response(&self, exchange: &Exchange) -> Response<Vec<u8>> {
        let budget = &self.gate.budget;
        let response = Response::builder()
            .status(exchange.status)
            .header("X-Correlation-Id", format!("{:016x}", 0x51c0_0000_0000_0001 + self.log.len() as u64))
            .header("RateLimit-Limit", budget.per_hour)
            .header("RateLimit-Remaining", budget.remaining())
            .header("RateLimit-Reset", (self.project.clock() + budget.until_full()).as_second());
        match &exchange.reply {
            Value::Null => response.body(Vec::new()),
            reply => response.header(CONTENT_TYPE, "application/json").body(reply.to_string().into_bytes()),
        }
        .expect("a valid response")
    }
}

impl Api for Simulator {
    fn answer(&self, request: Request<Vec<u8>>) -> Response<Vec<u8>> {
        self.handle(request)
    }

    fn tick(&self) {
        drop(self.state());
    }
}
