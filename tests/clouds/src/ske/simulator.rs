//! The simulator as a client meets it.

use std::time::Duration;

use http::Response;
use serde_json::Value;

use super::error::{Refusal, Result, ensure};
use super::options::Options;
use super::project::Project;
use crate::kit::{self, Api, Arrival, Exchange, Faults, has_fit_body, json_response};
use crate::stackit::Identity;

/// One project, at `/token`, `/ske` and `/service-enablement`.
pub type Simulator = kit::Simulator<State>;

pub struct State {
    pub(super) identity: Identity,
    pub(super) project: Project,
    /// A status, by method and path.
    pub(super) faults: Faults<u16>,
}

impl Simulator {
    pub fn new(options: Options) -> Self {
        Self::around(State {
            identity: Identity::new(),
            project: Project::new(options),
            faults: Faults::default(),
        })
    }
}

impl Api for State {
    type Entry = Exchange;

    fn catch_up(&mut self, now: Duration) {
        self.project.advance(now);
    }

    fn respond(&mut self, arrival: &Arrival) -> Response<Vec<u8>> {
        let Arrival { request, sent, lag, serial } = *arrival;
        if let Some(status) = self.faults.strike(&format!("{} {}", sent.method, sent.path)) {
            response(serial, Err(Refusal::new(status, "a simulated failure")))
        } else if sent.path == "/token" {
            self.identity.handle(request)
        } else if let Err(refusal) = self.identity.authorize(request) {
            refusal
        } else {
            let checked = ensure(has_fit_body(arrival), "body", "must be a JSON object, sent as one");
            response(serial, checked.and_then(|()| self.project.answer(sent, lag)))
        }
    }

    fn clear_faults(&mut self) {
        self.faults.clear();
        self.project.next_fault = None;
    }
}

fn response(serial: usize, outcome: Result<(u16, Value)>) -> Response<Vec<u8>> {
    let (status, reply) = outcome.unwrap_or_else(|refusal| (refusal.status, refusal.body()));
    let head = Response::builder().status(status).header("x-trace-id", format!("{:032x}", serial + 1));
    json_response(head, reply)
}
