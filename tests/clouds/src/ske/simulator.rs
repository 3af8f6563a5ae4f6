//! The simulator as a client meets it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{Request, Response};
use serde_json::Value;
use tokio::time::Instant;

use super::error::{Refusal, Result, ensure};
use super::options::Options;
use super::project::Project;
use crate::serve::Api;
use crate::stackit::Identity;
use crate::{Exchange, Served};

/// One project. Clones share it. Time is tokio's and is read at each call, so paused time works.
#[derive(Clone)]
pub struct Simulator {
    born: Instant,
    pub(super) identity: Identity,
    state: Arc<Mutex<State>>,
}

pub(super) struct State {
    pub project: Project,
    pub faults: Vec<Fault>,
    pub log: Vec<Exchange>,
}

pub(super) struct Fault {
    pub method: String,
    pub path_end: String,
    /// Strikes the matching request that brings this to 0.
    pub countdown: usize,
    pub status: u16,
}

impl Simulator {
    pub fn new(options: Options) -> Self {
        let state = State { project: Project::new(options), faults: Vec::new(), log: Vec::new() };
        Self { born: Instant::now(), identity: Identity::new(), state: Arc::new(Mutex::new(state)) }
    }

    /// The state, brought up to the present.
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.project.advance(self.born.elapsed());
        state
    }

    /// Serves `/token`, `/ske` and `/service-enablement` on a loopback port.
    pub fn serve(&self) -> Served {
        Served::start(Arc::new(self.clone()), "")
    }

    pub fn handle(&self, request: Request<Vec<u8>>) -> Response<Vec<u8>> {
        self.handle_lagging(request, Duration::ZERO)
    }

    /// The list does not show the effect of this call for `lag`. Reading by name does.
    pub fn handle_lagging(&self, request: Request<Vec<u8>>, lag: Duration) -> Response<Vec<u8>> {
        let mut state = self.state();
        let mut exchange = Exchange::unanswered(state.project.now, &request);
        let response = if let Some(refusal) = state.strike(&exchange) {
            state.response(Err(refusal))
        } else if exchange.path == "/token" {
            self.identity.handle(&request)
        } else if let Err(refusal) = self.identity.authorize(&request) {
            refusal
        } else {
            let outcome = check_body(&request, &exchange).and_then(|()| state.project.answer(&exchange, lag));
            state.response(outcome)
        };
        exchange.status = response.status().as_u16();
        exchange.reply = serde_json::from_slice(response.body()).unwrap_or_default();
        state.log.push(exchange);
        response
    }
}

fn check_body(request: &Request<Vec<u8>>, sent: &Exchange) -> Result<()> {
    let kind = request.headers().get(CONTENT_TYPE);
    let is_declared = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
    let fits = request.body().is_empty() || is_declared && sent.body.is_object();
    ensure(fits, "body", "must be a JSON object, sent as one")
}

impl State {
    fn strike(&mut self, sent: &Exchange) -> Option<Refusal> {
        let mut status = None;
        self.faults.retain_mut(|fault| {
            if fault.method == sent.method && sent.path.ends_with(&fault.path_end) {
                fault.countdown -= 1;
            }
            if fault.countdown == 0 {
                status = Some(fault.status);
            }
            fault.countdown > 0
        });
        status.map(|status| Refusal::new(status, "a simulated failure"))
    }

    fn response(&self, outcome: Result<(u16, Value)>) -> Response<Vec<u8>> {
        let (status, reply) = outcome.unwrap_or_else(|refusal| (refusal.status, refusal.body()));
        let response =
            Response::builder().status(status).header("x-trace-id", format!("{:032x}", self.log.len() + 1));
        match reply {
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
