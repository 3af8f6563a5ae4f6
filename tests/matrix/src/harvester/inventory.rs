//! The cluster's own things in the namespace, in words.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_clouds::harvester::Resource;
use serde_json::{Value, json};

use super::HarvesterWorld;
use super::line::token_in;
use crate::CloudWorld;

impl HarvesterWorld {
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
