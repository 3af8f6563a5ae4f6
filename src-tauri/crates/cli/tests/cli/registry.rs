use serde_json::json;

use crate::computer::*;

fn with_clusters(names: &[&str]) -> Computer {
    let computer = Computer::new();
    computer.ok(&["connect", &computer.write("config", many_contexts(names)), "--all"]);
    computer
}

#[test]
fn lists_newest_first_with_search_labels_and_pages_and_needs_no_vault() {
    let mut computer = with_clusters(&["production-europe", "staging", "production-asia", "lab"]);
    computer.env.clear();
    computer.ok(&[
        "edit",
        "staging",
        "--alias",
        "Généralprobe",
        "--description",
        "Runs the checkout",
        "-l",
        "env=test,team=a",
    ]);
    computer.ok(&["edit", "lab", "-l", "env=test"]);

    assert_eq!(computer.names(&[]), ["lab", "production-asia", "staging", "production-europe"]);
    assert_eq!(computer.names(&["--query", "PRDeu"]), ["production-europe"]);
    assert_eq!(computer.names(&["--query", "general checkout"]), ["staging"]);
    assert_eq!(computer.names(&["-l", "env=test"]), ["lab", "staging"]);
    assert_eq!(computer.names(&["-l", "env=test", "-l", "!team"]), ["lab"]);
    assert_eq!(computer.names(&["--offset", "1", "--limit", "2"]), ["production-asia", "staging"]);
    assert!(computer.run(&["list", "--limit", "2"]).stderr.contains("2 of 4"));
}

#[test]
fn an_edit_is_whole_or_not_at_all() {
    let computer = with_clusters(&["a", "b"]);
    computer.run(&["edit", "a", "--alias", "Lost", "--name", "b"]).fails("already exists");
    computer.run(&["edit", "a", "--alias", "Lost", "--dashboard-url", "javascript:1"]).fails("web address");
    let edited = computer.json(&["edit", "a", "--icon", "⚓", "--dashboard-url", "https://example.com/d"]);
    assert_eq!((&edited["alias"], &edited["icon"]), (&json!(null), &json!("⚓")));
    assert_ne!(edited["updatedAt"], edited["createdAt"]);
    assert_eq!(computer.json(&["edit", "a", "--icon", ""])["icon"], json!(null));
}

#[test]
fn the_one_hub_leads_and_cannot_be_forgotten() {
    let computer = with_clusters(&["a", "b", "c"]);
    computer.ok(&["hub", "b"]);
    computer.ok(&["hub", "a"]);
    assert_eq!(computer.names(&[]), ["a", "c", "b"]);
    computer.run(&["forget", "a"]).fails("hub");
    computer.ok(&["forget", "b"]);
    computer.ok(&["hub", "a", "--unset"]);
    computer.ok(&["forget", "a"]);
    assert_eq!(computer.names(&[]), ["c"]);
}

#[test]
fn odd_context_names_stay_text() {
    let arn = "arn:aws:eks:eu-west-1:000000000000:cluster/it's \"$(id)\"";
    let computer = with_clusters(&[arn, "-dash\u{1b}[2J", "../up"]);
    assert_eq!(computer.names(&[]), ["../up", "dash\u{fffd}[2J", arn]);
    let file = computer.write("out", computer.ok(&["kubeconfig", arn]));
    assert_eq!(computer.kubectl(&["--kubeconfig", &file, "config", "current-context"]).ok().trim(), arn);
}

#[test]
fn exit_codes_tell_failure_from_misuse() {
    let computer = with_clusters(&["production"]);
    computer.run(&["status", "prod"]).fails("Did you mean \"production\"");
    computer.run(&["destroy", "production", "--yes"]).fails("connected, not created");
    computer.run(&["connect", "absent.yaml"]).fails("absent.yaml");
    computer.pipe(&["account", "add", "a", "--provider", "local", "-f", "-"], "{}").fails("needs no account");
    computer.pipe(&["plan", "-f", "-"], "{name: a, provider: nimbus}").fails("local");
    computer
        .pipe(&["apply", "-f", "-", "--yes"], "{name: production, provider: local}")
        .fails("connected, not created");
    for misuse in
        [&["frobnicate"][..], &["connect"], &["list", "-o", "xml"], &["connect", "a", "--all", "--name", "b"]]
    {
        assert_eq!(computer.run(misuse).code, 2, "{misuse:?}");
    }
    assert_eq!(computer.pipe(&["apply", "-f", "-"], "{name: a, provider: local}").code, 2);
    assert_eq!(computer.names(&[]), ["production"]);
}

#[test]
fn a_reader_that_has_gone_is_no_failure() {
    let computer = with_clusters(&["a"]);
    let mut child = computer.program(PROGRAM).args(["get", "a", "namespaces"]).spawn().unwrap();
    drop(child.stdout.take());
    Ran::from(child.wait_with_output().unwrap()).ok();
}
