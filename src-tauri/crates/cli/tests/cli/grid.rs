//! Account facts, secret settings and files, against the ThreeFold simulator. Its machines are not real, so
//! no creation here gets as far as dialling one.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use keelyard_clouds::threefold::chain::ChainOptions;
use keelyard_clouds::threefold::{Kyc, MNEMONIC, Options, ServedGrid, Simulator};
use keelyard_model::Decimal;
use keelyard_testbed::assert_no_secret_in;
use serde_json::{Value, json};

use crate::computer::Computer;

const TOKEN: &str = "OwnToken4711";
const ADD_ACCOUNT: [&str; 7] = ["account", "add", "test", "--provider", "threefold", "-f", "-"];

fn start() -> (Simulator, ServedGrid, Computer) {
    let chain = ChainOptions { block_time: Duration::from_millis(200), ..ChainOptions::default() };
    let grid = Simulator::new(Options { chain, ..Options::default() });
    let served = grid.serve();
    (grid, served, Computer::new())
}

fn amount(money: &Value) -> Decimal {
    money["amount"].as_str().unwrap().parse().unwrap()
}

#[test]
fn an_account_shows_its_facts_and_their_problems() {
    let (grid, served, computer) = start();
    let added = computer.pipe(&ADD_ACCOUNT, &served.account_json()).ok();
    assert!(
        added.contains(&format!("\nTwin: {}\n", grid.twin_id())) && added.contains("KYC: Verified"),
        "{added}"
    );

    grid.set_kyc(Kyc::Rejected);
    let shown = computer.json(&["account", "show", "test"]);
    let troubled = shown["facts"].as_array().unwrap().iter().filter(|fact| fact["problem"].is_string());
    assert_eq!(troubled.map(|fact| &fact["title"]).collect::<Vec<_>>(), ["KYC"], "{shown}");
    assert_eq!(shown["provider"], "threefold");
    assert!(computer.ok(&["account", "show", "test"]).contains("KYC: Not verified\n  Twin "));
    computer.run(&["account", "show", "other"]).fails("no account named");
}

#[test]
fn two_clusters_are_deployed_at_once_and_a_token_stays_in_the_vault() {
    let (grid, served, mut computer) = start();
    computer.env.push(("RUST_LOG".into(), "trace".into()));
    computer.pipe(&ADD_ACCOUNT, &served.account_json()).ok();
    let with_token = |token: &str| grid.cluster_yaml().replace("{}", &format!("{{token: {token}}}"));
    let both = format!("{}---\n{}", with_token(TOKEN), grid.cluster_yaml().replace("demo", "other"));
    let mut said = String::new();
    let mut run = |args: &[&str], input: &str| {
        let ran = computer.pipe(args, input);
        said.extend([ran.stdout.as_str(), ran.stderr.as_str()]);
        ran
    };

    let planned: Value = run(&["plan", "-f", "-", "-o", "json"], &both).ok().parse().unwrap();
    let estimate = &planned["clusters"][0]["estimate"];
    assert_eq!(amount(&planned["monthly"][0]), amount(&estimate["monthly"]) * Decimal::TWO);
    let text = run(&["plan", "-f", "-"], &with_token(TOKEN)).ok();
    let price = format!("USD a month ({}).", estimate["aside"].as_str().unwrap());
    assert!(text.contains(&price) && text.contains("left out of the spec's YAML"), "{text}");

    for machine in ["demoworkers2", "othermaster1"] {
        grid.fail_workload_named(machine, "no space left");
    }
    let failure = run(&["apply", "-f", "-", "--yes"], &both).fails("2 of 2 clusters failed");
    assert_eq!(failure.matches("no space left").count(), 2, "{failure}");
    let worker = grid.machines().into_iter().find(|machine| machine.name == "demoworkers1").unwrap();
    assert_eq!(worker.env["K3S_TOKEN"], TOKEN);
    run(&["apply", "-f", "-", "--yes"], &with_token("OwnToken0815")).fails("made with another token");
    for args in [&["spec", "demo"][..], &["operation", "list"], &["list"], &["cloud", "demo"]] {
        run(&[args, &["-o", "json"]].concat(), "").ok();
    }
    assert!(computer.json(&["list"])[0]["cloud"]["monthly"].is_object(), "its cost is stored");
    let scaled = computer.json(&["scale", "demo", "workers", "3", "--dry-run"]);
    let workers = amount(&estimate["items"][1]["monthly"]);
    assert_eq!(amount(&scaled["monthlyChange"]), workers, "two more than the one that runs");

    let mut other_twin: Value = served.account_json().parse().unwrap();
    other_twin["keyType"] = "ed25519".into();
    run(&[&ADD_ACCOUNT[..], &["--replace"]].concat(), &other_twin.to_string()).fails("another project");

    assert_eq!(computer.json(&["file", "demo"])[0]["id"], "wireguard");
    run(&["file", "demo", "tunnel"], "").fails("It has: wireguard.");
    let save = ["file", "demo", "wireguard", "--file", "demo.conf"];
    run(&save, "").ok();
    run(&save, "").fails("--force");
    let saved = std::fs::read_to_string(computer.path("demo.conf")).unwrap();
    assert_eq!(std::fs::metadata(computer.path("demo.conf")).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(computer.ok(&["file", "demo", "wireguard"]), saved);
    grid.check_wireguard_file(&worker.network, &saved).unwrap();

    grid.seed_worker("demomaster1", "extra", worker.node_id);
    run(&["run", "demo", "refresh", "--yes"], "").ok();
    let machines = computer.json(&["machines", "demo"]);
    let extra = machines.as_array().unwrap().iter().find(|machine| machine["name"] == "extra").unwrap();
    let pools = computer.json(&["spec", "demo"])["pools"].as_array().unwrap().clone();
    assert!(pools.iter().any(|pool| pool["name"] == extra["pool"]), "{extra} was not adopted");
    for name in ["demo", "other"] {
        run(&["destroy", name, "--yes"], "").ok();
        let key = saved.lines().find_map(|line| line.strip_prefix("PrivateKey = ")).unwrap();
        assert_no_secret_in(&computer.data(), &["OwnToken", MNEMONIC, key]);
    }
    assert_eq!((grid.resources(), computer.json(&["list"])), (Vec::new(), json!([])));
    for secret in ["OwnToken", MNEMONIC, "PrivateKey", "eyJ"] {
        assert!(!said.contains(secret), "{secret} in {said}");
    }
}
