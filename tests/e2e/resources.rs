//! Browsing the resources of one cluster and of several.

mod long_texts;

use keelyard_testbed::{ControlPlane, eventually};
use serde_json::{Value, json};

use crate::support::find::{DIALOG, PAGE, button, exactly, named, note_of, row};
use crate::support::kubeconfigs::{Context, kubeconfig};
use crate::support::{Computer, Window, alone};

const MARKUP: &str = "<img src=x onerror=alert(1)><b>bold</b>";
const GRID: &str = "//*[@role='grid'][@aria-busy='false']";
const FOOTER: &str = "//*[@class='resource-table']/footer";
const PANEL: &str = "//aside[@aria-label='Object']";
/// More than are fetched at once.
const SETTINGS: usize = 260;

/// The drawn cells under a header, once the table answers what was last asked.
const COLUMN: &str = "
    const grid = document.querySelector('[role=grid][aria-busy=false]');
    const headers = [...(grid?.querySelectorAll('[role=columnheader]') ?? [])];
    const at = headers.findIndex((header) => header.textContent === arguments[0]);
    return at < 0 ? null : [...grid.querySelectorAll('[aria-rowindex]')].map((row) => row.children[at].textContent);
";

#[test]
fn resources_are_browsed_live() {
    let _turn = alone();
    let (plane, other) = (ControlPlane::start(), ControlPlane::shared());
    populate(&plane);
    other.kubectl(&["create", "namespace", "browsed"]);
    apply(other, vec![pod("browsed", "web-far", "web")]);
    let computer = Computer::with_keychain();
    computer.connect(&kubeconfig(&[Context::admin("east", &plane), Context::admin("west", other)]));
    let window = computer.launch();

    pods_are_live(&window, &plane);
    rows_are_filtered_and_sorted(&window);
    the_selection_follows_its_object(&window, &plane);
    a_long_table_is_walked(&window);
    custom_kinds_are_listed(&window, &plane);
    links_lead_to_objects(&window);
    clusters_share_a_table(&window);
    an_outage_is_shown_and_outlived(&window, &plane);
    a_silence_is_shown_and_outlived(&window, &plane);
    a_sleep_is_noticed_and_outlived(&window, &computer, &plane);
    a_confined_user_gets_their_namespace(&window, &computer, &plane);
    long_texts::names_leave_room_for_the_state(&window, &plane);
    long_texts::events_are_read_newest_first(&window, &plane);
    window.quit();
    other.kubectl(&["-n", "browsed", "delete", "pod", "web-far", "--force"]);
}

fn pod(namespace: &str, name: &str, app: &str) -> Value {
    let metadata = json!({ "namespace": namespace, "name": name, "labels": { "app": app } });
    let spec = json!({ "nodeName": "worker-1", "containers": [{ "name": "main", "image": "app" }] });
    json!({ "apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec })
}

fn apply(plane: &ControlPlane, items: Vec<Value>) {
    plane.apply(&json!({ "apiVersion": "v1", "kind": "List", "items": items }).to_string());
}

/// Reports a pod's state as its kubelet would.
fn report(plane: &ControlPlane, name: &str, state: Value, restarts: u32) {
    let ready = state.get("running").is_some();
    let container = json!({ "name": "main", "image": "app", "imageID": "", "ready": ready, "restartCount": restarts, "state": state });
    let patch = json!({ "status": { "phase": "Running", "containerStatuses": [container] } });
    plane.kubectl(&["-n", "shop", "patch", "pod", name, "--subresource=status", "-p", &patch.to_string()]);
}

fn populate(plane: &ControlPlane) {
    plane.add_node("worker-1", false, "16", "64Gi");
    let namespace =
        |name: &str| json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": name } });
    let mut items = vec![namespace("shop"), namespace("billing")];
    items.extend((0..60).map(|number| namespace(&format!("team-{number:02}"))));
    items.extend([pod("billing", "ledger", "db"), pod("shop", "web-1", "web"), pod("shop", "web-2", "web")]);
    items.extend((0..SETTINGS).map(|number| {
        let metadata = json!({ "namespace": "shop", "name": format!("setting-{number:03}") });
        json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata })
    }));
    apply(plane, items);
    report(plane, "web-1", json!({ "running": {} }), 9);
    plane.apply(
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
          spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget, shortNames: [wg]},
            versions: [{name: v1, served: true, storage: true,
              schema: {openAPIV3Schema: {type: object, properties: {note: {type: string}}}},
              additionalPrinterColumns: [{name: Note, type: string, jsonPath: .note}]}]}}",
    );
}

#[track_caller]
fn see_column(window: &Window, title: &str, cells: &[&str]) {
    eventually(&format!("the column {title} to be {cells:?}"), || {
        (window.script(COLUMN, vec![json!(title)]) == json!(cells)).then_some(())
    });
}

fn line(name: &str) -> String {
    format!("{GRID}//*[@aria-rowindex][.{}]", exactly("*", name))
}

