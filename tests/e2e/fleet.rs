//! Finding, reading and editing the clusters of a mixed fleet.

mod crowd;
mod picture;

use std::fs;

use keelyard_testbed::{ControlPlane, eventually};
use serde_json::{Value, json};

use crate::support::find::{
    DIALOG, PAGE, SIDEBAR, button, choice, exactly, fact, field, named, note_of, row,
};
use crate::support::kubeconfigs::{Context, kubeconfig};
use crate::support::{Computer, Window, alone};

const MARKUP: &str = "<img src=x onerror=alert(1)><b>bold</b>";

#[test]
fn a_fleet_is_searched_read_and_edited() {
    let _turn = alone();
    let (plane, quiet) = (ControlPlane::start(), ControlPlane::shared());
    populate(&plane);
    let computer = Computer::with_keychain();
    let window = computer.launch();
    window.wait_for(&exactly("h1", "Welcome to Keelyard"));

    computer.connect(&kubeconfig(&[
        Context::admin("prod-eu", &plane),
        Context::admin("prod-us", &plane),
        Context::admin("sandbox", quiet),
    ]));
    let summary = window.see_in_fleet("prod-eu", "4 / 4");
    assert!(summary.contains("v1.34"), "{summary}");

    figures_are_live(&window, &plane);
    details_are_edited(&window);
    namespaces_are_created(&window, &plane);
    the_fleet_is_filtered(&window);
    the_keyboard_reaches_a_cluster(&window);
    kubectl_gets_a_context(&window, &computer, &plane);
    markup_stays_text(&window, &computer, quiet);

    computer.cli(&["mark", "prod-us", "--production"]);
    window.open_cluster("prod-us", "Settings");
    window.press("Forget…");
    window.fill("Type the cluster's name to confirm", "prod-eu");
    assert!(!window.is_enabled(&button("Forget")));
    window.fill("Type the cluster's name to confirm", "prod-us");
    window.screenshot("cluster-forget");
    window.press("Forget");
    window.wait_for(&exactly("span", "2 clusters"));
    computer.cli(&["forget", "sandbox"]);
    window.wait_for(&exactly("span", "1 cluster"));

    plane.silence_api_server_while(|| {
        window.open_cluster("Shop Europe", "Resources");
        window.see(PAGE, "Listing Pods…");
        window.screenshot("resources-loading");
        window.press("Overview");
    });
    plane.kill_api_server();
    window.see(PAGE, "The figures below are not live");
    assert_eq!(window.wait_for(&(named("CPU") + &fact("Capacity"))), "52");
    window.screenshot("cluster-unreachable");
    window.press("Namespaces");
    window.wait_for(&format!("{PAGE}//*[@role='alert']{}", button("Try again")));
    window.screenshot("namespaces-unreachable");
    window.press("Resources");
    window.see(PAGE, "Pods cannot be listed");
    window.screenshot("resources-unreachable");
    window.go("Fleet");
    window.see_in_fleet("Shop Europe", "Last read");
    window.screenshot("fleet-unreachable");
    crowd::two_hundred_clusters_stay_usable(&window, &computer, quiet);
    window.quit();
}

fn populate(plane: &ControlPlane) {
    plane.add_node("control-1", true, "4", "16Gi");
    for name in ["worker-1", "worker-2", "worker-gpu"] {
        plane.add_node(name, false, "16", "64Gi");
    }
    let gpus = json!({ "nvidia.com/gpu": "4" });
    patch_status(plane, "worker-gpu", json!({ "capacity": gpus, "allocatable": gpus }));
    let pod = |name: &str, node: &str, limits: Value| {
        let containers = [json!({ "name": "main", "image": "app", "resources": { "limits": limits } })];
        json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": name }, "spec": { "nodeName": node, "containers": containers } })
    };
    let items = [
        pod("dns", "control-1", json!({ "cpu": "500m", "memory": "1Gi" })),
        pod("search", "worker-1", json!({ "cpu": "15", "memory": "40Gi" })),
        pod("web", "worker-2", json!({ "cpu": "6", "memory": "24Gi" })),
        pod("training", "worker-gpu", json!({ "cpu": "4500m", "memory": "32Gi", "nvidia.com/gpu": "3" })),
        json!({ "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": { "name": "fast-ssd" }, "provisioner": "example.com/ssd" }),
    ];
    plane.apply(&json!({ "apiVersion": "v1", "kind": "List", "items": items }).to_string());
}

fn patch_status(plane: &ControlPlane, node: &str, status: Value) {
    plane.kubectl(&[
        "patch",
        "node",
        node,
        "--subresource=status",
        "-p",
        &json!({ "status": status }).to_string(),
    ]);
}

fn figures_are_live(window: &Window, plane: &ControlPlane) {
    window.click(&(row("Clusters", "prod-eu") + "/td[2]"));
    window.see(&named("CPU"), "50%");
    for (card, part, figure) in [
        ("CPU", "Requested", "26"),
        ("Memory", "Capacity", "208 GiB"),
        ("Pods", "Requested", "4"),
        ("GPUs", "Requested", "3"),
    ] {
        assert_eq!(window.wait_for(&(named(card) + &fact(part))), figure);
    }
    window.see(&fact("Storage classes"), "fast-ssd");
    window.see(&row("Nodes", "worker-1"), "94%");

    patch_status(
        plane,
        "worker-2",
        json!({ "conditions": [{ "type": "Ready", "status": "False", "reason": "KubeletNotReady" }] }),
    );
    window.see(&row("Nodes", "worker-2"), "Not ready");
    window.see(PAGE, "Node worker-2 is not ready");
}

