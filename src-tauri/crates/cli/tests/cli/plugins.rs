use keelyard_testbed::{assert_no_secret_in, eventually};
use serde_json::{Value, json};

use crate::computer::*;

/// Counts its runs, records its environment, and hands out what the file `issue` holds.
const PLUGIN: &str = r#"cd "$HOME"; echo run >> runs; env > environment; sleep 0.3
[ -s issue ] || { echo "Your session has ended." >&2; exit 1; }
printf '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":%s}' "$(cat issue)""#;

fn plugin(computer: &Computer, argument: &str) -> Value {
    json!({"exec": {
        "apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never",
        "command": "sh", "args": [computer.write("plugin.sh", PLUGIN), argument], "env": [{"name": "REGION", "value": "north"}],
    }})
}

fn issue(computer: &Computer, token: &str, year: u32) {
    computer
        .write("issue", json!({"token": token, "expirationTimestamp": format!("{year}-01-01T00:00:00Z")}));
}

fn runs(computer: &Computer) -> usize {
    std::fs::read_to_string(computer.path("runs")).map_or(0, |runs| runs.lines().count())
}

#[test]
fn runs_only_with_consent_and_asks_again_when_it_changes() {
    let computer = Computer::new();
    issue(&computer, server().user_token("alice"), 2100);
    let file = computer.write("config", kubeconfig("sso", plugin(&computer, "first")));
    let refusal = computer.run(&["connect", &file]).fails("--allow-exec");
    assert!(refusal.contains("REGION=north sh") && refusal.contains("plugin.sh first"), "{refusal}");
    assert_eq!((runs(&computer), computer.names(&[]).len()), (0, 0));

    computer.ok(&["connect", &file, "--allow-exec"]);
    computer.ok(&["connect", &file]);
    assert_eq!(computer.json(&["status", "sso"])["health"], "healthy");
    assert_eq!(runs(&computer), 1, "the test's credential is kept until it expires");
    assert!(!std::fs::read_to_string(computer.path("environment")).unwrap().contains(PASSPHRASE));
    assert_eq!(computer.json(&["vault", "credentials"])[0]["expiresAt"], "2100-01-01T00:00:00Z");
    assert_no_secret_in(&computer.data(), &[server().user_token("alice")]);

    computer.write("config", kubeconfig("sso", plugin(&computer, "second")));
    computer.ok(&["status"]);
    computer.run(&["connect", &file]).fails("plugin.sh second");
    assert_eq!(runs(&computer), 1);
}

#[test]
fn processes_and_clusters_that_share_a_credential_share_one_run() {
    let computer = Computer::new();
    issue(&computer, server().admin_token(), 2100);
    let mut config = many_contexts(["a", "b", "c"]);
    config["users"][0]["user"] = plugin(&computer, "");
    computer.ok(&["connect", &computer.write("config", config), "--all", "--allow-exec"]);
    assert_eq!(runs(&computer), 0);
    std::thread::scope(|scope| {
        for name in ["a", "b", "c", "a"] {
            scope.spawn(|| {
                assert_eq!(computer.json(&["credential", name])["status"]["token"], server().admin_token())
            });
        }
    });
    assert_eq!(runs(&computer), 1);
    assert_eq!(computer.json(&["vault", "credentials"])[0]["users"].as_array().unwrap().len(), 3);
}

#[test]
fn renews_after_expiry_or_a_rejection_and_reports_a_failure() {
    let computer = Computer::new();
    let file = computer.write("config", kubeconfig("sso", plugin(&computer, "")));
    computer.ok(&["connect", &file, "--all", "--allow-exec"]);
    let status = computer.json(&["status", "sso"]);
    assert_eq!((&status["health"], runs(&computer)), (&json!("needs-sign-in"), 1), "{status}");
    computer.run(&["sign-in", "sso"]).fails("Your session has ended.");
    assert_no_secret_in(&computer.data(), &["Your session has ended"]);

    issue(&computer, "expired", 2001);
    computer.ok(&["credential", "sso"]);
    issue(&computer, "revoked", 2100);
    assert_eq!(computer.json(&["credential", "sso"])["status"]["token"], "revoked");
    issue(&computer, server().admin_token(), 2100);
    assert_eq!(computer.json(&["status", "sso"])["health"], "healthy");
    assert_eq!(runs(&computer), 5);
}

#[test]
fn a_backup_approves_no_program() {
    let (sender, receiver) = (Computer::new(), Computer::new());
    issue(&receiver, server().admin_token(), 2100);
    sender.ok(&[
        "connect",
        &sender.write("config", kubeconfig("sso", plugin(&receiver, ""))),
        "--all",
        "--allow-exec",
    ]);
    sender.pipe(&["backup", "create", "all.age"], "between us two\n").ok();
    receiver.pipe(&["backup", "restore", &sender.path("all.age")], "between us two\n").ok();

    assert_eq!(receiver.json(&["status", "sso"])["health"], "needs-sign-in");
    receiver.run(&["credential", "sso"]).fails("not approved");
    receiver.run(&["sign-in", "sso"]).fails("--allow-exec");
    assert_eq!(runs(&receiver), 0);
    assert!(receiver.ok(&["sign-in", "sso", "--allow-exec"]).contains("as admin"));
}

#[test]
fn an_approval_does_not_run_a_script_of_the_same_name_in_another_folder() {
    let computer = Computer::new();
    issue(&computer, server().admin_token(), 2100);
    let mut user = plugin(&computer, "");
    user["exec"]["args"][0] = "plugin.sh".into();
    computer.ok(&["connect", &computer.write("config", kubeconfig("sso", user)), "--all", "--allow-exec"]);
    let elsewhere = Computer::new();
    elsewhere.write("plugin.sh", "exit 1");
    let status =
        computer.program(PROGRAM).args(["credential", "sso"]).current_dir(elsewhere.home.path()).output();
    assert!(Ran::from(status.unwrap()).ok().contains(server().admin_token()));
}

#[test]
fn ending_the_command_ends_its_plugin() {
    let computer = Computer::new();
    let user = plugin(&computer, "");
    computer.write("plugin.sh", "echo $$ > pid.new; mv pid.new pid; exec sleep 600");
    computer.ok(&["connect", &computer.write("config", kubeconfig("sso", user)), "--all", "--allow-exec"]);
    let mut command = computer.program(PROGRAM).arg("status").spawn().unwrap();
    let pid = eventually("the plugin to start", || std::fs::read_to_string(computer.path("pid")).ok());
    computer.program("sh").args(["-c", "kill $0", &command.id().to_string()]).status().unwrap();
    assert_eq!(command.wait().unwrap().code(), Some(1));
    let is_gone = || std::fs::read(format!("/proc/{}/cmdline", pid.trim())).unwrap_or_default().is_empty();
    eventually("the plugin to end", || is_gone().then_some(()));
}