#[track_caller]
fn see_selected(window: &Window, name: &str) {
    window.wait_for(&(line(name) + "[@aria-selected='true']"));
}

#[track_caller]
fn pick(window: &Window, picker: &str, text: &str) {
    window.press(picker);
    window.wait_for(DIALOG);
    window.type_line(text);
    window.wait_until_gone(DIALOG);
}

fn pods_are_live(window: &Window, plane: &ControlPlane) {
    window.open_cluster("east", "Resources");
    see_column(window, "NAME", &["ledger", "web-1", "web-2"]);
    see_column(window, "STATUS", &["Pending", "Running", "Pending"]);
    window.wait_for(&format!("{GRID}[@aria-rowcount='4']"));

    apply(plane, vec![pod("shop", "cart", "cart")]);
    report(plane, "web-2", json!({ "waiting": { "reason": "CrashLoopBackOff" } }), 12);
    see_column(window, "NAME", &["ledger", "cart", "web-1", "web-2"]);
    window.see(&(line("web-2") + "//*[@class='state bad']"), "CrashLoopBackOff");
    window.see(FOOTER, "Live");
    window.screenshot("resources");
}

fn rows_are_filtered_and_sorted(window: &Window) {
    window.keys(&["slash", "c", "r", "a", "s", "h"]);
    see_column(window, "NAME", &["web-2"]);
    window.see(FOOTER, "1 of 4 rows");
    window.keys(&["x"]);
    window.see(PAGE, "Nothing matches");
    window.screenshot("resources-no-match");
    window.press("Clear filters");

    window.fill("Label selector", "app in (db, cart)");
    see_column(window, "NAME", &["ledger", "cart"]);
    window.fill("Label selector", "app in (db");
    window.wait_for(&note_of("Label selector"));
    window.screenshot("resources-bad-selector");
    window.fill("Label selector", "");
    window.wait_until_gone(&note_of("Label selector"));

    pick(window, "Namespace", "shop");
    see_column(window, "NAME", &["cart", "web-1", "web-2"]);
    window.press("RESTARTS");
    window.press("RESTARTS");
    window.see("//*[@role='columnheader'][@aria-sort='descending']", "RESTARTS");
    see_column(window, "RESTARTS", &["12", "9", "0"]);
    window.click(&(exactly("label", "Wide") + "/input"));
    see_column(window, "NODE", &["worker-1"; 3]);
    window.screenshot("resources-wide");
    window.click(&(exactly("label", "Wide") + "/input"));
}

fn the_selection_follows_its_object(window: &Window, plane: &ControlPlane) {
    window.keys(&["Down", "Down", "Return"]);
    see_selected(window, "web-1");
    window.see(&format!("{PANEL}//h2"), "web-1");
    report(plane, "web-1", json!({ "running": {} }), 20);
    see_column(window, "NAME", &["web-1", "web-2", "cart"]);
    see_selected(window, "web-1");
    window.screenshot("resources-details");

    window.keys(&["Down"]);
    window.see(&format!("{PANEL}//h2"), "web-2");
    window.keys(&["Escape"]);
    window.wait_until_gone(PANEL);
    plane.kubectl(&["-n", "shop", "delete", "pod", "cart", "--force"]);
    see_column(window, "NAME", &["web-1", "web-2"]);
}

fn a_long_table_is_walked(window: &Window) {
    window.keys(&["colon"]);
    window.wait_for(DIALOG);
    window.type_line("cm");
    window.wait_for(&format!("{GRID}[@aria-rowcount='{}']", SETTINGS + 1));
    eventually("the table to have the focus", || {
        (window.script("return document.activeElement.role", Vec::new()) == "grid").then_some(())
    });
    window.keys(&["End", "Up"]);
    see_selected(window, "setting-258");
    assert!(window.texts(&format!("{GRID}//*[@aria-rowindex]")).len() < 60);
    window.keys(&["Home", "Down"]);
    see_selected(window, "setting-001");
    window.script("document.querySelector('[role=grid]').scrollTop = 1e6", Vec::new());
    window.wait_for(&line("setting-259"));
    window.keys(&["slash", "1", "7", "7", "Return", "Return"]);
    window.see(&format!("{PANEL}//h2"), "setting-177");
}

