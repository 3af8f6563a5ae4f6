//! Credential plugins, and a user with few rights.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use keelyard_testbed::{ControlPlane, assert_no_secret_in, eventually};
use serde_json::{Value, json};

use crate::support::find::{DIALOG, PAGE, button, fact, named, row};
use crate::support::kubeconfigs::{Context, kubeconfig};
use crate::support::{Computer, Window, alone};

/// Notes each run, then does what the file `mode` beside it says.
const PLUGIN: &str = r#"#!/bin/sh
cd "$(dirname "$0")"
echo $$ >> runs
case $(cat mode) in
    hang) echo "To sign in, open https://sso.example.com/device and type WDJB-MJHT" >&2; exec sleep 600 ;;
    fail) echo "Your SSO session has expired." >&2; exit 1 ;;
esac
printf '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}' "$(cat token)"
"#;

struct Plugin(PathBuf);

impl Plugin {
    fn install(computer: &Computer) -> Self {
        let program = computer.write("sso/sso-login", PLUGIN);
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
        Self(program)
    }

    fn set(&self, file: &str, content: &str) {
        fs::write(self.0.with_file_name(file), content).unwrap();
    }

    /// The process id of each run so far.
    fn runs(&self) -> Vec<String> {
        fs::read_to_string(self.0.with_file_name("runs"))
            .unwrap_or_default()
            .lines()
            .map(String::from)
            .collect()
    }

    fn wait_until_ended(&self) {
        let process = Path::new("/proc").join(self.runs().pop().unwrap()).join("cmdline");
        eventually("the plugin to end", || fs::read(&process).unwrap_or_default().is_empty().then_some(()));
    }

    fn user(&self, profile: &str) -> Value {
        json!({ "exec": {
            "apiVersion": "client.authentication.k8s.io/v1",
            "interactiveMode": "Never",
            "command": self.0,
            "args": ["get-token", "--cluster", "payments"],
            "env": [{ "name": "SSO_PROFILE", "value": profile }],
        }})
    }
}

#[test]
fn plugins_need_consent_and_confined_users_see_their_namespace() {
    let _turn = alone();
    let plane = ControlPlane::shared();
    let computer = Computer::with_keychain();
    let plugin = Plugin::install(&computer);
    let window = computer.launch();

    // A service account's token can be revoked, as a sign-in's can.
    plane.kubectl(&["create", "serviceaccount", "sso"]);
    let token = plane.kubectl(&["create", "token", "sso"]);
    plugin.set("token", token.trim());
    a_plugin_runs_only_once_allowed(&window, plane, &plugin);
    window.quit();

    plane.kubectl(&["delete", "serviceaccount", "sso"]);
    plugin.set("mode", "fail");
    let window = computer.launch();
    a_failed_sign_in_waits_for_a_click(&window, plane, &plugin);
    a_changed_plugin_needs_consent_again(&window, plane, &plugin);
    a_confined_user_sees_their_namespace(&window, plane);
    window.quit();
    assert_no_secret_in(&computer.data(), &[token.trim(), plane.admin_token(), plane.user_token("alice")]);
}

fn a_plugin_runs_only_once_allowed(window: &Window, plane: &ControlPlane, plugin: &Plugin) {
    plugin.set("mode", "hang");
    window.paste_kubeconfig(&kubeconfig(&[Context::of("payments", plane, plugin.user("work"))]));
    let context = row("Contexts", "payments");
    window.see(&context, "Needs your consent");
    window.see(&fact("Command"), plugin.0.to_str().unwrap());
    assert_eq!(window.texts(&(fact("Arguments") + "/code")), ["get-token", "--cluster", "payments"]);
    window.see(&fact("Environment"), "SSO_PROFILE=work");
    window.screenshot("connect-consent");
    assert!(plugin.runs().is_empty());

    window.press("Allow and test");
    window.see(&context, "WDJB-MJHT");
    window.screenshot("connect-plugin-output");
    window.press("Cancel");
    window.see(&context, "Not tested");
    plugin.wait_until_ended();

    plugin.set("mode", "work");
    window.press("Test");
    window.see(&context, "as system:serviceaccount:default:sso");
    window.save_contexts("1 cluster");
    window.see_in_fleet("payments", "Healthy");
    assert_eq!(plugin.runs().len(), 2, "the test's sign-in is kept for the watch");
}

