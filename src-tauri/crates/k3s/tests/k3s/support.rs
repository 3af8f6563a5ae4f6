//! Specs of the cluster "lab", and short ways to look into it.

pub use keelyard_matrix::checks::{mentions, succeeded};
use keelyard_matrix::own_lab;
pub use keelyard_matrix::specs::at_version;
use keelyard_model::{ClusterSpec, Pool, Role};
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

pub fn marked(labels: &[(&str, &str)], taints: &[&str], mut spec: ClusterSpec) -> ClusterSpec {
    spec.pools[1].labels = labels.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect();
    spec.pools[1].taints = taints.iter().map(ToString::to_string).collect();
    spec
}

own_lab!(Lab, World);

pub fn on_own_machines(test: impl AsyncFnOnce(Lab)) {
    Lab::run(World::own, test);
}

impl Lab {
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

    pub fn add_pod(&self, name: &str, node: &str, edit: impl FnOnce(&mut Value)) {
        let mut pod = json!({"metadata": {"namespace": "shop", "name": name}, "spec": {"nodeName": node}});
        edit(&mut pod);
        self.world.put(&format!("namespaces/shop/pods/{name}"), pod);
    }

    pub fn add_local_volume(&self, claim: &str, node: &str) {
        let terms = json!([{"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]}]);
        let spec = json!({
            "local": {"path": "/var/lib/rancher/k3s/storage/data"},
            "claimRef": {"namespace": "shop", "name": claim},
            "nodeAffinity": {"required": {"nodeSelectorTerms": terms}},
        });
        self.world
            .put(&format!("persistentvolumes/{claim}"), json!({"metadata": {"name": claim}, "spec": spec}));
        self.world.edit(node, |machine| machine.has_volumes = true);
    }
}
