//! What the tests share.

pub use std::time::Duration;

pub use keelyard_clouds::alibaba::{Delays, Options, Seed, Simulator};
use keelyard_matrix::Rig;
pub use keelyard_matrix::World;
use keelyard_model::{ClusterDetails, Resource};
pub use keelyard_model::{ClusterSpec, Error, ErrorCode, Operation, OperationState, Plan, Pool, Result};
pub use keelyard_operations::{AccountFields, Adoption, Goal};
use keelyard_store::ClusterRecord;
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

pub fn edited(mut spec: ClusterSpec, edit: impl FnOnce(&mut ClusterSpec)) -> ClusterSpec {
    edit(&mut spec);
    spec
}

pub fn at_version(version: &str, spec: ClusterSpec) -> ClusterSpec {
    ClusterSpec { version: Some(version.into()), ..spec }
}

pub fn kinds(resources: &[Resource]) -> Vec<&str> {
    resources.iter().map(|resource| resource.kind.as_str()).collect()
}

pub struct Lab {
    pub rig: Rig,
    pub world: AckWorld,
}

/// In paused time, where everything takes as long as it really does.
pub fn in_account(test: impl AsyncFnOnce(Lab)) {
    let world =
        |faults| AckWorld::crowded(faults, Options { delays: Delays::REALISTIC, ..Options::default() });
    Rig::run_in(world, async |rig, world| test(Lab { rig, world }).await);
}

impl Lab {
    pub fn cloud<T>(&self, work: impl FnOnce(&Simulator) -> T) -> T {
        self.rig.now(|| work(&self.world.simulator))
    }

    pub fn account(&self) -> AccountFields {
        self.rig.now(|| self.world.account().unwrap())
    }

    pub fn own(&self, kind: &str) -> Vec<Value> {
        self.rig
            .now(|| self.world.own())
            .into_iter()
            .filter(|found| found.kind == kind)
            .map(|found| found.json)
            .collect()
    }

    pub fn inventory(&self) -> Vec<String> {
        self.rig.now(|| self.world.inventory())
    }

    pub fn cluster_id(&self) -> String {
        self.own("cluster")[0]["cluster_id"].as_str().unwrap().into()
    }

    /// The bodies of the requests with this action.
    pub fn sent(&self, action: &str) -> Vec<Value> {
        let requests = self.cloud(Simulator::requests).into_iter();
        requests.filter(|request| request.action == action).map(|request| request.exchange.body).collect()
    }

    pub async fn faults(&self, spec: &ClusterSpec) -> Vec<Error> {
        let account = self.account();
        self.rig.ask(async |provider| provider.validate(spec, Some(&account)).await).await.unwrap()
    }

    pub async fn plan(&self, spec: &ClusterSpec) -> Result<Plan> {
        self.rig.journal.plan_apply(spec, self.rig.account()).await
    }

    pub async fn attempt(&self, spec: &ClusterSpec) -> Operation {
        self.rig.apply(spec).await.unwrap().unwrap()
    }

    /// Afterwards the same spec must plan nothing.
    pub async fn apply(&self, spec: &ClusterSpec) -> Operation {
        let ended = succeeded(self.attempt(spec).await);
        assert_eq!(self.plan(spec).await.unwrap().steps, []);
        ended
    }

    pub async fn plan_destroy(&self, name: &str, delete_volumes: bool) -> Result<Plan> {
        self.rig.journal.plan(&self.rig.cluster(name).await, &Goal::Destroy { delete_volumes }).await
    }

    pub async fn destroy(&self, name: &str, delete_volumes: bool) -> Operation {
        let run = self.rig.journal.destroy(self.rig.cluster(name).await.id(), delete_volumes).await;
        run.unwrap().finish().await.unwrap()
    }

    /// Stores the cluster as the app does, under a name of the user's choice.
    pub async fn adopt(&self, found: &str, name: &str) -> Adoption {
        let account = self.account();
        let adopted =
            self.rig.ask(async |provider| provider.cloud().unwrap().adopt(&account, found).await).await;
        let mut adoption = adopted.unwrap();
        (adoption.spec.name, adoption.spec.account) = (name.into(), Some("test".into()));
        let (account, spec) = (self.rig.account(), Some(adoption.spec.clone()));
        let record = ClusterRecord { account, spec, ..ClusterRecord::new(ClusterDetails::named(name)) };
        let mut change = self.rig.store.change().await.unwrap();
        change.save_cluster(&record).await.unwrap();
        change.commit().await.unwrap();
        let (_, subject) = self.rig.journal.subject(&record).await.unwrap();
        for (entry, secret) in &adoption.secrets {
            subject.vault.store_secret(entry, secret.clone()).await.unwrap();
        }
        adoption
    }
}

#[track_caller]
pub fn succeeded(operation: Operation) -> Operation {
    assert_eq!(operation.state, OperationState::Succeeded, "{:?}", operation.error);
    operation
}

#[track_caller]
pub fn assert_says(error: &Error, code: ErrorCode, words: &str) {
    assert!(error.code == code && error.to_string().contains(words), "{error:?}");
}
