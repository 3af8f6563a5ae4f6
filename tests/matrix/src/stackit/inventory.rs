//! The cluster's own things in the project, in words.

use keelyard_clouds::stackit::Resource;
use serde_json::{Value, json};

use super::StackitWorld;
use crate::CloudWorld;

impl StackitWorld {
    pub(super) fn describe_own(&self) -> Vec<String> {
        self.own().iter().map(describe).collect()
    }
}

/// Free of ids and addresses.
fn describe(Resource { kind, json, labels, .. }: &Resource) -> String {
    let count = |list: &Value| list.as_array().map_or(0, Vec::len);
    let detail = match *kind {
        "server" => json!([json["name"], json["machineType"], json["status"], count(&json["nics"])]),
        "nic" => {
            json!([json["device"].is_string(), count(&json["securityGroups"]), json["allowedAddresses"]])
        }
        "public_ip" => json!(json["networkInterface"].is_string()),
        "volume" => json!([json["size"], json["serverId"].is_string(), labels.get("keelyard-boot-disk")]),
        "security_group" => json!(count(&json["rules"])),
        "network" => json["status"].clone(),
        "load_balancer" => {
            let targets = json["targetPools"][0]["targets"].as_array().into_iter().flatten();
            let mut names: Vec<_> = targets.map(|target| target["displayName"].to_string()).collect();
            names.sort();
            json!([json["status"], names, count(&json["options"]["accessControl"]["allowedSourceRanges"])])
        }
        _ => Value::Null,
    };
    let (machine, keys) = (labels.get("keelyard-machine"), Vec::from_iter(labels.keys()));
    format!("{kind} of {machine:?} {detail} labelled {keys:?}")
}
