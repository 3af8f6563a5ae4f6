//! The JSON and exit codes of the commands that ask no server, on the first release's database.

use serde_json::Value;

use crate::fixture::{BACKUP_PASSPHRASE, Fixture, SHARED_BACKUP};
use crate::transcript::Transcript;

const FIRST: &str = "0.1.0";

#[test]
fn json_of_what_is_stored() {
    let mut it = Transcript::of(Fixture::of(FIRST).user());
    for line in [
        "list",
        "list --forgotten",
        "spec ssh",
        "spec threefold",
        "spec adopted-ack",
        "mark hub",
        "history hub --since 36500d",
        "account list",
        "guest list",
        "vault status",
        "vault credentials",
        "file threefold",
        "credential made-up",
        "kubeconfig made-up",
        "kubeconfig made-up --embed",
        "kubeconfig made-up --file made-up.yaml",
    ] {
        it.value(line);
    }
    // The fixture's `expected.json` has all of them.
    let mut operations = it.user.json("operation list");
    let is_sample = |operation: &Value| {
        ["local", "failed", "waiting"].iter().any(|name| operation["clusterName"] == *name)
    };
    operations.as_array_mut().unwrap().retain(is_sample);
    it.add_value("operation list", &operations);
    it.shape("file threefold wireguard");
    it.shape("guest kubeconfig active");
    it.assert_is_snapshot("json_stored");
}

#[test]
fn json_of_changes_to_what_is_stored() {
    let fixture = Fixture::of(FIRST);
    let mut it = Transcript::of(fixture.user());
    for line in ["mark plugin --production", "mute oidc", "unmute", "forget made-up", "forget token-file"] {
        it.value(line);
    }
    for line in
        ["edit oidc --alias Main", "hub hub --unset", "detach attached", "guest forget partly-revoked"]
    {
        it.shape(line);
    }
    it.user.computer.home.write(SHARED_BACKUP, fixture.read(SHARED_BACKUP));
    it.shape_with(&format!("backup restore {SHARED_BACKUP}"), BACKUP_PASSPHRASE);
    // It reads every stored kubeconfig and sign-in.
    it.shape_with("backup create new.age", BACKUP_PASSPHRASE);
    it.shape_with("vault use-passphrase", "another made-up passphrase");
    // The passphrase in the environment no longer opens it.
    it.shape("vault start-over --yes");
    it.assert_is_snapshot("json_changes");
}

#[test]
fn a_failure_gives_its_exit_code_and_no_result() {
    let mut it = Transcript::of(Fixture::of(FIRST).user());
    it.user.computer.write("typo.yaml", "{name: demo, provider: local, setings: {}}");
    it.user.computer.write("nowhere.yaml", "{name: demo, provider: nowhere}");
    for (line, code) in [
        ("status nothing", 1),
        ("plan -f typo.yaml", 1),
        ("plan -f nowhere.yaml", 1),
        ("connect missing.yaml", 1),
        ("forget hub", 1),
        ("account remove hetzner", 1),
        ("vault start-over", 2),
        ("list --limit many", 2),
        ("forget", 2),
        ("unknown", 2),
    ] {
        let ran = it.user.run(&format!("-o json {line}"));
        assert_eq!((ran.code, ran.stdout.as_str()), (code, ""), "{line}: {}", ran.stderr);
        it.add(line, &format!("{}exit code {code}", ran.stderr));
    }
    it.assert_is_snapshot("failures");
}
