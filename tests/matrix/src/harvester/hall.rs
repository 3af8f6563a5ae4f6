//! In-process machines as Harvester boots them: on one flat network, with whatever their user data installs.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;
use std::sync::Mutex;
use std::time::Duration;

use keelyard_clouds::{BalancerPlan, Metal, Service, Topology};
use serde_json::Value;

use crate::machines::Machines;
use crate::plant::{Plant, run_cloud_init};

const AGENT: &str = "qemu-guest-agent";
const KUBE_VIP: &str = "/var/lib/rancher/k3s/server/manifests/kube-vip.yaml";

pub struct Hall {
    pub plant: Plant,
    with_agent: Mutex<BTreeSet<u64>>,
}

impl Hall {
    pub fn new(machines: Machines) -> Self {
        Self { plant: Plant::new(machines, Duration::ZERO, Duration::ZERO), with_agent: Mutex::default() }
    }
}

impl Metal for Hall {
    fn sync(&self, world: &Topology) {
        let (mut world, mut holders) = (world.clone(), BTreeMap::<_, Vec<_>>::new());
        for server in &mut world.servers {
            run_cloud_init(server);
            let config: Value = serde_saphyr::from_str(&server.user_data).unwrap_or_default();
            if ["packages", "runcmd"].iter().all(|key| config[key].to_string().contains(AGENT)) {
                self.with_agent.lock().unwrap().insert(server.id);
            }
            if let Some(address) = virtual_ip(&config) {
                holders.entry(address).or_default().extend(server.public_ip);
            }
        }
        // Like a balancer's address, kube-vip's leads to one of the servers that answer.
        world.balancers.extend(holders.into_iter().map(|(address, targets)| BalancerPlan {
            id: 0,
            public_ip: Some(address),
            private_ip: None,
            network: None,
            services: vec![Service { listen_port: 6443, destination_port: 6443 }],
            targets,
        }));
        self.plant.sync(&world);
    }

    fn public_address(&self) -> Ipv4Addr {
        self.plant.public_address()
    }

    fn is_up(&self, _: u64) -> bool {
        true
    }

    fn has_guest_agent(&self, server_id: u64) -> bool {
        self.with_agent.lock().unwrap().contains(&server_id)
    }
}

fn virtual_ip(config: &Value) -> Option<Ipv4Addr> {
    let file = config["write_files"].as_array()?.iter().find(|file| file["path"] == KUBE_VIP)?;
    let mut objects = file["content"]
        .as_str()?
        .split("---\n")
        .filter_map(|text| serde_saphyr::from_str::<Value>(text).ok());
    let daemons = objects.find(|object| object["kind"] == "DaemonSet")?;
    let settings = daemons["spec"]["template"]["spec"]["containers"][0]["env"].as_array()?;
    settings.iter().find(|setting| setting["name"] == "address")?["value"].as_str()?.parse().ok()
}
