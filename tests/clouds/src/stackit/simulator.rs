//! The simulator as a client meets it.

use std::time::Duration;

use http::Response;
use serde_json::Value;

use super::error::{ApiError, Result, ensure};
use super::listing::Query;
use super::project::Project;
use super::routes::{Call, Reply, shorten};
use super::{Identity, Options, json_response};
use crate::kit::{self, Api, Arrival, Exchange, Faults, has_fit_body};

/// One project, at `/token`, `/iaas` and `/load-balancer`.
pub type Simulator = kit::Simulator<State>;

pub struct State {
    identity: Identity,
    pub(super) project: Project,
    /// A status and a message, by method and path.
    pub(super) faults: Faults<(u16, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Service {
    Iaas,
    Balancers,
}

impl Simulator {
    pub fn new(options: Options) -> Self {
        Self::around(State {
            identity: Identity::new(),
            project: Project::new(options),
            faults: Faults::default(),
        })
    }

    pub fn identity(&self) -> Identity {
        self.timeless().identity.clone()
    }

    /// The file for `keelyard account add NAME --provider stackit -f FILE`.
    pub fn account_json(&self, endpoint: &str) -> String {
        self.identity().account_json(endpoint)
    }
}

impl Api for State {
    type Entry = Exchange;

    fn catch_up(&mut self, now: Duration) {
        self.project.advance(now);
    }

    fn respond(&mut self, arrival: &Arrival) -> Response<Vec<u8>> {
        let before = (!arrival.lag.is_zero()).then(|| self.project.picture());
        let response = self.route(arrival);
        if let Some(before) = before {
            self.project.hide_changes(&before, arrival.lag);
        }
        response
    }

    fn clear_faults(&mut self) {
        self.faults.clear();
        self.project.faults.clear();
    }
}

impl State {
    fn route(&mut self, arrival: &Arrival) -> Response<Vec<u8>> {
        let Arrival { request, sent, .. } = *arrival;
        let refuse = |error: ApiError| json_response(error.status, error.iaas_body());
        let (service, path) = match sent.path.trim_start_matches('/').split_once('/') {
            Some(("iaas", path)) => (Service::Iaas, shorten(&format!("/{path}"))),
            Some(("load-balancer", path)) => (Service::Balancers, shorten(&format!("/{path}"))),
            _ if sent.path == "/token" => {
                let admitted = self.admit(&sent.method, &sent.path);
                return admitted.map_or_else(refuse, |()| self.identity.handle(request));
            }
            _ => return refuse(ApiError::not_found("service")),
        };
        if let Err(refusal) = self.identity.authorize(request) {
            return refusal;
        }
        let call = Call { method: &sent.method, path: &path, query: Query(&sent.query), body: &sent.body };
        let admitted = (self.admit(call.method, call.path))
            .and_then(|()| ensure(has_fit_body(arrival), 400, "the body must be a JSON object, sent as one"));
        let (status, reply) = service.word(admitted.and_then(|()| self.project.answer(service, &call)));
        json_response(status, reply)
    }

    fn admit(&mut self, method: &str, path: &str) -> Result<()> {
        let fault = self.faults.strike(&format!("{method} {path}"));
        fault.map_or(Ok(()), |(status, message)| Err(ApiError::new(status, message)))
    }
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
