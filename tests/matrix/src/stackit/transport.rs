//! Carries the provider's requests to the simulator, past the faults.

use async_trait::async_trait;
use http::{Method, Request, Response};
use keelyard_clouds::stackit::{REGION, Simulator};
use keelyard_model::Result;
use keelyard_stackit::Transport;

use crate::{Effect, Faults, LATENESS, Mishap};

pub struct Line {
    pub simulator: Simulator,
    pub faults: Faults,
}

#[async_trait]
impl Transport for Line {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        // Which step has to sign in differs from run to run.
        if request.uri().path() == "/token" {
            return Ok(self.simulator.handle(request));
        }
        let ((effect, starts_action), simulator) = (classify(&request), self.simulator.clone());
        self.faults.request(effect, starts_action, move |mishap| Ok(serve(&simulator, request, mishap))).await
    }
}

/// As the simulator's controls take it.
fn path(request: &Request<Vec<u8>>) -> String {
    let path = request.uri().path();
    match path.split_once(&format!("/regions/{REGION}")).filter(|_| path.contains("/projects/")) {
        Some((_, rest)) => format!("~{rest}"),
        None => path.trim_start_matches("/iaas").into(),
    }
}

/// The request's effect, and whether the work that it starts can fail later.
fn classify(request: &Request<Vec<u8>>) -> (Effect, bool) {
    let path = path(request);
    match *request.method() {
        Method::GET => (Effect::Reads, false),
        Method::DELETE => (Effect::Deletes, false),
        Method::POST if !path.starts_with("~/servers/") => {
            (Effect::Creates, ["~/servers", "~/networks", "~/load-balancers"].contains(&&*path))
        }
        _ => (Effect::Changes, false),
    }
}

fn serve(simulator: &Simulator, request: Request<Vec<u8>>, mishap: Option<Mishap>) -> Response<Vec<u8>> {
    let refuse =
        |status, said| simulator.fail_request(request.method().as_str(), &path(&request), 1, status, said);
    match mishap {
        None => return simulator.handle(request),
        Some(Mishap::ListLags) => return simulator.handle_lagging(request, LATENESS),
        Some(Mishap::Throttling) => refuse(429, "Too many requests"),
        Some(Mishap::ServerError) => refuse(500, "Internal server error"),
        Some(Mishap::Quota) => refuse(403, "Quota exceeded for resources"),
        Some(Mishap::NoCapacity) => refuse(500, "No valid host was found"),
        // What has failed at STACKIT stays until it is deleted.
        Some(Mishap::FailedAction | Mishap::AbandonedAction) => simulator.fail_nth_creation(0),
    }
    let reply = simulator.handle(request);
    simulator.clear_faults();
    reply
}
