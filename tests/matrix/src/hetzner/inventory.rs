//! The cluster's own things in the project, in words.

use keelyard_clouds::hetzner::Resource;
use serde_json::{Value, json};

use super::HetznerWorld;
use crate::CloudWorld;

impl HetznerWorld {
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
