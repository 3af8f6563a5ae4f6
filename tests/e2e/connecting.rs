//! Every source of kubeconfigs, and importing again.

use std::fs;

use keelyard_testbed::{ControlPlane, assert_no_secret_in};
use serde_json::json;

use crate::support::find::{PAGE, button, choice, exactly, fact, field, named, row};
use crate::support::kubeconfigs::{Context, certificate_user, kubeconfig};
use crate::support::{Computer, Window, alone};

const ARN: &str = "arn:aws:eks:eu-west-1:123456789012:cluster/payments";

#[test]
fn contexts_come_from_every_source() {
    let _turn = alone();
    let plane = ControlPlane::shared();
    let computer = Computer::with_keychain();
    let broken = Context { server: String::new(), ..Context::admin("half-written", plane) };
    let mut found = [
        Context::admin("staging", plane),
        Context::admin(ARN, plane),
        Context::admin("unwanted", plane),
        broken,
    ];
    let own = computer.write(".kube/config", &kubeconfig(&found));

    let window = computer.launch();
    window.see(&row("Contexts", "half-written"), "Cannot be used");
    for name in ["staging", ARN] {
        window.click(&choice(name));
        window.see(&row("Contexts", name), "Works");
    }
    window.screenshot("first-start");
    window.press("Connect 2 clusters");
    window.see_in_fleet(ARN, "Healthy");
    assert_eq!(computer.cluster_names(), [ARN, "staging"]);
    assert_eq!(fs::read_to_string(&own).unwrap(), kubeconfig(&found));

    let (certificate, key) = plane.client_cert("rotated", &["system:masters"]);
    found[0].user = certificate_user(&certificate, &key);
    fs::write(&own, kubeconfig(&found)).unwrap();
    a_changed_source_is_offered(&window);

    found[1].namespace = Some("payments");
    fs::write(&own, kubeconfig(&found)).unwrap();
    importing_again_updates(&window);
    assert_eq!(computer.cluster_names(), [ARN, "staging"]);

    a_chosen_file_asks_before_reading_others(&window, &computer, plane);
    from_secrets_and_a_hub(&window, plane);
    thousands_are_saved_without_tests(&window, plane);
    window.quit();
    assert_no_secret_in(&computer.data(), &[plane.admin_token(), &key]);
}

#[test]
fn two_hundred_long_names_are_filtered_and_a_fault_far_down_is_shown() {
    let _turn = alone();
    let plane = ControlPlane::shared();
    let computer = Computer::with_keychain();
    let name = |number: usize| format!("{ARN}-settlement-and-reconciliation-production-blue-{number:03}");
    let contexts: Vec<_> = (0..200).map(|number| Context::admin(&name(number), plane)).collect();
    computer.write(".kube/config", &kubeconfig(&contexts));
    let window = computer.launch();
    window.see(PAGE, "200 contexts");
    window.click(&choice(&name(1)));
    window.see(&row("Contexts", &name(1)), "Works");
    window.screenshot("first-start-many");

    window.go("Vault");
    window.see(PAGE, "No credentials yet");
    window.screenshot("vault-empty");
    window.go("Connect a cluster");
    window.click(&choice("Another cluster"));
    window.see(PAGE, "No cluster to read from");
    window.screenshot("connect-no-cluster");

    window.click(&choice("This computer"));
    window.press("Find contexts");
    window.fill("Filter contexts", "green");
    window.see(PAGE, "No context matches.");
    window.screenshot("connect-no-match");
    window.fill("Filter contexts", "blue-1");
    window.see(PAGE, "100 of 200 contexts");
    window.click(&choice("Save without testing"));
    window.click(&named("Tick all"));
    window.see(PAGE, "100 ready");
    window.press("Continue");

    let scroll = |top: u32| {
        window.script("document.querySelector('.scroller').scrollTop = arguments[0]", vec![json!(top)])
    };
    let labels = format!("Labels for {}", name(199));
    window.wait_for(&field(&format!("Name for {}", name(100))));
    scroll(1_000_000);
    window.fill(&labels, "a=1 b=2");
    scroll(0);
    window.wait_until_gone(&field(&labels));
    window.press("Save 100 clusters");
    window.wait_for(&format!("{}[@aria-invalid='true']", field(&labels)));
    window.screenshot("connect-names-many");
    assert!(computer.cluster_names().is_empty());
    window.quit();
}

fn a_changed_source_is_offered(window: &Window) {
    window.see(&row("Needs attention", "staging"), "Source changed");
    window.press("Review update…");
    window.see(&row("Contexts", "staging"), "as rotated");
    window.screenshot("connect-replace");
    window.press("Replace kubeconfig");
    window.see(&fact("Credential"), "Client certificate");
    window.go("Fleet");
    window.see_in_fleet("staging", "Healthy");
    window.wait_until_gone(&named("Needs attention"));
}

