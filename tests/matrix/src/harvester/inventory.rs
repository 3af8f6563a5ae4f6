//! What the namespace holds: the cluster's own things in words, and the others byte for byte.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_clouds::harvester::Resource;
use serde_json::{Value, json};

use super::HarvesterWorld;
use super::line::token_in;

impl HarvesterWorld {
    /// All that exists now is somebody else's from here on.
    pub fn fence_off(&self) {
        *self.foreign.lock().unwrap() = self.resources();
    }

    /// What has come since `fence_off`. Panics if anything from before has changed or gone, or if Harvester
    /// would have refused something.
    pub fn own(&self) -> Vec<Resource> {
        let (mut resources, foreign) = (self.resources(), self.foreign.lock().unwrap());
        assert_eq!(self.host.take_problems(self.namespace()), [""; 0]);
        for before in foreign.iter() {
            let now = resources.iter().find(|found| found.id == before.id).map(|found| &found.json);
            assert_eq!(now, Some(&before.json), "the foreign {} {} was touched", before.kind, before.name);
        }
        resources.retain(|found| foreign.iter().all(|before| found.id != before.id));
        resources
    }

    /// The kubeconfig that the guest's cloud provider is told to read.
    pub fn guest_kubeconfig(&self) -> Option<String> {
        let state = self.machines.state();
        let etcd = state.etcds.last()?;
        let charts = "/apis/helm.cattle.io/v1/namespaces/kube-system/helmcharts";
        let values =
            etcd.objects.get(&format!("{charts}/harvester-cloud-provider"))?["spec"]["valuesContent"]
                .as_str()?;
        let values: Value = serde_saphyr::from_str(values).unwrap();
        etcd.secret(values["cloudConfig"]["secretName"].as_str()?, "cloud-config")
    }

    pub fn guest_token(&self) -> Option<String> {
        self.guest_kubeconfig().as_deref().map(token_in)
    }

    pub(super) fn describe_guest(&self) -> Vec<String> {
        let without_serial = |line: String| match line.split_once("/harvester-credential-") {
            Some((folder, serial)) => format!("{folder} has {}", generation(serial)),
            None => line,
        };
        self.machines.describe().into_iter().map(without_serial).collect()
    }

    pub(super) fn describe_own(&self) -> Vec<String> {
        let token = self.guest_token().map(|token| STANDARD.encode(token));
        self.own().iter().map(|found| describe(found, token.as_deref())).collect()
    }

    fn resources(&self) -> Vec<Resource> {
        self.line.space.catch_up();
        self.host.resources(self.namespace())
    }
}

/// An attempt that is cut off uses a serial up, so those after the first differ between runs.
fn generation(serial: &str) -> &'static str {
    if serial == "1" { "the first token" } else { "a later token" }
}

/// Free of ids and addresses.
fn describe(Resource { kind, json, labels, .. }: &Resource, guest_token: Option<&str>) -> String {
    let (spec, status) = (&json["spec"], &json["status"]);
    let detail = match *kind {
        "VirtualMachine" => {
            json!([spec["runStrategy"], spec["template"]["spec"]["domain"]["cpu"], status["printableStatus"]])
        }
        "VirtualMachineInstance" => status["phase"].clone(),
        "PersistentVolumeClaim" => json!([spec["resources"], status["phase"]]),
        "LoadBalancer" => {
            json!([status["address"].is_string(), status["backendServers"].as_array().map(Vec::len)])
        }
        "Secret" => {
            let is_in_guest = guest_token.is_some() && json["data"]["token"].as_str() == guest_token;
            json!([json["type"], labels.get("keelyard/serial").map(|serial| generation(serial)), {"inGuest": is_in_guest}])
        }
        _ => json["roleRef"]["name"].clone(),
    };
    let (machine, keys) = (labels.get("keelyard/machine"), Vec::from_iter(labels.keys()));
    let ending = if json["metadata"]["deletionTimestamp"].is_null() { "" } else { ", being deleted" };
    format!("{kind} of {machine:?} {detail} labelled {keys:?}{ending}")
}