fn custom_kinds_are_listed(window: &Window, plane: &ControlPlane) {
    let metadata = json!({ "namespace": "shop", "name": "gear" });
    apply(
        plane,
        vec![
            json!({ "apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata, "note": MARKUP }),
        ],
    );
    plane.apply(
        "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.broken.example.com},
          spec: {group: broken.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 100,
            service: {namespace: default, name: missing}}}",
    );
    eventually("the broken API to be announced", || {
        plane.kubectl(&["get", "--raw", "/apis"]).contains("broken.example.com").then_some(())
    });
    window.press("Kind");
    window.see(DIALOG, "broken.example.com/v1");
    window.screenshot("resources-kinds");
    window.type_line("wg");
    see_column(window, "NOTE", &[MARKUP]);
    assert_eq!(window.script("return document.querySelectorAll('b, img[src=x]').length", Vec::new()), 0);

    pick(window, "Kind", "gadgets");
    window.see(PAGE, "gadgets cannot be listed");
    window.screenshot("resources-failed");
}

fn links_lead_to_objects(window: &Window) {
    window.keys(&["ctrl+k"]);
    window.see(DIALOG, "Deployments");
    window.screenshot("resources-palette");
    window.type_line("deploy");
    window.see(PAGE, "No Deployments in shop");

    window.press("Overview");
    window.click(&(row("Nodes", "worker-1") + "//button"));
    see_selected(window, "worker-1");
    window.see(&format!("{PANEL}//h2"), "worker-1");
    window.press("Namespaces");
    window.fill("Filter namespaces", "team-59");
    window.click(&(row("Namespaces", "team-59") + "//button"));
    // It is too far down to be drawn, unless the table scrolls to it.
    see_selected(window, "team-59");
    window.see(&format!("{PANEL}//h2"), "team-59");
}

fn clusters_share_a_table(window: &Window) {
    window.go("Resources");
    window.wait_for(&exactly("h1", "Resources"));
    window.fill("Filter rows", "web-");
    see_column(window, "CLUSTER", &["east", "east", "west"]);
    window.press("Clusters");
    window.click(&format!("{DIALOG}{}", button("east")));
    see_column(window, "NAME", &["web-far"]);
    window.screenshot("resources-clusters");
    window.press("All");
    window.keys(&["Escape"]);
    see_column(window, "NAME", &["web-1", "web-2", "web-far"]);
}

fn an_outage_is_shown_and_outlived(window: &Window, plane: &ControlPlane) {
    let stale = |name: &str| line(name) + &named("Stale");
    plane.kill_api_server();
    window.see(&format!("{PAGE}//*[@role='status']"), "The rows of east are stale: last live");
    window.see(&format!("{PAGE}//*[@role='status']"), &plane.port().to_string());
    window.wait_for(&format!("{}/..", stale("web-1")));
    window.see(FOOTER, "1 of 2 clusters live");
    assert!(window.texts(&format!("{}/..", stale("web-far"))).is_empty());
    assert!(window.texts(DIALOG).is_empty());
    window.screenshot("resources-stale");

    plane.restart_api_server();
    apply(plane, vec![pod("shop", "web-3", "web")]);
    see_column(window, "NAME", &["web-1", "web-2", "web-3", "web-far"]);
    window.wait_until_gone(&format!("{}/..", named("Stale")));
    window.see(FOOTER, "Live");
    assert!(!window.wait_for(PAGE).contains("stale"));
}

fn a_silence_is_shown_and_outlived(window: &Window, plane: &ControlPlane) {
    plane.silence_api_server_while(|| {
        window.see(&format!("{PAGE}//*[@role='status']"), "The rows of east are stale");
        window.see(FOOTER, "1 of 2 clusters live");
        assert!(window.texts(DIALOG).is_empty());
    });
    window.wait_until_gone(&format!("{}/..", named("Stale")));
    window.see(FOOTER, "Live");
}

fn a_sleep_is_noticed_and_outlived(window: &Window, computer: &Computer, plane: &ControlPlane) {
    computer.freeze_app_while(|| {
        plane.kubectl(&["-n", "shop", "delete", "pod", "web-3", "--force"]);
        // The length of the sleep itself, not a wait for anything.
        std::thread::sleep(std::time::Duration::from_secs(11));
    });
    eventually("the app to notice the sleep", || {
        let mut logs = std::fs::read_dir(computer.data().join("logs")).unwrap().flatten();
        logs.find(|log| std::fs::read_to_string(log.path()).unwrap().contains("the computer has slept"))
    });
    see_column(window, "NAME", &["web-1", "web-2", "web-far"]);
    apply(plane, vec![pod("shop", "web-4", "web")]);
    see_column(window, "NAME", &["web-1", "web-2", "web-4", "web-far"]);
    window.see(FOOTER, "Live");
    assert!(window.texts(DIALOG).is_empty());
}

fn a_confined_user_gets_their_namespace(window: &Window, computer: &Computer, plane: &ControlPlane) {
    plane.kubectl(&["-n", "billing", "create", "role", "look", "--verb=get,list,watch", "--resource=pods"]);
    plane.kubectl(&["-n", "billing", "create", "rolebinding", "look", "--role=look", "--user=alice"]);
    let alice = Context::of("accounting", plane, json!({ "token": plane.user_token("alice") }));
    computer.connect(&kubeconfig(&[Context { namespace: Some("billing"), ..alice }]));
    window.open_cluster("accounting", "Resources");
    see_column(window, "NAME", &["ledger"]);
    window.see(FOOTER, "Not allowed in all namespaces");

    window.press("Namespace");
    window.see(DIALOG, "may not list namespaces");
    window.screenshot("resources-confined");
    window.type_line("shop");
    window.wait_for(&exactly("p", "Not allowed"));
}
