//! The real provider, with the simulator for its API, in an account full of look-alikes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use http::{Request, Response};
use keelyard_alibaba::Alibaba;
use keelyard_clouds::alibaba::{Credentials, Options, REGION, Resource, Seed, Simulator, State};
use keelyard_matrix::{CloudWorld, ENDPOINT, Effect, Faults, Fence, Line, Mishap, TWIN, World};
use keelyard_model::{Result, Secret, Step};
use keelyard_operations::{AccountFields, Provider};
use keelyard_provider_kit::Transport;
use serde_json::{Value, json};
pub struct AckWorld {
    pub simulator: Simulator,
    faults: Faults,
    has_long_types: Arc<AtomicBool>,
    fence: Fence,
}

impl AckWorld {
    pub fn new(faults: Faults, options: Options) -> Self {
        Self {
            simulator: Simulator::new(options),
            faults,
            has_long_types: Arc::default(),
            fence: Fence::default(),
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
        let line = Line { simulator: self.simulator.clone(), faults: self.faults.clone(), classify, arrange };
        Arc::new(Alibaba::with_transport(Arc::new(Wire {
            line,
            has_long_types: self.has_long_types.clone(),
        })))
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

impl CloudWorld for AckWorld {
    type Id = String;

    fn resources(&self) -> Vec<Resource> {
        self.simulator.resources()
    }

    fn fence(&self) -> &Fence {
        &self.fence
    }
}

struct Wire {
    line: Line<State>,
    has_long_types: Arc<AtomicBool>,
}

#[async_trait]
impl Transport for Wire {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        let is_lengthened =
            action(&request) == "DescribeClusterResources" && self.has_long_types.load(Ordering::Relaxed);
        let reply = self.line.send(request).await?;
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

fn action(request: &Request<Vec<u8>>) -> &str {
    request.headers()["x-acs-action"].to_str().unwrap()
}

fn classify(request: &Request<Vec<u8>>) -> Option<(Effect, bool)> {
    let action = action(request);
    let effect = match action.get(..6).unwrap() {
        "Create" | "Import" => Effect::Creates,
        "Delete" => Effect::Deletes,
        "Modify" | "Upgrad" => Effect::Changes,
        _ => Effect::Reads,
    };
    Some((effect, effect != Effect::Reads && action.contains("Cluster")))
}

fn arrange(simulator: &Simulator, request: &Request<Vec<u8>>, mishap: Mishap) {
    let action = action(request);
    match mishap {
        Mishap::ListLags => {}
        Mishap::Throttling => simulator.fail_request(action, 1, "Throttling.User"),
        Mishap::ServerError => simulator.fail_request(action, 1, "InternalError"),
        Mishap::Quota => simulator.fail_request(action, 1, "QuotaExceeded.Vpc"),
        Mishap::NoCapacity => simulator.fail_request(action, 1, "OperationDenied.NoStock"),
        // ACK never takes back what a failed task made, but it has two words for failure.
        Mishap::FailedAction => simulator.fail_task(action, 1, "failed"),
        Mishap::AbandonedAction => simulator.fail_task(action, 1, "fail"),
    }
}
