//! Specs and short ways to run operations on the cluster "lab".

use keelyard_matrix::{Faults, Rig, World as _};
use keelyard_model::{ClusterSpec, Error, Operation, OperationState, Plan, Pool, Result, Role};
use serde_json::{Value, json};

use crate::world::{MIRROR, STABLE_ADDRESS, World};

/// The hosts are separated by spaces.
pub fn spec(servers: &str, workers: &str) -> ClusterSpec {
    let pool = |name: &str, role, hosts: &str| Pool {
        name: name.into(),
        role,
        hosts: hosts.split_whitespace().map(Into::into).collect(),
        ..Pool::default()
    };
    let mut spec = ClusterSpec::new("lab", "world");
    spec.pools = vec![pool("servers", Role::ControlPlane, servers), pool("workers", Role::Worker, workers)];
    spec.settings.extend([("mirror".into(), json!(MIRROR)), ("apiAddress".into(), json!(STABLE_ADDRESS))]);
    spec
}

pub fn cloud_spec(servers: u32, workers: u32) -> ClusterSpec {
    let mut spec = spec("", "");
    (spec.pools[0].count, spec.pools[1].count) = (Some(servers), Some(workers));
    spec.settings.remove("apiAddress");
    spec
}

pub fn at(version: &str, spec: ClusterSpec) -> ClusterSpec {
    ClusterSpec { version: Some(version.into()), ..spec }
}

pub fn marked(labels: &[(&str, &str)], taints: &[&str], mut spec: ClusterSpec) -> ClusterSpec {
    spec.pools[1].labels = labels.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect();
    spec.pools[1].taints = taints.iter().map(ToString::to_string).collect();
    spec
}

pub struct Lab {
    pub rig: Rig,
    pub world: World,
}

pub fn on_own_machines(test: impl AsyncFnOnce(Lab)) {
    in_world(World::own, test);
}

pub fn in_world(world: fn(Faults) -> World, test: impl AsyncFnOnce(Lab)) {
    let world = world(Faults::default());
    Rig::run(world.provider(), Faults::default(), async |rig| test(Lab { rig, world }).await);
}

#[track_caller]
pub fn succeeded(operation: Operation) {
    assert_eq!(operation.state, OperationState::Succeeded, "{:?}", operation.error);
}

#[track_caller]
pub fn mentions(error: &Error, words: &str) {
    assert!(error.to_string().contains(words), "no \"{words}\" in: {error}");
}

impl Lab {
    pub async fn apply(&self, spec: &ClusterSpec) {
        succeeded(self.try_apply(spec).await);
        assert_eq!(self.plan(spec).await.unwrap().steps, []);
    }

    pub async fn try_apply(&self, spec: &ClusterSpec) -> Operation {
        self.rig.apply(spec).await.unwrap().unwrap()
    }

    pub async fn plan(&self, spec: &ClusterSpec) -> Result<Plan> {
        self.rig.journal.plan_apply(spec, None).await
    }

    pub async fn act(&self, action: &str) -> Operation {
        let cluster = self.rig.cluster("lab").await;
        self.rig.journal.act(cluster.id(), action).await.unwrap().unwrap().finish().await.unwrap()
    }

    pub async fn destroy(&self, delete_volumes: bool) -> Operation {
        let cluster = self.rig.cluster("lab").await;
        self.rig.journal.destroy(cluster.id(), delete_volumes).await.unwrap().finish().await.unwrap()
    }

    pub async fn retry(&self, operation: &Operation) -> Operation {
        self.rig.journal.retry(&operation.id).await.unwrap().finish().await.unwrap()
    }

    pub async fn problems(&self) -> Vec<String> {
        let machines = self.rig.observe("lab").await.machines;
        machines
            .into_iter()
            .filter_map(|machine| Some(format!("{}: {}", machine.name, machine.problem?)))
            .collect()
    }

    pub fn members(&self) -> String {
        Vec::from_iter(self.world.state().etcd().members.clone()).join(" ")
    }

    pub fn nodes(&self) -> String {
        let objects = self.world.state().etcd().objects.clone();
        Vec::from_iter(objects.keys().filter_map(|path| path.strip_prefix("/api/v1/nodes/"))).join(" ")
    }

    pub fn get(&self, path: &str) -> Value {
        self.world.state().etcd().objects.get(&format!("/api/v1/{path}")).cloned().unwrap_or_default()
    }

    pub fn put(&self, path: &str, object: Value) {
        self.world.state().etcd().objects.insert(format!("/api/v1/{path}"), object);
    }

    pub fn add_pod(&self, name: &str, node: &str, edit: impl FnOnce(&mut Value)) {
        let mut pod = json!({"metadata": {"namespace": "shop", "name": name}, "spec": {"nodeName": node}});
        edit(&mut pod);
        self.put(&format!("namespaces/shop/pods/{name}"), pod);
    }

    pub fn add_local_volume(&self, claim: &str, node: &str) {
        let terms = json!([{"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]}]);
        let spec = json!({
            "local": {"path": "/var/lib/rancher/k3s/storage/data"},
            "claimRef": {"namespace": "shop", "name": claim},
            "nodeAffinity": {"required": {"nodeSelectorTerms": terms}},
        });
        self.put(&format!("persistentvolumes/{claim}"), json!({"metadata": {"name": claim}, "spec": spec}));
        self.world.edit(node, |machine| machine.has_volumes = true);
    }
}
