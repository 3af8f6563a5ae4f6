use std::time::Duration;

use keelyard_app::{App, Settings};
use keelyard_model::ErrorCode;
use keelyard_model::text::shell_quote;
use keelyard_store::Store;
use keelyard_testbed::Keychain;
use serde_json::{Value, json};

use super::{Project, spec};
use crate::computer::{Computer, PROGRAM, Ran, admin};
use crate::marks::{at_terminal, shell_at_terminal, wants_name};

fn run(computer: &Computer, words: &str) -> Ran {
    computer.run(&words.split(' ').collect::<Vec<_>>())
}

#[test]
fn marks_stop_every_command_that_changes_a_cluster() {
    // A passphrase would be stretched anew for each of the many commands.
    let keychain = Keychain::start();
    let (project, computer) = (Project::start("First"), Computer::with_keychain(&keychain));
    project.add_account(&computer, &project.simulator.token(), &[]).ok();
    project.half_create(&computer);
    let machine = &project.simulator.seed_kops("shop.k8s.local", 1).servers[1];
    computer.connect("shop", admin());
    computer.ok(&["attach", "shop", "test", "kops/shop.k8s.local"]);
    let mut fresh = spec();
    fresh["name"] = json!("fresh");
    computer.write("fresh.json", fresh);
    let operation = computer.json(&["operation", "list"])[0]["id"].as_str().unwrap().to_owned();
    let (retry, roll_back) =
        (format!("operation retry {operation}"), format!("operation roll-back {operation}"));
    let delete = format!("delete-machines shop {machine} --yes");
    let changes = [
        ("demo", "apply -f demo.json --yes"),
        ("demo", "apply -f fresh.json -f demo.json --yes"),
        ("demo", "set demo labels.tier=one --yes"),
        ("demo", "scale demo workers 3 --yes"),
        ("demo", "stop demo --yes"),
        ("demo", "start demo"),
        ("demo", "run demo renew-certificates --yes"),
        ("demo", "snapshot take demo"),
        ("demo", "snapshot restore demo nightly --yes"),
        ("demo", "snapshot restore demo --file fresh.json --identity fresh.json --yes"),
        ("demo", "namespace create demo more"),
        ("demo", &retry),
        ("demo", &roll_back),
        ("demo", "destroy demo --yes"),
        ("shop", &delete),
    ];
    let state = || {
        let stored = ["operation list -o json", "spec demo"].map(|words| run(&computer, words).ok());
        (project.simulator.resources(), stored, computer.names(&[]))
    };
    let before = state();

    for name in ["demo", "shop"] {
        computer.ok(&["mark", name, "--read-only", "--production"]);
    }
    computer.ok(&["forget", "demo"]);
    computer.ok(&["restore", "demo"]);
    for (name, words) in changes {
        run(&computer, &format!("{words} --confirm {name}"))
            .fails(&format!("\"{name}\" is marked read-only"));
    }
    assert_eq!(refusal_to_agree(&computer, &operation), ErrorCode::ReadOnly);
    run(&computer, "scale demo workers 3 --dry-run").ok();
    assert_eq!(skipped(&project, &computer, &["--confirm", "demo"]), json!(["demo"]));

    for name in ["demo", "shop"] {
        computer.ok(&["mark", name, "--no-read-only"]);
    }
    for (name, words) in changes {
        wants_name(run(&computer, &format!("{words} --confirm another")), name);
    }
    assert_eq!(refusal_to_agree(&computer, &operation), ErrorCode::NeedsName);
    assert_eq!(skipped(&project, &computer, &[]), json!(["demo"]));
    assert_eq!(skipped(&project, &computer, &["--confirm", "demo"]), json!([]));
    assert!(state() == before, "something was changed");

    run(&computer, &format!("{delete} --confirm shop")).ok();
    assert_eq!(project.simulator.deletions().len(), 1);
    // Past the mark, it gets as far as the provider.
    run(&computer, "run demo no-such-action --yes --confirm demo").fails("no-such-action");
    let piped = format!("cat demo.json | {} apply -f /dev/fd/3 3<&0 </dev/tty", shell_quote(PROGRAM));
    let declined = shell_at_terminal(&computer, &piped, "demo\nn\n").stdout;
    assert!(declined.contains("Type demo") && declined.contains("[y/N]"), "{declined}");
    let asked = at_terminal(&computer, "destroy demo", "demo\n").ok();
    assert_eq!(asked.matches("Type demo").count(), 1, "{asked}");
    assert_eq!(computer.names(&[]), ["shop"]);
}

/// Only the window answers for an operation that another process runs.
#[tokio::main(flavor = "current_thread")]
async fn refusal_to_agree(computer: &Computer, operation: &str) -> ErrorCode {
    let app = App::open(Settings { folder: computer.data(), passphrase: None }).await.unwrap();
    app.agree(&operation.to_owned().try_into().unwrap(), "any step").await.unwrap_err().code
}

/// The clusters that saving the account's credential again passes over.
fn skipped(project: &Project, computer: &Computer, flags: &[&str]) -> Value {
    let flags = [&["--replace", "-o", "json"], flags].concat();
    let saved = project.add_account(computer, &project.simulator.token(), &flags).ok();
    serde_json::from_str::<Value>(&saved).unwrap()["skipped"].clone()
}

#[tokio::test]
async fn read_only_waits_for_the_lock_that_an_operation_holds() {
    let computer = Computer::new();
    computer.connect("demo", admin());
    let store = Store::open(&computer.data()).await.unwrap();
    let id = store.cluster_named("demo").await.unwrap().unwrap().cluster.id;
    let running = store.lock(&format!("cluster-{id}"), Duration::ZERO).await.unwrap().unwrap();
    run(&computer, "mark demo --read-only").fails("was not marked read-only");
    assert_eq!(run(&computer, "mark demo --production").ok(), "demo is marked production\n");
    drop(running);
    run(&computer, "mark demo --read-only").ok();
}
