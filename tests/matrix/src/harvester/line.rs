//! Carries the provider's requests to the API server, past the faults.
//!
//! A request blocks the test's thread. So it takes no paused time, and a crash leaves none in flight.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use http::header::CONTENT_TYPE;
use http::{Method, Request, StatusCode};
use keelyard_access::Connection;
use keelyard_clouds::harvester::{Host, Trouble};
use keelyard_harvester::Link;
use keelyard_model::Result;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{Effect, Faults, Mishap};

const REVIEWS: &str = "/selfsubjectaccessreviews";
const SHARES: &str = "/apis/harvesterhci.io/v1beta1/namespaces/harvester-system/networkfilesystems/";
const BINDINGS: &str = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings";

/// A token, a path and a body.
type Question = (String, String, Vec<u8>);
type Answer = (StatusCode, Value);

/// A world's namespace.
pub struct Space {
    pub name: String,
    pub writes: Mutex<Vec<String>>,
    /// If set, the answers since the last write.
    pub answers: Mutex<Option<HashMap<Question, Answer>>>,
    host: &'static Host,
    began: Instant,
}

#[derive(Clone)]
pub struct Line {
    pub space: Arc<Space>,
    pub faults: Faults,
}

#[async_trait]
impl Link for Line {
    async fn send(&self, connection: &Connection, request: Request<Vec<u8>>) -> Result<Answer> {
        let (space, token) = (self.space.clone(), token_in(connection.kubeconfig().to_stored().expose()));
        let (effect, is_vm) = (effect(&request), request.uri().path().ends_with("/virtualmachines"));
        if effect != Effect::Reads {
            space.admit(&request);
        }
        let serve = move |mishap| Ok(space.serve(&token, &request, mishap));
        self.faults.request(effect, is_vm && effect == Effect::Creates, serve).await
    }
}

pub fn token_in(kubeconfig: &str) -> String {
    let document: Value =
        serde_json::from_str(kubeconfig).or_else(|_| serde_saphyr::from_str(kubeconfig)).unwrap();
    document["users"][0]["user"]["token"].as_str().unwrap().into()
}

fn effect(request: &Request<Vec<u8>>) -> Effect {
    let (path, query) = (request.uri().path(), request.uri().query().unwrap_or_default());
    match *request.method() {
        Method::GET => Effect::Reads,
        _ if path.ends_with(REVIEWS) || query.contains("dryRun=All") => Effect::Reads,
        Method::DELETE => Effect::Deletes,
        Method::POST if !path.ends_with("/token") => Effect::Creates,
        _ => Effect::Changes,
    }
}

impl Space {
    pub fn add(host: &'static Host, name: String) -> Self {
        host.add_namespace(&name);
        Self { name, writes: Mutex::default(), answers: Mutex::default(), host, began: Instant::now() }
    }

    /// Lets Harvester's controller do what is due. That takes no request while nothing is.
    pub fn catch_up(&self) {
        self.host.reconcile_sent(&self.name, self.began.elapsed());
    }

    /// Whether a write stays within the namespace, or is about one of its accounts or volumes.
    fn contains(&self, request: &Request<Vec<u8>>) -> bool {
        let (path, name) = (request.uri().path(), &self.name);
        if let Some(volume) = path.strip_prefix(SHARES).filter(|_| request.method() == Method::DELETE) {
            let claims = self.host.get(&format!("/api/v1/namespaces/{name}/persistentvolumeclaims")).unwrap();
            return claims["items"].as_array().unwrap().iter().any(|it| it["spec"]["volumeName"] == volume);
        }
        let binding: Option<Value> = match path.strip_prefix(BINDINGS) {
            None => return path.contains(&format!("/namespaces/{name}/")),
            Some("") => serde_json::from_slice(request.body()).unwrap(),
            Some(_) => self.host.get(path),
        };
        binding.is_none_or(|it| it["subjects"].as_array().unwrap().iter().all(|it| it["namespace"] == *name))
    }

    fn admit(&self, request: &Request<Vec<u8>>) {
        let (method, uri) = (request.method(), request.uri());
        assert!(self.contains(request), "{method} {uri} reaches beyond {}", self.name);
        assert!(uri.query().is_some_and(|it| it.contains("fieldValidation=Strict")), "{method} {uri} is lax");
        self.writes.lock().unwrap().push(format!("{method} {}", uri.path()));
    }

    fn serve(&self, token: &str, request: &Request<Vec<u8>>, mishap: Option<Mishap>) -> Answer {
        self.catch_up();
        let trouble = |trouble| self.host.fail_next_vm(&self.name, trouble);
        match mishap {
            None => {}
            Some(Mishap::ListLags) => unreachable!("Kubernetes lists what it has stored"),
            Some(Mishap::Throttling) => return refusal(429, "TooManyRequests", "Too many requests"),
            Some(Mishap::ServerError) => return refusal(500, "InternalError", "etcdserver: leader changed"),
            Some(Mishap::Quota) => return refusal(403, "Forbidden", "it is forbidden: exceeded quota: team"),
            Some(Mishap::NoCapacity) => trouble(Trouble::Unschedulable),
            Some(Mishap::FailedAction) => trouble(Trouble::CrashLoop),
            // No VM vanishes by itself. The nearest thing is one that Harvester takes and then halts.
            Some(Mishap::AbandonedAction) => trouble(Trouble::OverQuota),
        }
        let mut answers = self.answers.lock().unwrap();
        let Some(answers) = &mut *answers else { return self.pass_on(token, request) };
        if effect(request) != Effect::Reads {
            // No write of the provider's changes its own rights.
            answers.retain(|(_, path, _), _| path.contains(REVIEWS));
            return self.pass_on(token, request);
        }
        let question = (token.to_owned(), request.uri().to_string(), request.body().clone());
        answers.entry(question).or_insert_with(|| self.pass_on(token, request)).clone()
    }

    fn pass_on(&self, token: &str, request: &Request<Vec<u8>>) -> Answer {
        let format =
            request.headers().get(CONTENT_TYPE).map_or("application/json", |it| it.to_str().unwrap());
        let (method, path) = (request.method().as_str(), request.uri().to_string());
        let (status, body) = self.host.send_with_token(token, method, &path, format, request.body());
        self.catch_up();
        (StatusCode::from_u16(status).unwrap(), body)
    }
}

fn refusal(code: u16, reason: &str, message: &str) -> Answer {
    let status = json!({
        "apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": message,
    });
    (StatusCode::from_u16(code).unwrap(), status)
}
