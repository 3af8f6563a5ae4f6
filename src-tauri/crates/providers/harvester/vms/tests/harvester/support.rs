//! What the tests need beyond the matrix's lab.

use keelyard_clouds::harvester::{Host, User};
pub use keelyard_matrix::checks::*;
use keelyard_matrix::harvester::HarvesterWorld;
pub use keelyard_matrix::harvester::spec;
use keelyard_matrix::own_lab;
pub use keelyard_matrix::specs::*;
use serde_json::Value;

pub const VM: &str = "VirtualMachine";
pub const CLAIM: &str = "PersistentVolumeClaim";
pub const BALANCER: &str = "LoadBalancer";

own_lab!(Lab, HarvesterWorld);

/// Among look-alikes, which must stay as they are.
pub fn in_namespace(test: impl AsyncFnOnce(Lab)) {
    Lab::run(HarvesterWorld::crowded, test);
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

impl Lab {
    pub fn host(&self) -> &'static Host {
        self.world.host
    }

    pub fn namespace(&self) -> &str {
        self.world.namespace()
    }

    pub async fn sign_in_as(&mut self, user: User) {
        let account = self.world.account_of(user);
        self.rig.set_account(&account).await;
    }

    /// What Harvester and the cloud provider know the cluster by.
    pub async fn guest_name(&self) -> String {
        format!("lab-{}", &self.id().await[..8])
    }

    pub fn vm_path(&self, name: &str) -> String {
        format!("/apis/kubevirt.io/v1/namespaces/{}/virtualmachines/{name}", self.namespace())
    }

    #[track_caller]
    pub fn vm(&self, name: &str) -> Value {
        self.host().get(&self.vm_path(name)).expect(name)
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

    /// How Harvester answers a GET with that token.
    pub fn status_for(&self, token: &str, path: &str) -> u16 {
        self.host().send_with_token(token, "GET", path, "application/json", b"").0
    }
}
