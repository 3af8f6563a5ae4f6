//! Specs, and short ways to run operations on the cluster "lab" and to act in the portal.

use std::time::Duration;

use keelyard_clouds::Exchange;
use keelyard_clouds::ske::{Delays, Options, Simulator};
use keelyard_matrix::{Rig, World};
use keelyard_model::{
    CloudView, ClusterDetails, ClusterSpec, Error, Operation, OperationState, Plan, Pool, Result, Survey,
};
use keelyard_operations::{AccountFields, Adoption, Goal};
use keelyard_store::ClusterRecord;
use serde_json::Value;

use crate::world::Project;

pub type Edit = fn(&mut ClusterSpec);

pub fn pool(name: &str, count: u32) -> Pool {
    Pool { name: name.into(), count: Some(count), machine_type: Some("g2i.2".into()), ..Pool::default() }
}

pub fn spec(workers: u32) -> ClusterSpec {
    ClusterSpec {
        account: Some("test".into()),
        location: Some("eu01-1".into()),
        version: Some("1.33".into()),
        pools: vec![pool("workers", workers)],
        ..ClusterSpec::new("lab", "stackit-ske")
    }
}

pub fn edited(mut spec: ClusterSpec, edit: impl FnOnce(&mut ClusterSpec)) -> ClusterSpec {
    edit(&mut spec);
    spec
}

pub fn at_version(version: &str) -> ClusterSpec {
    ClusterSpec { version: Some(version.into()), ..spec(2) }
}

#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

#[track_caller]
pub fn succeeded(operation: Operation) -> Operation {
    assert_eq!(operation.state, OperationState::Succeeded, "{:?}", operation.error);
    operation
}

pub struct Lab {
    pub rig: Rig,
    pub project: Project,
}

/// In a new project, in which things take as long as they might at STACKIT.
pub fn in_lab(test: impl AsyncFnOnce(Lab)) {
    let options = Options { delays: Delays::REALISTIC, ..Options::default() };
    Rig::run_in(|faults| Project::new(faults, options), async |rig, project| test(Lab { rig, project }).await)
}

impl Lab {
    pub fn sim<T>(&self, work: impl FnOnce(&Simulator) -> T) -> T {
        self.rig.now(|| work(&self.project.simulator))
    }

    pub fn account(&self) -> AccountFields {
        self.project.account().unwrap()
    }

    pub fn document(&self, name: &str) -> Value {
        self.sim(|sim| sim.cluster(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        self.sim(Simulator::resources).into_iter().map(|found| found.name).collect()
    }

    /// The provider's requests that could change a cluster.
    pub fn writes(&self) -> Vec<Exchange> {
        let is_write = |it: &Exchange| {
            it.method != "GET" && it.path.contains("/clusters/") && !it.path.ends_with("/kubeconfig")
        };
        self.sim(Simulator::requests).into_iter().filter(is_write).collect()
    }

    /// Also waits until it is carried out.
    pub async fn in_portal(&self, method: &str, path: &str, body: Value) {
        let (status, reply) = self.sim(|sim| sim.call(method, &format!("clusters/{path}"), body));
        assert_eq!(status, 202, "{reply}");
        self.rig.let_pass(Duration::from_secs(3600)).await;
    }

    pub fn body(&self, name: &str) -> Value {
        let mut body = self.document(name);
        body.as_object_mut().unwrap().retain(|key, _| key != "name" && key != "status");
        body
    }

    pub async fn edit_in_portal(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        let mut body = self.body(name);
        edit(&mut body);
        self.in_portal("PUT", name, body).await;
    }

    pub async fn apply(&self, spec: &ClusterSpec) -> Operation {
        succeeded(self.rig.apply(spec).await.unwrap().unwrap())
    }

    pub async fn faults(&self, spec: &ClusterSpec) -> Vec<Error> {
        self.rig.ask(async |ske| ske.validate(spec, Some(&self.account())).await).await.unwrap()
    }

    /// Validates first, as the app does.
    pub async fn plan(&self, spec: &ClusterSpec) -> Result<Plan> {
        match self.faults(spec).await.into_iter().next() {
            Some(fault) => Err(fault),
            None => self.rig.journal.plan_apply(spec, self.rig.account()).await,
        }
    }

    pub async fn act(&self, action: &str) {
        let run = self.rig.journal.act(self.rig.cluster("lab").await.id(), action).await.unwrap().unwrap();
        succeeded(run.finish().await.unwrap());
    }

    pub async fn destroy_plan(&self, name: &str) -> Result<Plan> {
        self.rig.journal.plan(&self.rig.cluster(name).await, &Goal::Destroy { delete_volumes: false }).await
    }

    pub async fn destroy(&self, name: &str) -> Result<Operation> {
        self.rig.journal.destroy(self.rig.cluster(name).await.id(), false).await?.finish().await
    }

    pub async fn view(&self, name: &str) -> Result<CloudView> {
        self.rig.call(name, async |ske, subject| ske.cloud().unwrap().view(subject).await).await
    }

    pub async fn survey(&self) -> Survey {
        self.rig.ask(async |ske| ske.cloud().unwrap().survey(&self.account()).await).await.unwrap()
    }

    pub async fn adoption(&self, found: &str) -> Result<Adoption> {
        self.rig.ask(async |ske| ske.cloud().unwrap().adopt(&self.account(), found).await).await
    }

    /// Records it as the app does. The spec has been through its YAML.
    pub async fn adopt(&self, found: &str, name: &str) -> ClusterSpec {
        let Adoption { spec, secrets, .. } = self.adoption(found).await.unwrap();
        let spec = ClusterSpec { name: name.into(), account: Some("test".into()), ..spec };
        let spec = ClusterSpec::parse(spec.to_yaml().unwrap().as_bytes()).unwrap();
        let record = ClusterRecord {
            spec: Some(spec.clone()),
            account: self.rig.account(),
            ..ClusterRecord::new(ClusterDetails::named(name))
        };
        let mut change = self.rig.store.change().await.unwrap();
        change.save_cluster(&record).await.unwrap();
        change.commit().await.unwrap();
        let (_, subject) = self.rig.journal.subject(&record).await.unwrap();
        for (entry, value) in secrets {
            subject.vault.store_secret(&entry, value).await.unwrap();
        }
        spec
    }
}
