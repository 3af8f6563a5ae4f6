//! Specs, and short ways to run operations on the cluster "lab" and to look into its project.

use keelyard_clouds::Exchange;
use keelyard_clouds::hetzner::{Delays, Options, Simulator};
pub use keelyard_matrix::checks::*;
pub use keelyard_matrix::hetzner::spec;
use keelyard_matrix::hetzner::{HetznerWorld, Setup};
use keelyard_matrix::{Rig, World};
use keelyard_model::{CloudView, ClusterSpec, Error, Operation, Plan, Result, Survey};
use keelyard_operations::{AccountFields, Goal};
use serde_json::{Value, json};

pub fn with(key: &str, value: Value, mut spec: ClusterSpec) -> ClusterSpec {
    spec.settings.insert(key.into(), value);
    spec
}

pub fn workers_with(key: &str, value: Value, mut spec: ClusterSpec) -> ClusterSpec {
    spec.pools[1].settings.insert(key.into(), value);
    spec
}

pub fn typed(pool: usize, machine_type: &str, mut spec: ClusterSpec) -> ClusterSpec {
    spec.pools[pool].machine_type = Some(machine_type.into());
    spec
}

pub fn at_primary_ip(workers: u32) -> ClusterSpec {
    with("apiAccess", json!("primary-ip"), spec(1, workers))
}

pub fn with_add_ons(spec: ClusterSpec) -> ClusterSpec {
    with("cloudController", json!(true), with("csi", json!(true), spec))
}

/// Actions take as long as they might at Hetzner.
pub fn slow() -> Setup {
    Setup { cloud: Options { delays: Delays::REALISTIC, ..Options::default() }, ..Setup::default() }
}

pub struct Lab {
    pub rig: Rig,
    pub world: HetznerWorld,
}

pub fn in_project(test: impl AsyncFnOnce(Lab)) {
    in_project_with(Setup::default(), test);
}

pub fn in_project_with(setup: Setup, test: impl AsyncFnOnce(Lab)) {
    Rig::run_in(|faults| HetznerWorld::new(faults, setup), async |rig, world| test(Lab { rig, world }).await);
}

pub fn in_crowded_project(test: impl AsyncFnOnce(Lab)) {
    let world = |faults| HetznerWorld::crowded(faults, Setup::default());
    Rig::run_in(world, async |rig, world| test(Lab { rig, world }).await);
}

pub fn removed(plan: &Plan) -> Vec<&str> {
    sorted(plan.removes.iter().map(|resource| resource.name.as_str()))
}

impl Lab {
    /// A second apply must plan nothing.
    pub async fn apply(&self, spec: &ClusterSpec) {
        succeeded(self.try_apply(spec).await);
        assert_eq!(self.plan(spec).await.unwrap().steps, []);
    }

    pub async fn try_apply(&self, spec: &ClusterSpec) -> Operation {
        self.rig.apply(spec).await.unwrap().expect("something to do")
    }

    pub async fn plan(&self, spec: &ClusterSpec) -> Result<Plan> {
        self.rig.journal.plan_apply(spec, self.rig.account()).await
    }

    /// Why the review of a spec fails. Nothing may have been written for it.
    pub async fn refusal(&self, spec: &ClusterSpec) -> Error {
        let writes = self.writes().len();
        let refusal = self.rig.apply(spec).await.map(|ended| ended.map(|ended| ended.error)).unwrap_err();
        assert_eq!(self.writes().len(), writes);
        refusal
    }

    pub async fn faults(&self, spec: &ClusterSpec) -> Vec<Error> {
        self.rig.ask(async |provider| provider.validate(spec, Some(&self.account())).await).await.unwrap()
    }

    pub async fn act(&self, action: &str) -> Result<Operation> {
        let cluster = self.rig.cluster("lab").await;
        self.rig.journal.act(cluster.id(), action).await?.unwrap().finish().await
    }

    pub async fn destroy_plan(&self, delete_volumes: bool) -> Plan {
        self.rig
            .journal
            .plan(&self.rig.cluster("lab").await, &Goal::Destroy { delete_volumes })
            .await
            .unwrap()
    }

    pub async fn destroy(&self, delete_volumes: bool) -> Operation {
        let cluster = self.rig.cluster("lab").await;
        self.rig.journal.destroy(cluster.id(), delete_volumes).await.unwrap().finish().await.unwrap()
    }

    /// Nothing of the cluster may be left, and nothing foreign may have changed.
    pub async fn destroy_all(&self) {
        succeeded(self.destroy(true).await);
        assert_eq!(self.own(), [""; 0]);
    }

