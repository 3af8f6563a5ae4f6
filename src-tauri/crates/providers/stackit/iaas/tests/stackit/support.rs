//! Specs, and short ways to run operations on the cluster "lab" and to look into its project.

use keelyard_clouds::Exchange;
use keelyard_clouds::stackit::{Delays, Options, Simulator};
pub use keelyard_matrix::checks::*;
pub use keelyard_matrix::stackit::spec;
use keelyard_matrix::stackit::{Setup, StackitWorld};
use keelyard_matrix::{Rig, World};
use keelyard_model::{CloudView, ClusterSpec, Error, Operation, Plan, Result, Survey};
use keelyard_operations::{AccountFields, Goal};
use serde_json::{Value, json};

pub fn with(settings: Value, mut spec: ClusterSpec) -> ClusterSpec {
    spec.settings.extend(settings.as_object().unwrap().clone());
    spec
}

pub fn workers_with(settings: Value, mut spec: ClusterSpec) -> ClusterSpec {
    spec.pools[1].settings.extend(settings.as_object().unwrap().clone());
    spec
}

pub fn typed(pool: usize, machine_type: &str, mut spec: ClusterSpec) -> ClusterSpec {
    spec.pools[pool].machine_type = Some(machine_type.into());
    spec
}

pub fn at_public_ip(workers: u32) -> ClusterSpec {
    with(json!({"apiAccess": "public-ip"}), spec(1, workers))
}

pub fn with_add_ons(spec: ClusterSpec) -> ClusterSpec {
    with(json!({"cloudController": true, "csi": true}), spec)
}

/// Things take as long as they might at STACKIT, and a new security group lets nothing out.
pub fn slow() -> Setup {
    Setup {
        cloud: Options { delays: Delays::REALISTIC, groups_start_with_egress: false, ..Options::default() },
    }
}

pub struct Lab {
    pub rig: Rig,
    pub world: StackitWorld,
}

/// Among look-alikes, which must stay as they are.
pub fn in_project(test: impl AsyncFnOnce(Lab)) {
    in_project_with(Setup::default(), test);
}

pub fn in_project_with(setup: Setup, test: impl AsyncFnOnce(Lab)) {
    Rig::run_in(
        |faults| StackitWorld::crowded(faults, setup),
        async |rig, world| test(Lab { rig, world }).await,
    );
}

pub fn id(object: &Value) -> &str {
    object["id"].as_str().unwrap()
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

    pub async fn act(&self, action: &str) {
        let cluster = self.rig.cluster("lab").await;
        succeeded(self.rig.journal.act(cluster.id(), action).await.unwrap().unwrap().finish().await.unwrap());
    }

    pub async fn destroy_plan(&self, delete_volumes: bool) -> Result<Plan> {
        self.rig.journal.plan(&self.rig.cluster("lab").await, &Goal::Destroy { delete_volumes }).await
    }

    pub async fn destroy(&self, delete_volumes: bool) -> Operation {
        let cluster = self.rig.cluster("lab").await;
        self.rig.journal.destroy(cluster.id(), delete_volumes).await.unwrap().finish().await.unwrap()
    }

    /// Nothing of the cluster may be left, and nothing foreign may have changed.
    pub async fn destroy_all(&self) {
        succeeded(self.destroy(true).await);
        assert_eq!(self.kinds(), [""; 0]);
    }

    pub async fn retry(&self, operation: &Operation) -> Operation {
        self.rig.journal.retry(&operation.id).await.unwrap().finish().await.unwrap()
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

    pub fn account(&self) -> AccountFields {
        self.rig.now(|| self.world.account().unwrap())
    }

    pub fn cloud<T>(&self, work: impl FnOnce(&Simulator) -> T) -> T {
        self.rig.now(|| work(&self.world.simulator))
    }

    /// As in the STACKIT Portal.
    pub fn portal(&self, method: &str, path: &str, body: Value) -> Value {
        self.cloud(|cloud| cloud.call(method, path, body))
    }

    pub fn make(&self, collection: &str, body: Value) -> Value {
        self.portal("POST", &format!("~/{collection}"), body)
    }

    pub fn make_volume(&self, name: &str) -> Value {
        self.make("volumes", json!({"name": name, "availabilityZone": "eu01-1", "size": 20}))
    }

    pub fn make_network(&self, prefix: &str) -> Value {
        self.make("networks", json!({"name": "mine", "ipv4": {"prefix": prefix}}))
    }

    /// The kind of each thing that is not among the look-alikes.
    pub fn kinds(&self) -> Vec<&'static str> {
        sorted(self.rig.now(|| self.world.own()).iter().map(|found| found.kind))
    }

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

    pub fn writes(&self) -> Vec<Exchange> {
        let requests = self.cloud(Simulator::requests).into_iter();
        requests.filter(|request| request.method != "GET" && request.path != "/token").collect()
    }

    pub fn nodes(&self) -> Vec<Value> {
        let state = self.world.machines.state();
        self.rig.now(|| state.nodes(state.etcds.len() - 1))
    }

    /// Exactly these have a server and a Ready Node that names it, and the balancer leads to the
    /// control-plane machines among them.
    #[track_caller]
    pub fn consists_of(&self, names: &[&str]) {
        let names = sorted(names.iter().map(|name| format!("lab-{name}")));
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        assert_eq!(sorted(self.all("server").iter().map(|server| text(&server["name"]))), names);
        let of_server =
            |name: &String| json!([name, format!("stackit://{}", id(&self.server(name))), "True"]);
        let of_node = |it: &Value| {
            json!([it["metadata"]["name"], it["spec"]["providerID"], it["status"]["conditions"][0]["status"]])
        };
        assert_eq!(
            Vec::from_iter(self.nodes().iter().map(of_node)),
            Vec::from_iter(names.iter().map(of_server))
        );
        for balancer in self.all("load_balancer") {
            let targets = balancer["targetPools"][0]["targets"].as_array().unwrap().iter();
            let servers = names.iter().filter(|name| name.contains("servers"));
            let addresses = servers.map(|name| text(&self.server(name)["nics"][0]["ipv4"]));
            assert_eq!(sorted(targets.map(|target| text(&target["ip"]))), sorted(addresses));
        }
    }

    pub fn put(&self, path: &str, object: Value) {
        self.world.machines.state().etcd().objects.insert(format!("/api/v1/{path}"), object);
    }
}
