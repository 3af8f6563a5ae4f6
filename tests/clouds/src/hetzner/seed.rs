//! Things that others made in the project.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::controls::Resource;
use super::project::{edit, merged};
use super::simulator::Simulator;

/// A cluster with the labels that kops sets. Its groups are `control-plane-fsn1` (one cx23), `nodes-fsn1`
/// (the workers, cx33) and `spare-fsn1` (two cpx22).
#[derive(Clone, Debug)]
pub struct Kops {
    /// Oldest first, an hour apart.
    pub servers: Vec<String>,
    /// Every fifth worker, from the first.
    pub needs_update: Vec<String>,
    pub api_address: String,
}

/// A well-formed public key that differs by `seed`. Nobody has its private half.
pub fn sample_public_key(seed: &str) -> String {
    let digest = md5::compute(seed).0;
    format!(
        "ssh-ed25519 {}",
        STANDARD.encode([&b"\0\0\0\x0bssh-ed25519\0\0\0\x20"[..], &digest, &digest].concat())
    )
}

impl Simulator {
    /// With more than 47 workers, its servers fill more than the largest page. A network holds 97.
    pub fn seed_kops(&self, cluster: &str, workers: usize) -> Kops {
        let labels = |more: Value| merged(json!({"kops.k8s.io/cluster": cluster}), more);
        let key =
            json!({"name": cluster, "public_key": sample_public_key(cluster), "labels": labels(json!({}))});
        self.seed("ssh_key", key);
        let subnet = json!({"type": "cloud", "network_zone": "eu-central", "ip_range": "10.10.0.0/16"});
        let network = self.seed(
            "network",
            json!({"name": cluster, "ip_range": "10.10.0.0/16", "subnets": [subnet], "labels": labels(json!({}))}),
        );
        let selector = |role| json!({"selector": format!("kops.k8s.io/cluster={cluster},kops.k8s.io/instance-role={role}")});
        for (name, role) in [("control-plane", "ControlPlane"), ("nodes", "Node")] {
            let firewall = json!({
                "name": format!("{name}.{cluster}"),
                "labels": labels(json!({"kops.k8s.io/firewall-role": name})),
                "rules": [{"direction": "in", "protocol": "tcp", "port": "22", "source_ips": ["0.0.0.0/0"]}],
                "apply_to": [{"type": "label_selector", "label_selector": selector(role)}],
            });
            self.seed("firewall", firewall);
        }
        let balancer = json!({
            "name": format!("api.{cluster}"),
            "labels": labels(json!({})),
            "load_balancer_type": "lb11",
            "location": "fsn1",
            "network": network,
            "services": [tcp_service(443)],
            "targets": [{"type": "label_selector", "label_selector": selector("ControlPlane"), "use_private_ip": true}],
        });
        let balancer = self.call(
            "GET",
            &format!("/load_balancers/{}", self.seed("load_balancer", balancer)),
            Value::Null,
        );
        let api_address =
            balancer["load_balancer"]["public_net"]["ipv4"]["ip"].as_str().unwrap_or_default().to_owned();

        let mut kops = Kops { servers: Vec::new(), needs_update: Vec::new(), api_address };
        let groups = [
            ("control-plane-fsn1", "ControlPlane", "cx23", 1),
            ("nodes-fsn1", "Node", "cx33", workers),
            ("spare-fsn1", "Node", "cpx22", 2),
        ];
        let mut ids = Vec::new();
        for (group, role, server_type, count) in groups {
            for number in 0..count {
                let name =
                    format!("{group}-{}", &format!("{:x}", md5::compute(format!("{cluster}{number}")))[..16]);
                let mut marks = labels(json!({
                    "kops.k8s.io/instance-group": group,
                    "kops.k8s.io/instance-role": role,
                    "kops.k8s.io/instance-userdata": "sha256.simulated",
                }));
                if group == "nodes-fsn1" && number % 5 == 0 {
                    marks["kops.k8s.io/needs-update"] = json!("");
                    kops.needs_update.push(name.clone());
                }
                let more = json!({"labels": marks, "networks": [network], "ssh_keys": [cluster]});
                ids.push(self.seed("server", merged(plain_server(&name, server_type), more)));
                kops.servers.push(name);
            }
        }
        for store in ["main", "events"] {
            let marks = json!({"kops.k8s.io/instance-group": groups[0].0, "kops.k8s.io/volume-role": store});
            let name = format!("etcd-1.etcd-{store}.{cluster}");
            self.seed("volume", json!({"name": name, "size": 20, "server": ids[0], "labels": labels(marks)}));
        }
        let heads = &mut self.state().project.heads;
        for (id, hours) in ids.iter().rev().zip(1..) {
            edit(heads, *id, |head| head.created -= Duration::from_secs(3600 * hours));
        }
        kops
    }

    /// Billed things with no cluster's labels, named `stray-…`: a server that is off, a volume, a primary IP, a
    /// floating IP, a balancer and a snapshot. The server's own IPv4 is billed too, but is not returned.
    pub fn seed_strays(&self) -> Vec<Resource> {
        let off = json!({"start_after_create": false});
        let server = self.seed("server", merged(plain_server("stray-server", "cx23"), off));
        let snapshot = json!({"description": "stray-snapshot"});
        self.call("POST", &format!("/servers/{server}/actions/create_image"), snapshot);
        self.seed("volume", json!({"name": "stray-volume", "size": 100, "location": "fsn1"}));
        self.seed("primary_ip", json!({"name": "stray-primary-ip", "type": "ipv4", "location": "fsn1"}));
        self.seed(
            "floating_ip",
            json!({"name": "stray-floating-ip", "type": "ipv4", "home_location": "fsn1"}),
        );
        self.seed(
            "load_balancer",
            json!({"name": "stray-balancer", "load_balancer_type": "lb11", "location": "fsn1"}),
        );
        self.resources().into_iter().filter(|resource| resource.name.starts_with("stray-")).collect()
    }

    fn seed(&self, kind: &str, body: Value) -> u64 {
        let (_, reply) = self.call_aside("POST", &format!("/{kind}s"), body, true);
        reply[kind]["id"].as_u64().unwrap_or_else(|| panic!("cannot seed a {kind}: {reply}"))
    }

    /// Creates a resource of a kind such as `server`, as `call` does, and gives its id.
    pub fn make(&self, kind: &str, body: Value) -> u64 {
        self.call("POST", &format!("/{kind}s"), body)[kind]["id"].as_u64().expect("an id")
    }
}

fn plain_server(name: &str, server_type: &str) -> Value {
    json!({
        "name": name,
        "server_type": server_type,
        "image": "ubuntu-24.04",
        "location": "fsn1",
        "public_net": {"enable_ipv6": false},
    })
}

/// A balancer's service, with every field that the API requires.
pub fn tcp_service(port: u16) -> Value {
    json!({
        "protocol": "tcp",
        "listen_port": port,
        "destination_port": port,
        "proxyprotocol": false,
        "health_check": {"protocol": "tcp", "port": port, "interval": 15, "timeout": 10, "retries": 3},
    })
}
