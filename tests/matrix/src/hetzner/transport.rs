//! Carries the provider's requests to the simulator, past the faults.

use std::sync::Mutex;
use std::time::Duration;

use async_trait::async_trait;
use http::{Method, Request, Response, Uri};
use keelyard_clouds::hetzner::{Aftermath, Simulator, State};
use keelyard_model::Result;
use keelyard_provider_kit::Transport;

use crate::{Effect, Faults, Line, Mishap};

pub type Interference = Box<dyn FnMut(&Simulator, &str, &str) + Send>;

/// A line with latency, on which a test can interfere.
pub struct Wire {
    line: Line<State>,
    latency: Duration,
    interference: Mutex<Option<Interference>>,
    page_size: Mutex<Option<usize>>,
}

impl Wire {
    pub fn new(simulator: Simulator, faults: Faults, latency: Duration) -> Self {
        let line = Line { simulator, faults, classify, arrange };
        Self { line, latency, interference: Mutex::default(), page_size: Mutex::default() }
    }

    pub fn limit_pages(&self, size: usize) {
        *self.page_size.lock().unwrap() = Some(size);
    }

    pub fn interfere(&self, interference: Interference) {
        *self.interference.lock().unwrap() = Some(interference);
    }
}

#[async_trait]
impl Transport for Wire {
    async fn send(&self, mut request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        if !self.latency.is_zero() {
            tokio::time::sleep(self.latency).await;
        }
        if let Some(interfere) = &mut *self.interference.lock().unwrap() {
            interfere(&self.line.simulator, request.method().as_str(), path(&request));
        }
        if let Some(size) = *self.page_size.lock().unwrap() {
            *request.uri_mut() = with_page_size(request.uri(), size);
        }
        self.line.send(request).await
    }
}

fn path(request: &Request<Vec<u8>>) -> &str {
    request.uri().path().strip_prefix("/v1").unwrap()
}

fn with_page_size(uri: &Uri, size: usize) -> Uri {
    let text = uri.to_string();
    let Some((start, rest)) = text.split_once("per_page=") else { return uri.clone() };
    format!("{start}per_page={size}{}", rest.trim_start_matches(|c: char| c.is_ascii_digit()))
        .parse()
        .unwrap()
}

fn classify(request: &Request<Vec<u8>>) -> Option<(Effect, bool)> {
    let parts: Vec<_> = path(request).split('/').skip(1).collect();
    let is_slow = matches!(parts[0], "servers" | "load_balancers");
    Some(match (request.method(), &parts[1..]) {
        (&Method::GET, _) => (Effect::Reads, false),
        (&Method::POST, []) => (Effect::Creates, is_slow),
        (&Method::DELETE, _) => (Effect::Deletes, is_slow),
        (_, rest) => (Effect::Changes, rest.contains(&"actions")),
    })
}

fn arrange(simulator: &Simulator, request: &Request<Vec<u8>>, mishap: Mishap) {
    let refuse = |code| simulator.fail_request(request.method().as_str(), path(request), 1, code);
    match mishap {
        Mishap::ListLags => {}
        Mishap::Throttling => refuse("rate_limit_exceeded"),
        Mishap::ServerError => refuse("server_error"),
        Mishap::Quota => refuse("resource_limit_exceeded"),
        Mishap::NoCapacity => refuse("resource_unavailable"),
        Mishap::FailedAction => simulator.fail_nth_action(0, Aftermath::Remains),
        Mishap::AbandonedAction => simulator.fail_nth_action(0, Aftermath::Vanishes),
    }
}
