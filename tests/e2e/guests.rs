//! Scoped credentials for guests that another tool makes. One API server is both Harvester and Rancher.

use std::fs;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_clouds::harvester::{Host, Options, User, seed_cloud_credentials};
use keelyard_testbed::{assert_no_secret_in, eventually};

use crate::support::find::{DIALOG, PAGE, TOASTS, button, choice, fact, named, note_of, row};
use crate::support::{Computer, Window, alone};

const COPY: &str = "/api/v1/namespaces/fleet-default/secrets/harvesterconfig-shop";
const GUESTS: &str = "Guest credentials";

#[test]
fn an_account_from_rancher_issues_rotates_and_revokes_a_credential() {
    let _turn = alone();
    let host = Host::start(Options { token_cap: Some(Duration::from_hours(24)), ..Options::default() });
    host.follow("vms");
    host.seed_foreign_guest("other-vms", "legacy", 2);
    seed_cloud_credentials(host.plane(), &host.kubeconfig(User::Admin));
    let computer = Computer::with_keychain();
    let plane = host.plane();
    plane.kubectl(&["create", "clusterrolebinding", "rancher", "--clusterrole=cluster-admin", "--user=dave"]);
    computer.connect(&plane.kubeconfig_with_token("rancher", plane.user_token("dave")));
    let window = computer.launch();
    let status = |token: &str| {
        let claims = "/api/v1/namespaces/vms/persistentvolumeclaims";
        host.send_with_token(token, "GET", claims, "application/json", &[]).0
    };

    missing_rights_are_listed(&window, &host);
    assert!(host.resources("vms").is_empty());
    add_account_from_rancher(&window);

    begin_issuing(&window, &host, "shop");
    window.select("Lifetime", "A number of days");
    window.fill("Days", "0");
    window.press("Issue");
    window.see(&note_of("Days"), "no lifetime");
    window.screenshot("guest-no-lifetime");
    window.fill("Days", "30");
    deliver_and_issue(&window);
    window.see(&fact("Expires"), "in 24 hours");
    window.see(DIALOG, "1 day instead of 30 days");
    let first = save_token(&window, &computer, &host, "first.yaml");
    window.screenshot("guest-issued");
    window.press("Done");
    assert_eq!(status(&first), 200);

    window.go("Vault");
    window.see(&row(GUESTS, "shop"), "in 24 hours");
    window.click(&(row(GUESTS, "shop") + &button("Rotate…")));
    window.see(DIALOG, "The old token stops working");
    window.screenshot("guest-rotate");
    window.press("Rotate");
    let second = save_token(&window, &computer, &host, "second.yaml");
    window.press("Done");
    assert_eq!(status(&second), 200);
    eventually("the old token to be refused", || (status(&first) == 401).then_some(()));

    revoke(&window, "shop");
    window.see(TOASTS, "Revoked the credential of shop");
    window.wait_until_gone(&named(GUESTS));
    assert!(host.resources("vms").is_empty() && host.get(COPY).is_none());
    eventually("the revoked token to be refused", || (status(&second) == 401).then_some(()));

    what_cannot_be_removed_is_named(&window, &host);
    assert_no_secret_in(&computer.data(), &[&first, &second, host.token(User::Admin)]);
    window.quit();
}

fn missing_rights_are_listed(window: &Window, host: &Host) {
    window.go("Accounts");
    window.press("Add an account…");
    window.select("Provider", "Harvester");
    window.fill("Account name", "team");
    window.fill("Kubeconfig", &host.kubeconfig(User::Viewer));
    window.press("Save account");
    window.see(&format!("{DIALOG}//*[@role='alert']//li"), "virtualmachines");
    window.screenshot("guest-account-refused");
    window.fill("Kubeconfig", &host.kubeconfig(User::Owner));
    window.press("Save account");
    window.see(&format!("{PAGE}//*[@role='alert']"), "namespace");
    window.screenshot("guest-limited");
    begin_issuing(window, host, "shop");
    window.fill("Namespace", "vms");
    window.press("Issue");
    window.see(&format!("{DIALOG}//*[@role='alert']//li"), "clusterrolebindings");
    window.screenshot("guest-rights");
    window.press("Cancel");
}

fn add_account_from_rancher(window: &Window) {
    window.press("Add an account…");
    window.select("Provider", "Harvester");
    window.click(&choice("From a connected cluster"));
    assert!(!window.is_enabled(&button("Save account")));
    window.select("Cluster", "rancher");
    window.click(&choice("cattle-global-data:cc-harv1"));
    window.screenshot("guest-account");
    window.press("Save account");
    window.see(&format!("{}//tr[@aria-current='true']", named("Accounts")), "Lab Harvester");
    window.wait_for(&row("Clusters found", "legacy"));
    window.screenshot("guest-none");
    window.press("View");
    window.wait_for(&row("Cloud resources", "legacy-pool1-1"));
    window.screenshot("guest-found");
    window.press("Back to Lab Harvester");
}

fn begin_issuing(window: &Window, host: &Host, guest: &str) {
    window.press("Issue a credential…");
    window.fill("Guest cluster", guest);
    window.fill("Address", &host.url());
}

fn deliver_and_issue(window: &Window) {
    window.select("Namespace", "vms");
    window.click(&choice("Deliver it to Rancher"));
    window.select("Rancher cluster", "rancher");
    window.screenshot("guest-issue");
    window.press("Issue");
}

/// Saves the kubeconfig of the open dialog, checks that Rancher has the same, and gives its token.
fn save_token(window: &Window, computer: &Computer, host: &Host, name: &str) -> String {
    let file = computer.path(name);
    window.press("Save kubeconfig…");
    window.choose_file("^Export", &file);
    window.see(DIALOG, name);
    let copy = BASE64_STANDARD.decode(host.get(COPY).unwrap()["data"]["credential"].as_str().unwrap());
    assert_eq!(fs::read(&file).unwrap(), copy.unwrap());
    let token =
        computer.kubectl(&file, &["config", "view", "--raw", "-o", "jsonpath={.users[0].user.token}"]);
    assert!(!window.wait_for("//body").contains(&token));
    token
}

fn revoke(window: &Window, guest: &str) {
    window.choose_for(&format!("{guest} in vms"), "Revoke…");
    assert!(!window.is_enabled(&format!("{DIALOG}{}", button("Revoke"))));
    window.fill("Type the cluster's name to confirm", guest);
    window.screenshot("guest-revoke");
    window.press("Revoke");
}

/// Without its rights on Rancher, the user cannot remove the copy there.
fn what_cannot_be_removed_is_named(window: &Window, host: &Host) {
    window.go("Accounts");
    begin_issuing(window, host, "blog");
    deliver_and_issue(window);
    window.see(&fact("Expires"), "When revoked");
    window.press("Done");
    window.see(&row(GUESTS, "blog"), "rancher");
    window.screenshot("guest-account-page");
    window.press("Remove Lab Harvester");
    window.see(DIALOG, "Revoke them first");
    window.press("Done");
    host.plane().kubectl(&["delete", "clusterrolebinding", "rancher"]);
    window.go("Vault");
    revoke(window, "blog");
    window.see(&named("Not removed"), "harvesterconfig-blog");
    window.screenshot("guest-left");
    assert!(host.resources("vms").is_empty());
    window.press("Done");
    window.see(&row(GUESTS, "blog"), "Partly revoked");
    window.screenshot("guest-vault");
    window.choose_for("blog in vms", "Forget…");
    window.see(DIALOG, "harvesterconfig-blog");
    window.screenshot("guest-forget");
    window.press("Forget");
    window.wait_until_gone(&named(GUESTS));
}
