//! The fleet in the README: eight API servers, each with its own nodes and pods.

use keelyard_testbed::ControlPlane;
use serde_json::json;

use super::patch_status;
use crate::support::find::{exactly, row};
use crate::support::kubeconfigs::{Context, kubeconfig};
use crate::support::{Computer, alone};

/// Name, labels, workers, and the percentages of CPU and memory that are requested.
const FLEET: [(&str, &str, u32, u32, u32); 8] = [
    ("analytics", "env=prod team=data", 5, 78, 84),
    ("build-runners", "env=ci team=platform", 3, 86, 52),
    ("edge-lisbon", "env=prod region=eu", 2, 23, 38),
    ("ml-training", "env=dev team=data", 3, 67, 73),
    ("payments", "env=prod team=payments", 4, 41, 57),
    ("shop-eu", "env=prod region=eu", 8, 62, 69),
    ("shop-us", "env=prod region=us", 6, 54, 61),
    ("staging", "env=staging team=shop", 2, 18, 31),
];

#[test]
#[ignore = "makes docs/images/fleet.png"]
fn the_fleet_is_pictured() {
    let _turn = alone();
    let computer = Computer::with_keychain();
    let planes = FLEET.map(|(name, labels, workers, cpu, memory)| {
        let plane = ControlPlane::start();
        populate(&plane, workers, cpu, memory);
        computer.connect(&kubeconfig(&[Context::admin(name, &plane)]));
        let labels = labels.split(' ').flat_map(|label| ["-l", label]);
        computer.cli(&["edit", name].into_iter().chain(labels).collect::<Vec<_>>());
        plane
    });
    let down = json!({ "conditions": [{ "type": "Ready", "status": "Unknown" }] });
    patch_status(&planes[2], "worker-2", down);

    let window = computer.launch();
    window.select("Sort", "By name");
    for (name, _, _, cpu, memory) in FLEET {
        window.see_in_fleet(name, &format!("{cpu}%"));
        window.see_in_fleet(name, &format!("{memory}%"));
    }
    window.see(&row("Needs attention", "edge-lisbon"), "worker-2 is not ready");
    window.click(&exactly("h1", "Fleet"));
    window.resize(1200, 720);
    window.save_picture("readme-fleet");
    window.quit();
}

fn populate(plane: &ControlPlane, workers: u32, cpu: u32, memory: u32) {
    let nodes = (1..=workers).map(|number| format!("worker-{number}")).chain(["control-1".into()]);
    let pods: Vec<_> = nodes
        .map(|node| {
            plane.add_node(&node, node == "control-1", "8", "32000Mi");
            let requests =
                json!({ "cpu": format!("{}m", 80 * cpu), "memory": format!("{}Mi", 320 * memory) });
            let containers =
                [json!({ "name": "main", "image": "app", "resources": { "requests": requests } })];
            let spec = json!({ "nodeName": node, "containers": containers });
            json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": node }, "spec": spec })
        })
        .collect();
    plane.apply(&json!({ "apiVersion": "v1", "kind": "List", "items": pods }).to_string());
}
