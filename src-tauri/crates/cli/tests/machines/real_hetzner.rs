//! One real server at Hetzner, for a few minutes. docs/providers/hetzner.md says how to run it.

use std::env;

use keelyard_model::Decimal;
use serde_json::{Value, json};

use crate::computer::Computer;
use crate::real_cloud::Cleanup;

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn cheapest_type(pages: &Value) -> String {
    let fields = pages.as_array().unwrap().iter().flat_map(|page| page["fields"].as_array().unwrap());
    let types = fields.filter_map(|field| field["control"]["types"].as_array()).flatten();
    let fit = types.filter(|one| one["unavailable"].is_null() && one["memoryGb"].as_f64() >= Some(2.0));
    let priced = fit.filter_map(|one| {
        Some((one["monthly"]["amount"].as_str()?.parse::<Decimal>().ok()?, one["name"].as_str()?))
    });
    priced.min().expect("no type is in stock there; set KEELYARD_LIVE_LOCATION").1.into()
}

#[test]
#[ignore = "orders a billed server in the Hetzner project of KEELYARD_LIVE_HCLOUD_TOKEN"]
fn a_real_hetzner_cluster_is_created_and_destroyed() {
    let token = variable("KEELYARD_LIVE_HCLOUD_TOKEN").expect("set KEELYARD_LIVE_HCLOUD_TOKEN");
    let location = variable("KEELYARD_LIVE_LOCATION").unwrap_or_else(|| "fsn1".into());
    let mut computer = Computer::new();
    computer.env.extend(env::vars().filter(|(name, _)| name == "KEELYARD_K3S_MIRROR"));
    let account = json!({"token": token, "endpoint": variable("HCLOUD_ENDPOINT")});
    computer.pipe(&["account", "add", "live", "--provider", "hetzner", "-f", "-"], &account.to_string()).ok();
    let strays = || computer.json(&["account", "survey", "live"])["unclaimed"].as_array().unwrap().len();
    let strays_before = strays();

    let machine_type =
        cheapest_type(&computer.json(&["choices", "hetzner", "--account", "live", "--location", &location]));
    let spec = json!({
        "name": "keelyard-live", "provider": "hetzner", "account": "live", "location": location,
        "pools": [{"name": "servers", "role": "control-plane", "count": 1, "machineType": machine_type}],
        "settings": {"apiAccess": "primary-ip", "cloudController": true, "csi": true},
    });
    let spec = computer.write("spec.json", spec);
    eprintln!("{}", computer.ok(&["plan", "-f", &spec]));
    let estimate = computer.json(&["plan", "-f", &spec])["estimate"]["monthly"].clone();
    let by_hand = "in the Hetzner Console, delete all that is labelled keelyard/name=keelyard-live.";
    let _cleanup = Cleanup { computer: &computer, name: "keelyard-live", by_hand };
    computer.ok(&["apply", "-f", &spec, "--yes"]);
    assert_eq!(computer.ok(&["plan", "-f", &spec]).lines().next(), Some("Nothing to do."));
    let view = computer.json(&["cloud", "keelyard-live"]);
    assert!(estimate.is_object() && view["monthly"] == estimate && view["drift"] == json!([]), "{view:#}");
    assert_eq!(view["groups"][0]["instances"][0]["node"]["ready"], true, "{view:#}");

    // Only a running cloud controller lifts this taint.
    let kubeconfig = computer.write("kubeconfig", computer.ok(&["kubeconfig", "keelyard-live"]));
    let is_initialized = || {
        let nodes = computer.kubectl(&["--kubeconfig", &kubeconfig, "get", "nodes", "-o", "json"]).ok();
        (!nodes.contains("node.cloudprovider.kubernetes.io/uninitialized")).then_some(())
    };
    keelyard_testbed::eventually("the cloud controller to initialize the node", is_initialized);

    let id = computer.json(&["list"])[0]["id"].clone();
    computer.ok(&["destroy", "keelyard-live", "--yes", "--delete-volumes"]);
    let survey = computer.json(&["account", "survey", "live"]);
    assert!(survey["clusters"].as_array().unwrap().iter().all(|found| found["madeAs"] != id), "{survey:#}");
    assert_eq!(strays(), strays_before, "{survey:#}");
}
