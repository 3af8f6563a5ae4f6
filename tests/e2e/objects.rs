//! Reading, editing and acting on single objects.

mod acting;
mod editing;
mod shop;

use keelyard_testbed::ControlPlane;
use serde_json::json;

use crate::support::find::{DIALOG, button, exactly, fact, named, row};
use crate::support::kubeconfigs::{Context, kubeconfig};
use crate::support::{Computer, Window, alone};

const PANEL: &str = "//aside[@aria-label='Object']";
const MARKUP: &str = "<img src=x onerror=alert(1)><b>bold</b>";
const PASSWORD: &str = "correct-horse";
const PASSWORD_IN_BASE64: &str = "Y29ycmVjdC1ob3JzZQ==";

#[test]
fn objects_are_read_edited_and_acted_on() {
    let _turn = alone();
    let plane = ControlPlane::start();
    shop::populate(&plane);
    let computer = Computer::with_keychain();
    computer.connect(&kubeconfig(&[
        Context::admin("shop-eu", &plane),
        Context::of("as-alice", &plane, json!({ "token": plane.user_token("alice") })),
    ]));
    let window = computer.launch();
    window.open_cluster("shop-eu", "Resources");

    details_lead_to_the_owner(&window);
    acting::a_workload_is_scaled_and_restarted(&window, &plane);
    editing::an_edit_is_reviewed_and_saved(&window, &plane);
    editing::a_conflict_is_settled(&window, &plane);
    acting::a_replacement_is_not_deleted(&window, &plane);
    a_secret_is_hidden_until_asked_for(&window);
    acting::controls_follow_the_rights(&window);
    acting::a_read_only_cluster_offers_no_change(&window);
    acting::production_asks_for_the_name(&window, &plane);
    acting::a_node_is_drained(&window, &plane);

    plane.kill_api_server();
    window.see(PANEL, "Not live: last read at");
    window.screenshot("object-not-live");
    window.quit();
}

fn table_row(name: &str) -> String {
    format!("//*[@role='grid']{}", exactly("*[@role='gridcell']", name))
}

fn show_kind(window: &Window, kind: &str) {
    window.press("Kind");
    window.wait_for(DIALOG);
    window.type_line(kind);
    window.wait_until_gone(DIALOG);
}

fn open(window: &Window, name: &str) {
    window.click(&table_row(name));
    window.wait_for(&format!("{PANEL}{}", exactly("h2", name)));
}

fn details_lead_to_the_owner(window: &Window) {
    open(window, "web-1");
    let header = window.see(&format!("{PANEL}/header"), "Delete");
    assert!(
        ["Pod", "Namespace shop", "Cluster shop-eu"].iter().all(|words| header.contains(words)),
        "{header}"
    );
    window.see(&row("Containers", "main"), "3 restarts");
    window.see(&row("Conditions", "Ready"), "True");
    window.see(&row("Conditions", "example.com/Warm"), &format!("CacheEmpty: {MARKUP}"));
    window.see(&row("Events", "Unhealthy"), MARKUP);
    window.see(&row("Annotations", "note"), MARKUP);
    assert_eq!(window.script("return document.querySelectorAll('aside img, aside b').length", Vec::new()), 0);
    window.screenshot("object-details");

    window.click(&(fact("Owned by") + &button("web")));
    window.see(&format!("{PANEL}/header"), "Deployment");
    window.press("Show its pods");
    window.wait_for(&table_row("web-1"));
    assert!(window.texts(&table_row("by-hand")).is_empty());
    window.go("Fleet");
    window.open_cluster("shop-eu", "Resources");
}

fn a_secret_is_hidden_until_asked_for(window: &Window) {
    let is_on_page = || {
        let page = window.script("return document.body.innerHTML", Vec::new()).to_string();
        page.contains(PASSWORD) || page.contains(PASSWORD_IN_BASE64)
    };
    show_kind(window, "secrets");
    open(window, "login");
    window.see(&row("Values", "password"), "13 B");
    assert!(!is_on_page());
    window.press("Reveal password");
    window.see(&row("Values", "password"), PASSWORD);
    window.screenshot("object-secret");

    window.press("YAML");
    window.see(&named("YAML"), "password");
    assert!(!is_on_page());
    window.press("Reveal values");
    window.see(&named("YAML"), PASSWORD_IN_BASE64);

    open(window, "other");
    window.press("YAML");
    window.see(&named("YAML"), "name: other");
    window.see(PANEL, "Its values are left out");
    open(window, "login");
    window.press("YAML");
    window.see(&named("YAML"), "name: login");
    assert!(!is_on_page());
}
