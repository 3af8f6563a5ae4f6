//! Specs, and short ways to run operations on the cluster "lab" and to look into its namespace.

use keelyard_clouds::harvester::{Host, Resource};
pub use keelyard_matrix::checks::*;
use keelyard_matrix::harvester::HarvesterWorld;
pub use keelyard_matrix::harvester::spec;
use keelyard_matrix::{Rig, World};
use keelyard_model::{CloudView, ClusterSpec, Error, Operation, Plan, Result};
use keelyard_operations::Goal;
use serde_json::Value;

pub const VM: &str = "VirtualMachine";
pub const CLAIM: &str = "PersistentVolumeClaim";
pub const BALANCER: &str = "LoadBalancer";

pub fn with(settings: Value, mut spec: ClusterSpec) -> ClusterSpec {
    spec.settings.extend(settings.as_object().unwrap().clone());
    spec
}

pub fn pool_with(pool: usize, settings: Value, mut spec: ClusterSpec) -> ClusterSpec {
    spec.pools[pool].settings.extend(settings.as_object().unwrap().clone());
    spec
}

pub struct Lab {
    pub rig: Rig,
    pub world: HarvesterWorld,
    pub host: &'static Host,
    pub namespace: String,
}

/// Among look-alikes, which must stay as they are.
pub fn in_namespace(test: impl AsyncFnOnce(Lab)) {
    Rig::run_in(HarvesterWorld::crowded, async |rig, world| {
        test(Lab { rig, host: world.host, namespace: world.namespace().into(), world }).await;
    });
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

impl Lab {
    /// A second apply must plan nothing.
    pub async fn apply(&self, spec: &ClusterSpec) {
        succeeded(self.try_apply(spec).await);
        assert_eq!(self.plan(spec).await.unwrap().steps, []);
    }

    pub async fn try_apply(&self, spec: &ClusterSpec) -> Operation {
        self.rig.apply(&self.world.place(spec)).await.unwrap().expect("something to do")
    }

    pub async fn plan(&self, spec: &ClusterSpec) -> Result<Plan> {
        self.rig.journal.plan_apply(&self.world.place(spec), self.rig.account()).await
    }

    /// Why the review of a spec fails. Nothing may have been written for it.
    pub async fn refusal(&self, spec: &ClusterSpec) -> Error {
        let (writes, outcome) = (self.world.writes(), self.rig.apply(&self.world.place(spec)).await);
        assert_eq!(self.world.writes(), writes);
        outcome.map(|ended| ended.map(|ended| ended.error)).unwrap_err()
    }

    pub async fn act(&self, action: &str) -> Operation {
        let cluster = self.rig.cluster("lab").await;
        self.rig.journal.act(cluster.id(), action).await.unwrap().unwrap().finish().await.unwrap()
    }

    pub async fn retry(&self, operation: &Operation) -> Operation {
        self.rig.journal.retry(&operation.id).await.unwrap().finish().await.unwrap()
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

    pub async fn id(&self) -> String {
        self.rig.cluster("lab").await.id().to_string()
    }

    /// What Harvester and the cloud provider know the cluster by.
    pub async fn guest_name(&self) -> String {
        format!("lab-{}", &self.id().await[..8])
    }

    pub async fn view(&self) -> CloudView {
        self.rig.call("lab", async |provider, it| provider.cloud().unwrap().view(it).await).await.unwrap()
    }

    /// All that is not among the look-alikes.
    pub fn own(&self) -> Vec<Resource> {
        self.rig.now(|| self.world.own())
    }

    pub fn kinds(&self) -> Vec<&'static str> {
        sorted(self.own().iter().map(|found| found.kind))
    }

    pub fn names(&self, kind: &str) -> Vec<String> {
        sorted(self.own().into_iter().filter(|found| found.kind == kind).map(|found| found.name))
    }

    #[track_caller]
    pub fn the(&self, kind: &str) -> Value {
        let all = Vec::from_iter(self.own().into_iter().filter(|found| found.kind == kind));
        let [only] = all.try_into().unwrap_or_else(|all| panic!("not one {kind}: {all:?}"));
        only.json
    }

    pub fn vm_path(&self, name: &str) -> String {
        format!("/apis/kubevirt.io/v1/namespaces/{}/virtualmachines/{name}", self.namespace)
    }

    #[track_caller]
    pub fn vm(&self, name: &str) -> Value {
        self.host.get(&self.vm_path(name)).expect(name)
    }

    pub fn nodes(&self) -> Vec<Value> {
        let state = self.world.machines.state();
        self.rig.now(|| state.nodes(state.etcds.len() - 1))
    }

    /// The values of one of the guest's charts.
    pub fn chart(&self, name: &str) -> Option<Value> {
        let path = format!("/apis/helm.cattle.io/v1/namespaces/kube-system/helmcharts/{name}");
        let chart = self.world.machines.state().etcd().objects.get(&path)?.clone();
        Some(serde_json::from_str(&text(&chart["spec"]["valuesContent"])).unwrap())
    }

    /// Exactly these have a VM, disks, a Secret and a Ready Node that the cloud provider has taken on, and
    /// a balancer leads to the control-plane machines among them.
    #[track_caller]
    pub fn consists_of(&self, names: &[&str]) {
        let (names, own) = (sorted(names.iter().map(|name| format!("lab-{name}"))), self.own());
        for kind in [VM, CLAIM, "Secret"] {
            let of_kind = own.iter().filter(|found| found.kind == kind);
            let mut machines =
                sorted(of_kind.filter_map(|found| found.labels.get("keelyard/machine").cloned()));
            machines.dedup();
            assert_eq!(machines, names, "{kind}");
        }
        let is_fit = |node: &&Value| {
            node["status"]["conditions"][0]["status"] == "True"
                && !node["spec"]["taints"].to_string().contains("uninitialized")
        };
        let nodes = self.nodes();
        assert_eq!(
            Vec::from_iter(nodes.iter().filter(is_fit).map(|node| text(&node["metadata"]["name"]))),
            names
        );
        assert_eq!(nodes.len(), names.len());
        for balancer in own.iter().filter(|found| found.kind == BALANCER) {
            let backends = balancer.json["status"]["backendServers"].as_array().unwrap();
            assert_eq!(backends.len(), names.iter().filter(|name| name.contains("servers")).count());
        }
    }

    /// Into the guest cluster.
    pub fn put(&self, path: &str, object: Value) {
        self.world.machines.state().etcd().objects.insert(path.into(), object);
    }

    /// How Harvester answers a GET with that token.
    pub fn status_for(&self, token: &str, path: &str) -> u16 {
        self.host.send_with_token(token, "GET", path, "application/json", b"").0
    }
}
