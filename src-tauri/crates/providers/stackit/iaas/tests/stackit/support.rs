//! What the tests need beyond the matrix's lab.

use keelyard_clouds::stackit::{Delays, Options, Simulator};
pub use keelyard_matrix::checks::*;
use keelyard_matrix::own_lab;
pub use keelyard_matrix::specs::*;
pub use keelyard_matrix::stackit::spec;
use keelyard_matrix::stackit::{Setup, StackitWorld};
use keelyard_model::ClusterSpec;
use serde_json::{Value, json};

pub fn at_public_ip(workers: u32) -> ClusterSpec {
    with(json!({"apiAccess": "public-ip"}), spec(1, workers))
}

/// Things take as long as they might at STACKIT, and a new security group lets nothing out.
pub fn slow() -> Setup {
    Setup {
        cloud: Options { delays: Delays::REALISTIC, groups_start_with_egress: false, ..Options::default() },
    }
}

own_lab!(Lab, StackitWorld);

/// Among look-alikes, which must stay as they are.
pub fn in_project(test: impl AsyncFnOnce(Lab)) {
    in_project_with(Setup::default(), test);
}

pub fn in_project_with(setup: Setup, test: impl AsyncFnOnce(Lab)) {
    Lab::run(|faults| StackitWorld::crowded(faults, setup), test);
}

pub fn id(object: &Value) -> &str {
    object["id"].as_str().unwrap()
}

impl Lab {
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
}
