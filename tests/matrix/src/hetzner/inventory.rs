//! What the project holds: the cluster's own things in words, and the others byte for byte.

use keelyard_clouds::hetzner::Resource;
use serde_json::{Value, json};

use super::HetznerWorld;

pub struct Foreign {
    kind: &'static str,
    id: u64,
    text: String,
}

impl Foreign {
    fn is(&self, resource: &Resource) -> bool {
        (self.kind, self.id) == (resource.kind, resource.id)
    }
}

impl HetznerWorld {
    /// All that exists now is somebody else's from here on.
    pub fn fence_off(&self) {
        let foreign =
            |found: Resource| Foreign { kind: found.kind, id: found.id, text: found.json.to_string() };
        *self.foreign.lock().unwrap() = self.simulator.resources().into_iter().map(foreign).collect();
    }

    /// What has come since `fence_off`. Panics if anything from before has changed or gone.
    pub fn own(&self) -> Vec<Resource> {
        let (mut resources, foreign) = (self.simulator.resources(), self.foreign.lock().unwrap());
        for before in foreign.iter() {
            let now = resources.iter().find(|found| before.is(found)).map(|found| found.json.to_string());
            assert_eq!(now.as_ref(), Some(&before.text), "a foreign {} was touched", before.kind);
        }
        resources.retain(|found| !foreign.iter().any(|before| before.is(found)));
        resources
    }

    pub(super) fn describe_own(&self) -> Vec<String> {
        let own = self.own();
        own.iter().map(|resource| describe(resource, &own)).collect()
    }
}

/// Free of ids and addresses.
fn describe(resource: &Resource, all: &[Resource]) -> String {
    let Resource { kind, json, labels, .. } = resource;
    let count = |list: &Value| list.as_array().map_or(0, Vec::len);
    let server = |id: &Value| all.iter().find(|found| found.kind == "server" && *id == found.id);
    let detail = match *kind {
        "server" => json!({
            "name": json["name"],
            "type": json["server_type"]["name"],
            "status": json["status"],
            "networks": count(&json["private_net"]),
            "firewalls": count(&json["public_net"]["firewalls"]),
            "placed": json["placement_group"].is_object(),
        }),
        "primary_ip" => json!([server(&json["assignee_id"]).map(|found| &found.name), json["auto_delete"]]),
        "firewall" => json["rules"].clone(),
        "network" => json!([json["ip_range"], count(&json["subnets"])]),
        "load_balancer" => {
            json!([json["services"], count(&json["targets"]), count(&json["private_net"])])
        }
        _ => Value::Null,
    };
    format!("{kind} {detail} labelled {:?}", Vec::from_iter(labels.keys()))
}
