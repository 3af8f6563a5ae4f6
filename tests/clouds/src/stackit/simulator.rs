//! The simulator as a client meets it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{Request, Response};
use serde_json::Value;
use tokio::time::Instant;

use super::error::{ApiError, Result, ensure};
use super::listing::Query;
use super::project::Project;
use super::routes::{Call, Reply, shorten};
use super::{Identity, Options, json_response};
use crate::serve::Api;
use crate::{Exchange, Served};

/// One project. Clones share it. Time is tokio's and is read at each call, so paused time works.
#[derive(Clone)]
pub struct Simulator {
    born: Instant,
    identity: Identity,
    state: Arc<Mutex<State>>,
}

pub(super) struct State {
    pub project: Project,
    pub faults: Vec<RequestFault>,
    pub log: Vec<Exchange>,
}

pub(super) struct RequestFault {
    pub method: String,
    /// `*` stands for one segment.
    pub path: String,
    pub times: usize,
    pub status: u16,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Service {
    Iaas,
    Balancers,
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

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// The file for `keelyard account add NAME --provider stackit -f FILE`.
    pub fn account_json(&self, endpoint: &str) -> String {
        self.identity.account_json(endpoint)
    }

    /// Serves `/token`, `/iaas` and `/load-balancer` on a loopback port.
    pub fn serve(&self) -> Served {
        Served::start(Arc::new(self.clone()), "")
    }

    pub fn handle(&self, request: Request<Vec<u8>>) -> Response<Vec<u8>> {
        self.handle_lagging(request, Duration::ZERO)
    }

    /// Lists do not show the effect of this call for `lag`. Reading by id does.
    pub fn handle_lagging(&self, request: Request<Vec<u8>>, lag: Duration) -> Response<Vec<u8>> {
        let mut state = self.state();
        let mut exchange = Exchange::unanswered(state.project.now, &request);
        let before = (!lag.is_zero()).then(|| state.project.picture());
        let response = self.respond(&mut state, &request, &exchange);
        if let Some(before) = before {
            state.project.hide_changes(&before, lag);
        }
        exchange.status = response.status().as_u16();
        exchange.reply = serde_json::from_slice(response.body()).unwrap_or_default();
        state.log.push(exchange);
        response
    }

    fn respond(&self, state: &mut State, request: &Request<Vec<u8>>, sent: &Exchange) -> Response<Vec<u8>> {
        let refuse = |error: ApiError| json_response(error.status, &error.iaas_body());
        let (service, path) = match sent.path.trim_start_matches('/').split_once('/') {
            Some(("iaas", path)) => (Service::Iaas, shorten(&format!("/{path}"))),
            Some(("load-balancer", path)) => (Service::Balancers, shorten(&format!("/{path}"))),
            _ if sent.path == "/token" => {
                let admitted = state.admit(&sent.method, &sent.path);
                return admitted.map_or_else(refuse, |()| self.identity.handle(request));
            }
            _ => return refuse(ApiError::not_found("service")),
        };
        if let Err(refusal) = self.identity.authorize(request) {
            return refusal;
        }
        let call = Call { method: &sent.method, path: &path, query: Query(&sent.query), body: &sent.body };
        let admitted = state.admit(call.method, call.path).and_then(|()| ensure_json(request, call.body));
        let (status, reply) = service.word(admitted.and_then(|()| state.project.answer(service, &call)));
        json_response(status, &reply)
    }
}

fn ensure_json(request: &Request<Vec<u8>>, body: &Value) -> Result<()> {
    let kind = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let is_json = kind.is_some_and(|kind| kind.starts_with("application/json")) && body.is_object();
    ensure(request.body().is_empty() || is_json, 400, "the body must be a JSON object, sent as one")
}

impl Service {
    pub fn word(self, reply: Reply) -> (u16, Value) {
        reply.unwrap_or_else(|error| {
            (error.status, if self == Self::Iaas { error.iaas_body() } else { error.balancer_body() })
        })
    }
}

impl Project {
    pub fn answer(&mut self, service: Service, call: &Call) -> Reply {
        let reply = match service {
            Service::Iaas => self.answer_iaas(call),
            Service::Balancers => self.answer_balancers(call),
        };
        if call.method != "GET" {
            self.sync_metal();
        }
        reply
    }
}

impl State {
    fn admit(&mut self, method: &str, path: &str) -> Result<()> {
        let Some(fault) = self.faults.iter_mut().find(|fault| fault.strikes(method, path)) else {
            return Ok(());
        };
        fault.times -= 1;
        Err(ApiError::new(fault.status, &fault.message))
    }
}

impl RequestFault {
    fn strikes(&self, method: &str, path: &str) -> bool {
        let (wanted, given) = (self.path.split('/'), path.split('/'));
        self.times > 0
            && self.method == method
            && wanted.clone().count() == given.clone().count()
            && wanted.zip(given).all(|(wanted, given)| wanted == "*" || wanted == given)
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