fn details_are_edited(window: &Window) {
    window.press("Settings");
    window.fill("Name", "sandbox");
    window.press("Save changes");
    window.see(&note_of("Name"), "sandbox");
    window.fill("Name", "shop-eu");
    window.fill("Dashboard URL", "javascript:alert(1)");
    window.press("Save changes");
    window.see(&note_of("Dashboard URL"), "not a web address");
    window.screenshot("cluster-settings");

    window.fill("Dashboard URL", "https://grafana.example.com/d/shop");
    window.fill("Alias", "Shop Europe");
    window.fill("Icon", "EU");
    window.fill("Labels", "env=prod, region=eu");
    window.fill("Description", "The storefront and its search, for customers in Europe.");
    window.press("Save changes");
    window.wait_for(&exactly("h1", "Shop Europe"));
    window.wait_for(&button("Dashboard"));
    window.press("Overview");
    window.see(&fact("Name"), "shop-eu");
    window.screenshot("cluster-overview");
    window.script("document.querySelector('.facts').closest('.page-body').scrollTop = 1e9", Vec::new());
    window.screenshot("cluster-details");
}

fn namespaces_are_created(window: &Window, plane: &ControlPlane) {
    window.press("Namespaces");
    window.press("New namespace…");
    window.fill("Name", "default");
    window.press("Create");
    window.see(DIALOG, "default already exists");
    window.screenshot("namespace-exists");
    window.fill("Name", "checkout");
    window.press("Create");
    window.see(&row("Namespaces", "checkout"), "Active");
    plane.kubectl(&["get", "namespace", "checkout"]);
    window.screenshot("cluster-namespaces");
}

fn the_fleet_is_filtered(window: &Window) {
    let listed = |names: &[&str]| {
        let now = || window.texts(&(named("Clusters") + "//button"));
        eventually(&format!("the fleet to be {names:?}"), || (now() == names).then_some(()));
    };
    window.go("Fleet");
    window.see(&row("Needs attention", "prod-us"), "Node worker-2 is not ready");
    window.select("Sort", "Worst first");
    window.see(&(named("Clusters") + "/tbody/tr[3]"), "sandbox");
    window.screenshot("fleet");

    window.fill("Search clusters", "sndbx");
    listed(&["sandbox"]);
    window.wait_for(&exactly("span", "1 of 3 clusters"));
    window.press("Labels");
    window.wait_for(&button("region=eu"));
    window.screenshot("fleet-labels");
    window.press("env=prod");
    window.see(PAGE, "No cluster matches");
    window.screenshot("fleet-no-match");
    window.fill("Search clusters", "");
    listed(&["Shop Europe"]);
    window.press("Remove the filter env=prod");
    window.wait_for(&exactly("span", "3 clusters"));
}

fn the_keyboard_reaches_a_cluster(window: &Window) {
    window.keys(&["ctrl+k"]);
    window.see(DIALOG, "sandbox");
    window.screenshot("palette");
    window.keys(&["p", "r", "o", "d", "u", "s", "Return"]);
    window.wait_for(&exactly("h1", "prod-us"));
    window.wait_until_gone(DIALOG);

    let focus_is_on = |words: &str| {
        let focused = || window.script("return document.activeElement.innerText", Vec::new());
        eventually(&format!("the focus on {words}"), || (focused() == words).then_some(()));
    };
    focus_is_on("prod-us");
    window.keys(&["Tab", "Return"]);
    window.see(DIALOG, "with kubectl");
    window.keys(&["Escape"]);
    focus_is_on("Use with kubectl");
    window.keys(&["Tab", "Right"]);
    window.wait_for(&field("Filter rows"));
    window.keys(&["Right"]);
    window.wait_for(&field("Filter namespaces"));
}

fn kubectl_gets_a_context(window: &Window, computer: &Computer, plane: &ControlPlane) {
    let (merged, exported) = (computer.path(".kube/config"), computer.path("exported.yaml"));
    window.press("Use with kubectl");
    window.press("Merge");
    window.see(DIALOG, merged.to_str().unwrap());
    assert!(!fs::read_to_string(&merged).unwrap().contains(plane.admin_token()));
    assert!(computer.kubectl(&merged, &["--context=prod-us", "get", "nodes"]).contains("worker-gpu"));
    window.press("Copy");
    window.wait_for(&button("Copied"));

    window.press("Export…");
    window.choose_file("Export", &exported);
    window.see(DIALOG, exported.to_str().unwrap());
    assert!(fs::read_to_string(&exported).unwrap().contains(plane.admin_token()));
    window.press("Done");
}

fn markup_stays_text(window: &Window, computer: &Computer, plane: &ControlPlane) {
    let no_markup = || {
        assert_eq!(
            window.script("return document.querySelectorAll('b, img[src=x]').length", Vec::new()),
            json!(0)
        )
    };
    window.paste_kubeconfig(&kubeconfig(&[Context::admin(MARKUP, plane)]));
    window.wait_for(&choice(MARKUP));
    no_markup();
    window.save_contexts("1 cluster");
    window.see_in_fleet(MARKUP, "Healthy");

    no_markup();
    window.open_cluster(MARKUP, "Settings");
    window.press("Forget…");
    window.see(DIALOG, MARKUP);
    no_markup();
    window.press("Cancel");

    computer.cli(&["forget", MARKUP]);
    window.wait_until_gone(&format!("{SIDEBAR}{}", button(MARKUP)));
    window.wait_for(&button("Go to the fleet"));
}
