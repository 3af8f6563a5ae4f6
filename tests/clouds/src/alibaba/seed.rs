//! Clusters, and things in them, that somebody else made.

use serde_json::{Value, json};

use super::catalogue::REGION;
use super::input::Call;
use super::routes::Route;
use super::simulator::Simulator;
use super::versions::VERSIONS;

#[derive(Clone, Debug)]
pub struct Seed {
    /// It stays `initial` until `Simulator::finish_creations`.
    pub creating: bool,
    /// Its API server has no public address.
    pub private: bool,
    pub protected: bool,
    pub region: &'static str,
    pub version: &'static str,
    pub tags: Vec<(String, String)>,
}

impl Default for Seed {
    fn default() -> Self {
        Self {
            creating: false,
            private: false,
            protected: false,
            region: REGION,
            version: VERSIONS[1],
            tags: vec![("team".into(), "platform".into())],
        }
    }
}

impl Simulator {
    /// A running cluster in a VPC of its own, with two nodes in the pool `default`. Gives its id.
    pub fn seed_cluster(&self, name: &str) -> String {
        self.seed_cluster_with(name, Seed::default())
    }

    pub fn seed_cluster_with(&self, name: &str, seed: Seed) -> String {
        let (region, zone) = (("RegionId", seed.region), format!("{}a", seed.region));
        let vpc = self.rpc("CreateVpc", &[region, ("CidrBlock", "10.0.0.0/16"), ("VpcName", name)]);
        let vpc = vpc["VpcId"].as_str().unwrap_or_default();
        let place = [("VpcId", vpc), ("ZoneId", &zone), ("CidrBlock", "10.0.0.0/20"), ("VSwitchName", name)];
        let vswitches = json!([self.rpc("CreateVSwitch", &place)["VSwitchId"]]);
        let tags: Value = seed.tags.iter().map(|(key, value)| json!({"key": key, "value": value})).collect();
        let group = json!({
            "vswitch_ids": vswitches,
            "instance_types": ["ecs.g6.xlarge"],
            "instance_charge_type": "PostPaid",
            "desired_size": 2,
            "system_disk_category": "cloud_essd",
            "system_disk_size": 120,
            "login_password": "Seeded-1234",
        });
        let order = json!({
            "name": name,
            "region_id": seed.region,
            "cluster_type": "ManagedKubernetes",
            "cluster_spec": "ack.pro.small",
            "kubernetes_version": seed.version,
            "vpcid": vpc,
            "vswitch_ids": vswitches,
            "container_cidr": "172.20.0.0/16",
            "service_cidr": "172.21.0.0/20",
            "snat_entry": true,
            "endpoint_public_access": !seed.private,
            "deletion_protection": seed.protected,
            "tags": tags,
            "nodepools": [{"nodepool_info": {"name": "default"}, "scaling_group": group}],
        });
        // Under one lock, or the task could end before it is held.
        let cloud = &mut self.state().cloud;
        let route = Route::named("CreateCluster").expect("a simulated call");
        let reply = cloud.call_aside(route, &Call { key_id: "", ids: Vec::new(), query: &[], body: &order });
        cloud.tasks.last_mut().expect("the creation's task").is_held = seed.creating;
        reply["cluster_id"].as_str().unwrap_or_default().to_owned()
    }

    pub fn finish_creations(&self) {
        self.state().cloud.tasks.iter_mut().for_each(|task| task.is_held = false);
    }

    /// What an add-on would make: `SLB`, `ALB`, `SLS_Data`, `SLS_ControlPlane` or `PrivateZone`. Gives its id.
    /// A balancer keeps the cluster's first vSwitch from being deleted.
    pub fn add_to_cluster(&self, cluster_id: &str, resource_type: &str) -> String {
        let cloud = &mut self.state().cloud;
        cloud.cluster(cluster_id).expect("an existing cluster");
        cloud.add_part(cluster_id, resource_type, true)
    }

    /// Deletes such a thing, as its owner would in the console.
    pub fn release(&self, id: &str) {
        let parts = &mut self.state().cloud.parts;
        parts.remove(parts.iter().position(|part| part.id == id).expect("something that a cluster made"));
    }
}