fn importing_again_updates(window: &Window) {
    window.go("Connect a cluster");
    window.screenshot("connect-source");
    window.press("Find contexts");
    window.see(&row("Contexts", "staging"), "Already connected as staging");
    window.see(&row("Contexts", ARN), "Update");
    window.click(&choice(ARN));
    window.see(&row("Contexts", ARN), "Works");
    window.screenshot("connect-again");
    window.save_contexts("1 cluster");
    window.open_cluster(ARN, "Overview");
    window.see(&fact("Namespace"), "payments");
}

fn a_chosen_file_asks_before_reading_others(window: &Window, computer: &Computer, plane: &ControlPlane) {
    let token = computer.write("downloads/token", plane.admin_token());
    let context = Context::of("from-file", plane, json!({ "tokenFile": "token" }));
    let file = computer.write("downloads/config.yaml", &kubeconfig(&[context]));
    window.go("Connect a cluster");
    window.click(&choice("A file"));
    window.screenshot("connect-file");
    window.press("Choose a file…");
    window.choose_file("kubeconfig", &file);
    window.see(&row("Contexts", "from-file"), "Needs your consent");
    assert_eq!(window.wait_for(&fact("Files")).trim(), token.to_str().unwrap());
    assert!(!window.is_enabled(&button("Continue")));
    window.press("Allow and test");

    window.press("Continue");
    window.fill("Name for from-file", "staging");
    window.press("Save 1 cluster");
    window.see("//*[@role='alert']", "staging");
    window.fill("Name for from-file", "management");
    window.press("Back");
    window.press("Continue");
    assert_eq!(window.wait_for(&field("Name for from-file")), "management");
    window.press("Save 1 cluster");
    window.see_in_fleet("management", "Healthy");
}

fn from_secrets_and_a_hub(window: &Window, plane: &ControlPlane) {
    let secret = |name: &str, mut metadata: serde_json::Value, data| {
        (metadata["name"], metadata["namespace"]) = (json!(name), json!("vela-system"));
        plane.apply(
            &json!({ "apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data })
                .to_string(),
        );
    };
    plane.kubectl(&["create", "namespace", "vela-system"]);
    secret("tenant-kubeconfig", json!({}), json!({ "value": plane.kubeconfig("tenant") }));
    secret("database", json!({}), json!({ "password": "no kubeconfig" }));
    for (name, alias, region) in [("edge-1", "Lisbon shop", "south"), ("edge-2", "Oslo shop", "north")] {
        let metadata = json!({
            "labels": { "cluster.core.oam.dev/cluster-credential-type": "ServiceAccountToken", "region": region },
            "annotations": { "cluster.core.oam.dev/cluster-alias": alias },
        });
        secret(
            name,
            metadata,
            json!({ "endpoint": plane.url(), "ca.crt": plane.ca_pem(), "token": plane.admin_token() }),
        );
    }
    let read_from_management = || {
        window.go("Connect a cluster");
        window.click(&choice("Another cluster"));
        window.select("Read from", "management");
    };

    read_from_management();
    window.press("Find Secrets");
    assert_eq!(window.see(&named("Secrets"), "tenant").trim(), "vela-system/tenant-kubeconfig");
    window.screenshot("connect-cluster");
    window.press("Read contexts");
    window.save_contexts("1 cluster");
    window.see_in_fleet("tenant", "Healthy");

    read_from_management();
    window.press("Read members");
    window.press("Continue");
    window.fill("Labels for all of them", "tier=edge");
    window.screenshot("connect-names");
    window.press("Save 2 clusters");
    let member = window.see_in_fleet("Oslo shop", "Healthy");
    assert!(member.contains("edge-2") && member.contains("region=north, tier=edge"), "{member}");

    window.open_cluster("staging", "Settings");
    window.press("Mark as hub");
    window.wait_for(&button("Unmark as hub"));
    assert!(!window.is_enabled(&button("Forget…")));
    window.go("Fleet");
    window.see(&(named("Clusters") + "/tbody/tr[1]"), "staging");
}

fn thousands_are_saved_without_tests(window: &Window, plane: &ControlPlane) {
    // With no credential and no TLS each is small, and its watch fails at once on the closed port.
    let closed = keelyard_testbed::Port::reserve();
    let bulk = |number| Context {
        server: format!("http://127.0.0.1:{}", closed.number()),
        ca: String::new(),
        ..Context::of(&format!("bulk-{number:04}"), plane, json!({}))
    };
    let contexts: Vec<_> = (0..2000).map(bulk).collect();
    window.paste_kubeconfig(&kubeconfig(&contexts).replace(['\n', ' '], ""));
    window.click(&choice("Save without testing"));
    window.click(&named("Tick all"));
    window.see(PAGE, "2,000 ready");
    assert!(window.texts(&(named("Contexts") + "/li")).len() < 50);
    window.screenshot("connect-thousands");
    window.save_contexts("2,000 clusters");

    window.wait_for(&exactly("span", "2,006 clusters"));

    window.select("Sort", "By name");
    window.wait_for(&row("Clusters", "bulk-0000"));
    window.script("document.querySelector('.table').scrollTop = 1e9", Vec::new());
    window.wait_for(&row("Clusters", "bulk-1999"));
    assert!(window.texts(&(named("Clusters") + "//tr")).len() < 50);
    window.screenshot("fleet-thousands");
}
