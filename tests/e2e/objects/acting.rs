//! The controls, and what holds them back: rights, marks, and a changed uid.

use keelyard_testbed::ControlPlane;
use serde_json::json;

use super::shop::read;
use super::{PANEL, open, show_kind};
use crate::support::Window;
use crate::support::find::{DIALOG, TOASTS, button, choice, fact, field, named, row};

const PROMPT: &str = "Type the production cluster's name";

pub fn a_workload_is_scaled_and_restarted(window: &Window, plane: &ControlPlane) {
    show_kind(window, "deployments");
    open(window, "web");
    window.press("Scale…");
    window.fill("Replicas", "5");
    window.screenshot("object-scale");
    window.press("Scale");
    window.see(TOASTS, "Scaled web to 5 replicas");
    assert_eq!(read(plane, "deployment/web", ".spec.replicas"), "5");

    window.press("Restart…");
    window.press("Restart");
    window.see(TOASTS, "Restarting web");
    assert!(read(plane, "deployment/web", ".spec.template.metadata.annotations").contains("restartedAt"));

    window.press("YAML");
    window.press("Fill the page");
    window.see(&named("YAML"), "replicas: 5");
    let layout = "const style = (part) => getComputedStyle(document.querySelector(part));
                  return [style('.cm-scroller').display, style('[role=grid]').visibility]";
    assert_eq!(window.script(layout, Vec::new()), json!(["flex", "hidden"]));
    window.press("Find in the YAML");
    window.wait_for(&field("Find"));
    window.type_line("image");
    window.see("//*[contains(@class, 'cm-searchMatch-selected')]", "image");
    window.screenshot("object-yaml");
    window.press("Show the table again");
}

pub fn a_replacement_is_not_deleted(window: &Window, plane: &ControlPlane) {
    open(window, "spare");
    window.press("Delete…");
    for (title, words) in
        [("Cluster", "shop-eu"), ("Namespace", "shop"), ("Kind", "ConfigMap"), ("Name", "spare")]
    {
        assert_eq!(window.wait_for(&format!("{DIALOG}{}", fact(title))), words);
    }
    plane.kubectl(&["-n", "shop", "delete", "configmap", "spare"]);
    plane.kubectl(&["-n", "shop", "create", "configmap", "spare"]);
    window.see(PANEL, "spare was replaced");
    window.press("Delete");
    window.wait_for(&format!("{DIALOG}//*[@role='alert']"));
    assert_eq!(read(plane, "configmap/spare", ".metadata.name"), "spare");
    window.press("Cancel");
    window.screenshot("object-replaced");

    window.press("Show the new one");
    window.press("Delete…");
    window.press("Delete");
    window.see(PANEL, "spare is gone");
    assert_eq!(read(plane, "configmap/spare", ".metadata.name"), "");
}

pub fn controls_follow_the_rights(window: &Window) {
    window.open_cluster("as-alice", "Resources");
    show_kind(window, "deployments");
    open(window, "web");
    assert!(refusal(window, "Edit").contains("\"update\" on deployments"));
    assert!(refusal(window, "Delete…").contains("\"delete\" on deployments"));
    window.screenshot("object-refused");
    assert_eq!(window.texts(&(named("Controls") + "/button[not(@aria-disabled)]")), ["Scale…"]);
    window.see(PANEL, "You are not allowed to list them");
    window.press("Logs");
    window.see(PANEL, "\"get\" on pods/log");
}

pub fn a_read_only_cluster_offers_no_change(window: &Window) {
    toggle_mark(window, "Read-only", "On");
    window.open_cluster("shop-eu", "Resources");
    show_kind(window, "deployments");
    open(window, "web");
    for control in ["Edit", "Scale…", "Restart…", "Delete…"] {
        assert!(refusal(window, control).contains("read-only"), "{control}");
    }
    toggle_mark(window, "Read-only", "Off");
}

pub fn production_asks_for_the_name(window: &Window, plane: &ControlPlane) {
    toggle_mark(window, "Production", "On");
    window.open_cluster("shop-eu", "Resources");
    show_kind(window, "nodes");
    open(window, "worker-1");
    window.press("Delete…");
    window.see(DIALOG, "without being drained");
    window.fill("Type the Node's name to confirm", "worker-");
    assert!(!window.is_enabled(&button("Delete")));
    window.fill("Type the Node's name to confirm", "worker-1");
    assert!(window.is_enabled(&button("Delete")));
    window.screenshot("object-delete");
    window.press("Cancel");

    window.press("Cordon…");
    window.press("Cordon");
    window.wait_for(&field(PROMPT));
    window.press("Cancel");
    window.wait_for(&(button("Cordon") + "[not(@aria-disabled)]"));
    assert!(window.texts(&format!("{DIALOG}//*[@role='alert']")).is_empty());
    assert_eq!(read(plane, "node/worker-1", ".spec.unschedulable"), "");

    window.press("Cordon");
    confirm_production(window);
    window.press("Uncordon…");
    assert_eq!(read(plane, "node/worker-1", ".spec.unschedulable"), "true");
    window.press("Uncordon");
    confirm_production(window);
    window.wait_for(&button("Cordon…"));
    assert_eq!(read(plane, "node/worker-1", ".spec.unschedulable"), "");
}

/// The cluster is still marked as production, so a second prompt would hold each drain up.
pub fn a_node_is_drained(window: &Window, plane: &ControlPlane) {
    window.press("Drain…");
    window.see(&format!("{DIALOG}//*[@role='status'][contains(., 'Lost for good')]"), "shop/by-hand");
    assert!(!window.is_enabled(&button("Drain")));
    window.click(&choice("Drain it, and lose what is listed above"));
    window.screenshot("object-drain-plan");
    window.press("Drain");
    confirm_production(window);
    window.see(&row("Pods left", "shop/web-1"), "keep-web");
    window.see(DIALOG, "1 pod left");
    window.screenshot("object-drain");
    window.press("Stop");
    window.see(DIALOG, "Stopped, with 1 pod left");
    assert_eq!(read(plane, "pods", ".items[*].metadata.name"), "web-1");

    plane.kubectl(&["-n", "shop", "delete", "pdb", "keep-web"]);
    window.press("Plan again");
    window.press("Drain");
    confirm_production(window);
    window.see(DIALOG, "The node is drained");
    assert_eq!(read(plane, "pods", ".items[*].metadata.name"), "");
    assert_eq!(read(plane, "node/worker-1", ".spec.unschedulable"), "true");
    window.keys(&["Escape"]);
    window.wait_until_gone(DIALOG);
    window.wait_for(&button("Uncordon…"));
}

/// Tabs to a refused control, and gives the reason that then shows.
fn refusal(window: &Window, title: &str) -> String {
    let control = format!("{PANEL}{}[@aria-disabled]", button(title));
    window.wait_for(&control);
    let before = window.texts(&format!("{control}/preceding-sibling::button")).len();
    window.script("document.querySelector('[aria-label=\"Close the panel\"]').focus()", Vec::new());
    window.keys(&vec!["Tab"; before + 1]);
    window.wait_for(&format!("//*[@id={control}/@aria-describedby]"))
}

fn toggle_mark(window: &Window, mark: &str, to: &str) {
    window.open_cluster("shop-eu", "Settings");
    window.press(mark);
    window.see(&format!("//*[@role='switch'][@aria-label='{mark}'][@aria-checked='{}']/..", to == "On"), to);
}

fn confirm_production(window: &Window) {
    window.fill(PROMPT, "shop-eu");
    window.press("Confirm");
}
