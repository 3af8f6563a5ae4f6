//! What the tests share.

pub use std::time::Duration;

pub use keelyard_clouds::alibaba::{Delays, Options, Seed, Simulator};
pub use keelyard_matrix::checks::succeeded;
use keelyard_matrix::own_lab;
pub use keelyard_matrix::specs::{at_version, edited};
use keelyard_model::Resource;
pub use keelyard_model::{ClusterSpec, Error, ErrorCode, OperationState, Pool, Result};
pub use keelyard_operations::{AccountFields, Goal};
pub use serde_json::{Value, json};

pub use crate::world::{AckWorld, account_with};

pub const OLD: &str = "1.33.3-aliyun.1";
pub const NEW: &str = "1.34.1-aliyun.1";

pub fn pool(name: &str, count: u32) -> Pool {
    let settings = [("cores".into(), json!(4)), ("memoryGb".into(), json!(8))].into_iter().collect();
    Pool { name: name.into(), count: Some(count), settings, ..Pool::default() }
}

/// The cluster "lab", with the pool "workers".
pub fn spec(workers: u32) -> ClusterSpec {
    with_pools(vec![pool("workers", workers)])
}

pub fn with_pools(pools: Vec<Pool>) -> ClusterSpec {
    let (account, location) = (Some("test".into()), Some("eu-central-1a".into()));
    ClusterSpec { account, location, pools, ..ClusterSpec::new("lab", "alibaba") }
}

pub fn kinds(resources: &[Resource]) -> Vec<&str> {
    resources.iter().map(|resource| resource.kind.as_str()).collect()
}

own_lab!(Lab, AckWorld);

/// In paused time, where everything takes as long as it really does.
pub fn in_account(test: impl AsyncFnOnce(Lab)) {
    let world =
        |faults| AckWorld::crowded(faults, Options { delays: Delays::REALISTIC, ..Options::default() });
    Lab::run(world, test);
}

impl Lab {
    pub fn cloud<T>(&self, work: impl FnOnce(&Simulator) -> T) -> T {
        self.rig.now(|| work(&self.world.simulator))
    }

    pub fn cluster_id(&self) -> String {
        self.all("cluster")[0]["cluster_id"].as_str().unwrap().into()
    }

    /// The bodies of the requests with this action.
    pub fn sent(&self, action: &str) -> Vec<Value> {
        let requests = self.cloud(Simulator::requests).into_iter();
        requests.filter(|request| request.action == action).map(|request| request.exchange.body).collect()
    }
}

#[track_caller]
pub fn assert_says(error: &Error, code: ErrorCode, words: &str) {
    assert!(error.code == code && error.to_string().contains(words), "{error:?}");
}
