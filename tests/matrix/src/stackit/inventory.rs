//! What the project holds: the cluster's own things in words, and the others byte for byte.

use keelyard_clouds::stackit::Resource;
use serde_json::{Value, json};

use super::StackitWorld;

impl StackitWorld {
    /// All that exists now is somebody else's from here on.
    pub fn fence_off(&self) {
        *self.foreign.lock().unwrap() = self.simulator.resources();
    }

    /// What has come since `fence_off`. Panics if anything from before has changed or gone.
    pub fn own(&self) -> Vec<Resource> {
        let (mut resources, foreign) = (self.simulator.resources(), self.foreign.lock().unwrap());
        let is_same = |a: &Resource, b: &Resource| (a.kind, &a.id) == (b.kind, &b.id);
        for before in foreign.iter() {
            let now = resources.iter().find(|found| is_same(found, before)).map(|found| &found.json);
            assert_eq!(now, Some(&before.json), "a foreign {} was touched", before.kind);
        }
        resources.retain(|found| !foreign.iter().any(|before| is_same(found, before)));
        resources
    }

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
