//! The simulator as a client meets it.

use std::time::Duration;

use http::Response;
use http::header::AUTHORIZATION;
use serde_json::Value;

use super::error::{ApiError, Result, ensure};
use super::gate::Gate;
use super::listing::Query;
use super::options::Options;
use super::project::Project;
use super::routes::Call;
use crate::kit::{self, Api, Arrival, Exchange, has_fit_body, json_response};

/// One project.
pub type Simulator = kit::Simulator<State>;

pub struct State {
    pub(super) project: Project,
    pub(super) gate: Gate,
}

impl Simulator {
    pub fn new(options: Options) -> Self {
        Self::around(State { gate: Gate::new(&options), project: Project::new(options) })
    }
}

impl Api for State {
    type Entry = Exchange;
    const BASE_PATH: &str = "/v1";

    fn catch_up(&mut self, now: Duration) {
        self.project.advance(now);
        self.gate.budget.refill(self.project.now);
    }

    fn respond(&mut self, arrival: &Arrival) -> Response<Vec<u8>> {
        let (status, reply) = self.answer(arrival).unwrap_or_else(|error| (error.status(), error.body()));
        self.project.sync_metal();
        let budget = &self.gate.budget;
        let head = Response::builder()
            .status(status)
            .header("X-Correlation-Id", format!("{:016x}", 0x51c0_0000_0000_0001 + arrival.serial as u64))
            .header("RateLimit-Limit", budget.per_hour)
            .header("RateLimit-Remaining", budget.remaining())
            .header("RateLimit-Reset", (self.project.clock() + budget.until_full()).as_second());
        json_response(head, reply)
    }

    fn clear_faults(&mut self) {
        self.gate.faults.clear();
        self.project.actions.faults.clear();
        self.project.ignoring_shutdown.clear();
    }
}

impl State {
    fn answer(&mut self, arrival: &Arrival) -> Result<(u16, Value)> {
        let Arrival { request, sent, lag, .. } = *arrival;
        let path = sent.path.strip_prefix(Self::BASE_PATH).ok_or_else(|| ApiError::not_found("endpoint"))?;
        let authorization = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        self.gate.admit(authorization.and_then(|value| value.strip_prefix("Bearer ")), &sent.method, path)?;
        ensure(has_fit_body(arrival), "json_error", "the body must be a JSON object, sent as one")?;
        self.project
            .answer(&Call { method: &sent.method, path, query: Query(&sent.query), body: &sent.body }, lag)
    }
}
