//! Marks on connected clusters. Those on created ones are tested in `clouds` and `guests`.

use std::io::Write;

use age::secrecy::ExposeSecret;
use keelyard_model::text::shell_quote;
use serde_json::{Value, json};

use crate::computer::*;

fn has_namespace(name: &str) -> bool {
    !server().kubectl(&["get", "namespace", name, "--ignore-not-found"]).trim().is_empty()
}

fn marks(computer: &Computer, name: &str) -> Value {
    computer.json(&["mark", name])["marks"].clone()
}

#[track_caller]
pub fn wants_name(ran: Ran, name: &str) {
    assert!(
        ran.code == 2 && ran.stderr.contains(&format!("--confirm {name} ")),
        "{}: {}",
        ran.code,
        ran.stderr
    );
}

/// Runs `words` on a terminal, on which `typed` is typed.
pub fn at_terminal(computer: &Computer, words: &str, typed: &str) -> Ran {
    shell_at_terminal(computer, &format!("{} {words}", shell_quote(PROGRAM)), typed)
}

pub fn shell_at_terminal(computer: &Computer, command: &str, typed: &str) -> Ran {
    let mut script = computer.program("script").args(["-qec", command, "/dev/null"]).spawn().unwrap();
    script.stdin.as_mut().unwrap().write_all(typed.as_bytes()).unwrap();
    script.wait_with_output().unwrap().into()
}

#[test]
fn read_only_refuses_and_production_takes_the_right_name() {
    let computer = Computer::new();
    computer.connect("prod", admin());
    let create =
        |name, flags: &[&str]| computer.run(&[&["namespace", "create", "prod", name], flags].concat());
    assert_eq!(computer.run(&["mark", "prod", "--read-only", "--no-read-only"]).code, 2);
    computer.ok(&["mark", "prod", "--read-only"]);
    assert_eq!(computer.ok(&["mark", "prod", "--production"]), "prod is marked production and read-only\n");
    assert!(computer.ok(&["list"]).contains("prod (production, read-only)"));
    computer.pipe(&["connect", "-", "--replace"], &kubeconfig("prod", admin()).to_string()).ok();
    create("marked", &["--confirm", "prod"]).fails("marked read-only");
    assert!(computer.json(&["status", "prod"])["version"].is_string());

    computer.ok(&["mark", "prod", "--no-read-only"]);
    wants_name(create("marked", &[]), "prod");
    wants_name(create("marked", &["--confirm", "Prod"]), "prod");
    let mistyped = at_terminal(&computer, "namespace create prod marked", "test\n");
    assert!(mistyped.code == 1 && mistyped.stdout.contains("not the cluster's name"), "{}", mistyped.stdout);
    assert!(!has_namespace("marked"));
    create("marked", &["--confirm", "other", "--confirm", "prod"]).ok();
    at_terminal(&computer, "namespace create prod marked-typed", "prod\n").ok();
    assert_eq!(computer.ok(&["mark", "prod", "--no-production"]), "prod has no marks\n");
    create("unmarked", &[]).ok();
    assert!(["marked", "marked-typed", "unmarked"].into_iter().all(has_namespace));
}

#[test]
fn backups_carry_marks_and_older_ones_still_restore() {
    let [old, new, colleague, other] = [(); 4].map(|()| Computer::new());
    old.connect("prod", admin());
    old.ok(&["mark", "prod", "--read-only", "--production"]);
    let identity = age::pq::Identity::generate();
    let key = old.write("key.txt", identity.to_string().expose_secret());
    let recipient = identity.to_public().to_string();
    old.ok(&["backup", "create", "all.age", "--recipient", &recipient]);
    old.ok(&["backup", "create", "part.age", "--cluster", "prod", "--recipient", &recipient]);
    let restore = |computer: &Computer, file| {
        computer.ok(&["backup", "restore", &old.path(file), "--identity", &key]);
        marks(computer, "prod")
    };
    let both = json!({"readOnly": true, "production": true});
    assert_eq!([restore(&new, "all.age"), restore(&colleague, "part.age")], [both.clone(), both.clone()]);

    let plain = age::decrypt(&identity, &std::fs::read(old.path("all.age")).unwrap()).unwrap();
    let mut document: Value = serde_json::from_slice(&plain).unwrap();
    document["clusters"][0].as_object_mut().unwrap().remove("marks").unwrap();
    old.home
        .write("older.age", age::encrypt(&identity.to_public(), document.to_string().as_bytes()).unwrap());
    assert_eq!(restore(&other, "older.age"), json!({"readOnly": false, "production": false}));
    assert_eq!(restore(&new, "older.age"), both);
}