fn a_failed_sign_in_waits_for_a_click(window: &Window, plane: &ControlPlane, plugin: &Plugin) {
    window.see_in_fleet("payments", "Needs sign-in");
    let runs = plugin.runs().len();
    window.open_cluster("payments", "Namespaces");
    window.wait_for("//*[@role='alert']");
    window.press("Overview");
    window.see(PAGE, "Your SSO session has expired.");
    window.screenshot("cluster-needs-sign-in");
    window.go("Fleet");
    window.wait_for(&(named("Needs attention") + &button("Sign in")));
    assert_eq!(plugin.runs().len(), runs, "only a click runs a plugin that has failed");

    plugin.set("mode", "hang");
    window.press("Sign in");
    window.see(DIALOG, "WDJB-MJHT");
    window.screenshot("sign-in");
    window.press("Cancel");
    plugin.wait_until_ended();

    plugin.set("mode", "work");
    plugin.set("token", plane.admin_token());
    window.press("Sign in");
    window.wait_until_gone(DIALOG);
    window.see_in_fleet("payments", "Healthy");
}

fn a_changed_plugin_needs_consent_again(window: &Window, plane: &ControlPlane, plugin: &Plugin) {
    let runs = plugin.runs().len();
    let contexts = [
        Context::of("payments", plane, plugin.user("other")),
        Context::of("billing", plane, plugin.user("billing")),
    ];
    window.paste_kubeconfig(&kubeconfig(&contexts));
    window.see(&row("Contexts", "payments"), "SSO_PROFILE=other");
    window.press("Review 2 for consent…");
    window.see(DIALOG, "SSO_PROFILE=billing");
    window.screenshot("connect-consent-all");
    assert_eq!(plugin.runs().len(), runs);
    window.press("Allow all");
    window.save_contexts("2 clusters");
    window.see_in_fleet("billing", "Healthy");
}

fn a_confined_user_sees_their_namespace(window: &Window, plane: &ControlPlane) {
    plane.kubectl(&["create", "namespace", "shop"]);
    plane.kubectl(&["-n", "shop", "create", "role", "look", "--verb=get,list,watch", "--resource=pods"]);
    plane.kubectl(&["-n", "shop", "create", "rolebinding", "look", "--role=look", "--user=alice"]);
    plane.apply(
        "{apiVersion: v1, kind: Pod, metadata: {name: checkout, namespace: shop}, spec: {nodeName: somewhere,
          containers: [{name: web, image: web, resources: {requests: {cpu: 250m, memory: 512Mi}}}]}}",
    );
    let alice = Context::of("shop", plane, json!({ "token": plane.user_token("alice") }));
    window.paste_kubeconfig(&kubeconfig(&[Context { namespace: Some("shop"), ..alice }]));
    window.save_contexts("1 cluster");
    let summary = window.see_in_fleet("shop", "Not allowed");
    assert!(summary.contains("Healthy") && !summary.contains("0%"), "{summary}");

    window.open_cluster("shop", "Overview");
    window.see(&(named("CPU") + &fact("Requested")), "0.25");
    window.see(&(named("Memory") + &fact("Requested")), "512 MiB");
    window.see(&row("Pods", "checkout"), "Pending");
    window.see(&fact("Storage classes"), "Not allowed");
    window.screenshot("cluster-confined");

    window.press("Namespaces");
    window.see(PAGE, "Not allowed");
    window.press("New namespace…");
    window.fill("Name", "mine");
    window.press("Create");
    let refusal = window.wait_for(&format!("{DIALOG}//*[@role='alert']"));
    assert!(refusal.contains("create") && refusal.contains("namespaces"), "{refusal}");
    window.screenshot("namespace-refused");
}
