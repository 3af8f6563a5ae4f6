//! What the tests need beyond the matrix's lab.

use keelyard_clouds::Exchange;
use keelyard_clouds::hetzner::{Delays, Options, Simulator};
pub use keelyard_matrix::checks::*;
pub use keelyard_matrix::hetzner::spec;
use keelyard_matrix::hetzner::{HetznerWorld, Setup};
use keelyard_matrix::own_lab;
pub use keelyard_matrix::specs::*;
use keelyard_model::{ClusterSpec, Plan};
use serde_json::{Value, json};

pub fn at_primary_ip(workers: u32) -> ClusterSpec {
    with(json!({"apiAccess": "primary-ip"}), spec(1, workers))
}

/// Actions take as long as they might at Hetzner.
pub fn slow() -> Setup {
    Setup { cloud: Options { delays: Delays::REALISTIC, ..Options::default() }, ..Setup::default() }
}

own_lab!(Lab, HetznerWorld);

pub fn in_project(test: impl AsyncFnOnce(Lab)) {
    in_project_with(Setup::default(), test);
}

pub fn in_project_with(setup: Setup, test: impl AsyncFnOnce(Lab)) {
    Lab::run(|faults| HetznerWorld::new(faults, setup), test);
}

pub fn in_crowded_project(test: impl AsyncFnOnce(Lab)) {
    Lab::run(|faults| HetznerWorld::crowded(faults, Setup::default()), test);
}

pub fn removed(plan: &Plan) -> Vec<&str> {
    sorted(plan.removes.iter().map(|resource| resource.name.as_str()))
}

impl Lab {
    pub fn cloud<T>(&self, work: impl FnOnce(&Simulator) -> T) -> T {
        self.rig.now(|| work(&self.world.simulator))
    }

    pub fn servers(&self) -> Vec<String> {
        self.names("server")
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
        self.world.writes()
    }

    pub fn ready_nodes(&self) -> Vec<String> {
        let nodes = self.nodes();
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
}
