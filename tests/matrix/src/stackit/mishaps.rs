//! What STACKIT's requests do, and how it words each mishap.

use http::{Method, Request};
use keelyard_clouds::stackit::{REGION, Simulator};

use crate::{Effect, Mishap};

/// As the simulator's controls take it.
fn path(request: &Request<Vec<u8>>) -> String {
    let path = request.uri().path();
    match path.split_once(&format!("/regions/{REGION}")).filter(|_| path.contains("/projects/")) {
        Some((_, rest)) => format!("~{rest}"),
        None => path.trim_start_matches("/iaas").into(),
    }
}

pub fn classify(request: &Request<Vec<u8>>) -> Option<(Effect, bool)> {
    let path = path(request);
    Some(match *request.method() {
        // Which step has to sign in differs from run to run.
        _ if path == "/token" => return None,
        Method::GET => (Effect::Reads, false),
        Method::DELETE => (Effect::Deletes, false),
        Method::POST if !path.starts_with("~/servers/") => {
            (Effect::Creates, ["~/servers", "~/networks", "~/load-balancers"].contains(&&*path))
        }
        _ => (Effect::Changes, false),
    })
}

pub fn arrange(simulator: &Simulator, request: &Request<Vec<u8>>, mishap: Mishap) {
    let refuse =
        |status, said| simulator.fail_request(request.method().as_str(), &path(request), 1, status, said);
    match mishap {
        Mishap::ListLags => {}
        Mishap::Throttling => refuse(429, "Too many requests"),
        Mishap::ServerError => refuse(500, "Internal server error"),
        Mishap::Quota => refuse(403, "Quota exceeded for resources"),
        Mishap::NoCapacity => refuse(500, "No valid host was found"),
        // What has failed at STACKIT stays until it is deleted.
        Mishap::FailedAction | Mishap::AbandonedAction => simulator.fail_nth_creation(0),
    }
}