    pub async fn retry(&self, operation: &Operation) -> Operation {
        self.rig.journal.retry(&operation.id).await.unwrap().finish().await.unwrap()
    }

    pub async fn stored_spec(&self) -> ClusterSpec {
        self.rig.cluster("lab").await.spec.unwrap()
    }

    pub async fn id(&self) -> String {
        self.rig.cluster("lab").await.id().to_string()
    }

    pub async fn view(&self) -> CloudView {
        self.rig.call("lab", async |provider, it| provider.cloud().unwrap().view(it).await).await.unwrap()
    }

    pub async fn survey(&self) -> Survey {
        self.rig.ask(async |provider| provider.cloud().unwrap().survey(&self.account()).await).await.unwrap()
    }

    pub async fn view_found(&self, found: &str) -> Result<CloudView> {
        self.rig
            .ask(async |provider| provider.cloud().unwrap().view_found(&self.account(), found).await)
            .await
    }

    pub fn account(&self) -> AccountFields {
        self.rig.now(|| self.world.account().unwrap())
    }

    pub fn cloud<T>(&self, work: impl FnOnce(&Simulator) -> T) -> T {
        self.rig.now(|| work(&self.world.simulator))
    }

    pub fn fence_off(&self) {
        self.rig.now(|| self.world.fence_off());
    }

    /// The kind and name of all that is not foreign.
    pub fn own(&self) -> Vec<String> {
        sorted(self.rig.now(|| self.world.own()).iter().map(|found| format!("{} {}", found.kind, found.name)))
    }

    /// Those of a kind, such as "server", that are not foreign.
    pub fn all(&self, kind: &str) -> Vec<Value> {
        let own = self.rig.now(|| self.world.own()).into_iter();
        own.filter(|found| found.kind == kind).map(|found| found.json).collect()
    }

    #[track_caller]
    pub fn the(&self, kind: &str) -> Value {
        let [only] = self.all(kind).try_into().unwrap_or_else(|all| panic!("not one {kind}: {all:?}"));
        only
    }

    #[track_caller]
    pub fn server(&self, name: &str) -> Value {
        self.all("server").into_iter().find(|server| server["name"] == name).expect(name)
    }

    pub fn servers(&self) -> Vec<String> {
        sorted(self.all("server").iter().map(|server| server["name"].as_str().unwrap().to_owned()))
    }

    /// An action, as in Hetzner's console.
    pub fn console(&self, kind: &str, target: &Value, action: &str, body: Value) {
        self.cloud(|cloud| cloud.call("POST", &format!("/{kind}s/{}/actions/{action}", target["id"]), body));
    }

    pub fn delete_in_console(&self, kind: &str, target: &Value) {
        self.cloud(|cloud| cloud.call("DELETE", &format!("/{kind}s/{}", target["id"]), Value::Null));
    }

    pub fn add_server(&self, name: &str, labels: Value) -> u64 {
        let server = json!({
            "name": name, "server_type": "cx23", "image": "ubuntu-24.04", "location": "fsn1",
            "labels": labels, "public_net": {"enable_ipv6": false},
        });
        self.cloud(|cloud| cloud.make("server", server))
    }

    pub fn requests(&self) -> Vec<Exchange> {
        self.cloud(Simulator::requests)
    }

    pub fn writes(&self) -> Vec<Exchange> {
        self.requests().into_iter().filter(|request| request.method != "GET").collect()
    }

    pub fn ready_nodes(&self) -> Vec<String> {
        let state = self.world.machines.state();
        let nodes = self.rig.now(|| state.nodes(state.etcds.len() - 1));
        let ready = nodes.iter().filter(|node| node["status"]["conditions"][0]["status"] == "True");
        ready.map(|node| node["metadata"]["name"].as_str().unwrap().into()).collect()
    }

    /// The servers are exactly these, and so are the cluster's Nodes, all Ready.
    #[track_caller]
    pub fn consists_of(&self, names: &[&str]) {
        let names = sorted(names.iter().map(|name| format!("lab-{name}")));
        assert_eq!((self.servers(), self.ready_nodes()), (names.clone(), names.clone()));
        let objects = self.world.machines.state().etcd().objects.clone();
        assert_eq!(objects.keys().filter(|path| path.starts_with("/api/v1/nodes/")).count(), names.len());
    }

    pub fn put(&self, path: &str, object: Value) {
        self.world.machines.state().etcd().objects.insert(format!("/api/v1/{path}"), object);
    }
}
