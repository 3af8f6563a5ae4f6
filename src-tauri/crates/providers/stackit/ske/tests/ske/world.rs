//! A project with a neighbour's cluster, and the line to it that faults strike.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use http::{Method, Request, Response};
use keelyard_clouds::ske::{Options, Simulator};
use keelyard_matrix::{ENDPOINT, Effect, Faults, LATENESS, Mishap, World, account_from};
use keelyard_model::{Result, Step};
use keelyard_operations::{AccountFields, Provider};
use keelyard_provider_kit::Transport;
use keelyard_ske::Ske;
use serde_json::{Value, json};
use tokio::time::Instant;
pub const NEIGHBOUR: &str = "lab-2";

/// May answer in the simulator's place.
type Hook = Box<dyn FnMut(&Simulator, &Request<Vec<u8>>) -> Option<Response<Vec<u8>>> + Send>;

#[derive(Clone)]
pub struct Project {
    pub simulator: Simulator,
    faults: Faults,
    neighbour: Option<Value>,
    hook: Arc<Mutex<Option<Hook>>>,
    /// By path: until when a new cluster cannot be read by name either.
    hidden: Arc<Mutex<BTreeMap<String, Instant>>>,
}

impl Project {
    pub fn new(faults: Faults, options: Options) -> Self {
        let simulator = Simulator::new(options);
        Self { simulator, faults, neighbour: None, hook: Arc::default(), hidden: Arc::default() }
    }

    pub fn crowded(faults: Faults, options: Options) -> Self {
        let project = Self::new(faults, options);
        project.simulator.seed_running(NEIGHBOUR);
        Self { neighbour: project.simulator.cluster(NEIGHBOUR), ..project }
    }

    pub fn intercept(
        &self,
        hook: impl FnMut(&Simulator, &Request<Vec<u8>>) -> Option<Response<Vec<u8>>> + Send + 'static,
    ) {
        *self.hook.lock().unwrap() = Some(Box::new(hook));
    }

    fn serve(&self, request: Request<Vec<u8>>, effect: Effect, mishap: Option<Mishap>) -> Response<Vec<u8>> {
        let (simulator, path) = (&self.simulator, request.uri().path().to_owned());
        if self.hidden.lock().unwrap().get(&path).is_some_and(|end| Instant::now() < *end)
            && effect == Effect::Reads
        {
            return refusal(404, "cluster not found");
        }
        match mishap {
            None => {}
            Some(Mishap::ListLags) => {
                if effect == Effect::Creates {
                    self.hidden.lock().unwrap().insert(path, Instant::now() + LATENESS);
                }
                return simulator.handle_lagging(request, LATENESS);
            }
            Some(Mishap::Throttling) => return refusal(429, "too many requests"),
            Some(Mishap::ServerError) => return refusal(500, "internal error"),
            Some(Mishap::Quota) => simulator.fail_next_change("SKE_QUOTA_EXCEEDED"),
            Some(Mishap::NoCapacity | Mishap::FailedAction | Mishap::AbandonedAction) => {
                simulator.fail_next_change("SKE_NODE_NO_VALID_HOST_FOUND")
            }
        }
        // By the time of a retry, the user has seen to the cause.
        if let Some(cluster) = path.strip_suffix("/reconcile") {
            simulator.heal(last_part(cluster));
        }
        simulator.handle(request)
    }
}

pub fn refusal(status: u16, message: &str) -> Response<Vec<u8>> {
    let body = json!({"code": "Refused", "message": message, "details": ""});
    Response::builder().status(status).body(body.to_string().into_bytes()).unwrap()
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

#[async_trait]
impl Transport for Project {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        if let Some(reply) =
            self.hook.lock().unwrap().as_mut().and_then(|hook| hook(&self.simulator, &request))
        {
            return Ok(reply);
        }
        let name = last_part(request.uri().path());
        let (effect, starts_action) = match *request.method() {
            _ if name == "token" => return Ok(self.simulator.handle(request)),
            Method::GET => (Effect::Reads, false),
            Method::DELETE => (Effect::Deletes, false),
            // SKE keeps a cluster whose creation fails, which the faults of quota and capacity cover.
            Method::PUT if self.simulator.cluster(name).is_none() => (Effect::Creates, false),
            Method::PUT => (Effect::Changes, true),
            _ => (Effect::Changes, false),
        };
        let project = self.clone();
        self.faults
            .request(effect, starts_action, move |mishap| Ok(project.serve(request, effect, mishap)))
            .await
    }
}

impl World for Project {
    fn provider(&self) -> Arc<dyn Provider> {
        Arc::new(Ske::with_transport(Arc::new(self.clone())))
    }

    fn account(&self) -> Option<AccountFields> {
        Some(account_from(&self.simulator.account_json(ENDPOINT)))
    }

    /// Panics if the neighbour has changed.
    fn inventory(&self) -> Vec<String> {
        assert_eq!(self.simulator.cluster(NEIGHBOUR), self.neighbour, "the neighbour was touched");
        let own = self.simulator.resources().into_iter().filter(|found| found.name != NEIGHBOUR);
        own.map(|found| {
            let cluster = self.simulator.cluster(&found.name).unwrap();
            let parts = [&cluster["status"]["aggregated"], &cluster["kubernetes"], &cluster["nodepools"]];
            format!("{} {} {}", found.name, json!(parts), cluster["extensions"]["acl"])
        })
        .collect()
    }

    fn kind_of(step: &Step) -> String {
        step.id.clone()
    }
}
