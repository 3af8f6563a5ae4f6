//! Specs, and short ways to act in the portal.

use std::time::Duration;

use keelyard_clouds::Exchange;
use keelyard_clouds::ske::{Delays, Options, Simulator};
pub use keelyard_matrix::checks::{says, succeeded};
use keelyard_matrix::own_lab;
pub use keelyard_matrix::specs::{at_version, edited};
use keelyard_model::{ClusterSpec, Plan, Pool, Result};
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

own_lab!(Lab, Project);

/// In a new project, in which things take as long as they might at STACKIT.
pub fn in_lab(test: impl AsyncFnOnce(Lab)) {
    let options = Options { delays: Delays::REALISTIC, ..Options::default() };
    Lab::run(|faults| Project::new(faults, options), test);
}

impl Lab {
    pub fn sim<T>(&self, work: impl FnOnce(&Simulator) -> T) -> T {
        self.rig.now(|| work(&self.world.simulator))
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

    /// Validates first, as the app does.
    pub async fn review(&self, spec: &ClusterSpec) -> Result<Plan> {
        match self.faults(spec).await.into_iter().next() {
            Some(fault) => Err(fault),
            None => self.plan(spec).await,
        }
    }
}
