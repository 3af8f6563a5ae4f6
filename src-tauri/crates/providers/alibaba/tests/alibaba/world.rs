//! The real provider, with the simulator for its API, in an account full of look-alikes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use http::{Request, Response};
use keelyard_alibaba::Alibaba;
use keelyard_clouds::alibaba::{Credentials, Options, REGION, Resource, Seed, Simulator};
use keelyard_matrix::{Effect, Faults, LATENESS, Mishap, World};
use keelyard_model::{Result, Secret, Step};
use keelyard_operations::{AccountFields, Provider};
use keelyard_provider_kit::Transport;
use serde_json::{Value, json};

/// No socket is opened. Were one, it would stay on this computer.
pub const ENDPOINT: &str = "http://127.0.0.1:9";
/// Another Keelyard's cluster id.
pub const TWIN: &str = "0123456789abcdef0123456789abcdef";

pub struct AckWorld {
    pub simulator: Simulator,
    faults: Faults,
    has_long_types: Arc<AtomicBool>,
    /// What was there before the cluster, and must stay as it was.
    foreign: Mutex<Vec<Resource>>,
}

impl AckWorld {
    pub fn new(faults: Faults, options: Options) -> Self {
        Self {
            simulator: Simulator::new(options),
            faults,
            has_long_types: Arc::default(),
            foreign: Mutex::default(),
        }
    }

    /// From now on a cluster's resources are listed under ROS's names for their types.
    pub fn use_long_types(&self) {
        self.has_long_types.store(true, Ordering::Relaxed);
    }

    /// The neighbours fill the first page of the list of clusters.
    pub fn crowded(faults: Faults, options: Options) -> Self {
        let world = Self::new(faults, Options { max_page_size: 2, ..options });
        let (simulator, tags) = (&world.simulator, vec![("keelyard/cluster".into(), TWIN.into())]);
        simulator.seed_cluster_with("lab-2", Seed { tags, ..Seed::default() });
        simulator.seed_cluster("my-lab");
        let twin = [("RegionId", REGION), ("Tag.1.Key", "keelyard/cluster"), ("Tag.1.Value", TWIN)];
        let make = |action, own: &[(&str, &str)]| simulator.rpc(action, &[&twin, own].concat());
        let name = "keelyard-lab-01234567";
        let vpc = make("CreateVpc", &[("VpcName", name), ("CidrBlock", "192.168.0.0/16")]);
        let place = [("VpcId", vpc["VpcId"].as_str().unwrap()), ("ZoneId", "eu-central-1a")];
        make("CreateVSwitch", &[place, [("VSwitchName", name), ("CidrBlock", "192.168.0.0/19")]].concat());
        make("CreateVpc", &[("VpcName", "lab"), ("CidrBlock", "192.168.0.0/16")]);
        world.fence_off();
        world
    }

    /// All that exists now is somebody else's from here on.
    pub fn fence_off(&self) {
        *self.foreign.lock().unwrap() = self.simulator.resources();
    }

    /// What has come since `fence_off`. Panics if anything from before has changed or gone.
    pub fn own(&self) -> Vec<Resource> {
        let mut resources = self.simulator.resources();
        for before in self.foreign.lock().unwrap().iter() {
            let place = resources.iter().position(|now| (now.kind, &now.id) == (before.kind, &before.id));
            let now = place.map(|place| resources.remove(place).json);
            assert_eq!(now.as_ref(), Some(&before.json), "a foreign {} was touched", before.kind);
        }
        resources
    }
}

pub fn account_with(key: &Credentials, more: &[(&str, &str)]) -> AccountFields {
    let fields = [
        ("accessKeyId", &*key.id),
        ("accessKeySecret", &key.secret),
        ("region", REGION),
        ("endpoint", ENDPOINT),
    ];
    let token = key.token.as_deref().map(|token| ("securityToken", token));
    fields.iter().chain(&token).chain(more).map(|(key, value)| ((*key).into(), Secret::new(*value))).collect()
}

impl World for AckWorld {
    fn provider(&self) -> Arc<dyn Provider> {
        Arc::new(Alibaba::with_transport(Arc::new(Line(
            self.simulator.clone(),
            self.faults.clone(),
            self.has_long_types.clone(),
        ))))
    }

    fn account(&self) -> Option<AccountFields> {
        Some(account_with(&self.simulator.credentials(), &[]))
    }

    fn inventory(&self) -> Vec<String> {
        let describe = |Resource { kind, json, .. }: Resource| {
            let detail = match kind {
                "cluster" => {
                    json!([json["name"], json["state"], json["current_version"], json["deletion_protection"]])
                }
                "node_pool" => json!([json["nodepool_info"]["name"], json["scaling_group"]["desired_size"]]),
                _ => json!([]),
            };
            format!("{kind} {detail}")
        };
        self.own().into_iter().map(describe).collect()
    }

    fn kind_of(step: &Step) -> String {
        step.id.clone()
    }
}

/// Carries the provider's requests to the simulator, past the faults.
struct Line(Simulator, Faults, Arc<AtomicBool>);

#[async_trait]
impl Transport for Line {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        let action = request.headers()["x-acs-action"].to_str().unwrap().to_owned();
        let effect = match action.get(..6).unwrap() {
            "Create" | "Import" => Effect::Creates,
            "Delete" => Effect::Deletes,
            "Modify" | "Upgrad" => Effect::Changes,
            _ => Effect::Reads,
        };
        let (starts_task, simulator) =
            (effect != Effect::Reads && action.contains("Cluster"), self.0.clone());
        let is_lengthened = action == "DescribeClusterResources" && self.2.load(Ordering::Relaxed);
        let reply = self
            .1
            .request(effect, starts_task, move |mishap| Ok(serve(&simulator, &action, request, mishap)))
            .await?;
        Ok(if is_lengthened && reply.status().is_success() { reply.map(with_long_types) } else { reply })
    }
}

/// Also leaves out what goes by default, so that only the type tells.
fn with_long_types(body: Vec<u8>) -> Vec<u8> {
    let mut listed: Vec<Value> = serde_json::from_slice(&body).unwrap();
    for found in &mut listed {
        found["resource_type"] = json!(match found["resource_type"].as_str().unwrap() {
            "SLB" => "ALIYUN::SLB::LoadBalancer",
            "SLS_Data" => "ALIYUN::SLS::Project",
            "PrivateZone" => "ALIYUN::PVTZ::Zone",
            _ => continue,
        });
        found["delete_behavior"] = json!({"changeable": true});
    }
    serde_json::to_vec(&listed).unwrap()
}

fn serve(
    simulator: &Simulator,
    action: &str,
    request: Request<Vec<u8>>,
    mishap: Option<Mishap>,
) -> Response<Vec<u8>> {
    match mishap {
        None => return simulator.handle(request),
        Some(Mishap::ListLags) => return simulator.handle_lagging(request, LATENESS),
        Some(Mishap::Throttling) => simulator.fail_request(action, 1, "Throttling.User"),
        Some(Mishap::ServerError) => simulator.fail_request(action, 1, "InternalError"),
        Some(Mishap::Quota) => simulator.fail_request(action, 1, "QuotaExceeded.Vpc"),
        Some(Mishap::NoCapacity) => simulator.fail_request(action, 1, "OperationDenied.NoStock"),
        // ACK never takes back what a failed task made, but it has two words for failure.
        Some(Mishap::FailedAction) => simulator.fail_task(action, 1, "failed"),
        Some(Mishap::AbandonedAction) => simulator.fail_task(action, 1, "fail"),
    }
    let reply = simulator.handle(request);
    simulator.clear_faults();
    reply
}
