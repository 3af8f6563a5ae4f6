//! The manual's specs, against the schema and against `keelyard plan` on each provider's simulator.

use std::any::Any;
use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use keelyard_clouds::harvester::{self, Host};
use keelyard_clouds::{alibaba, hetzner, ske, stackit, threefold};
use serde_json::{Value, json};

use crate::mirror;
use crate::schema::{schema, validate};
use crate::user::{User, in_docs, provider_ids, yaml};

/// The YAML blocks that are whole specs.
fn examples_in(page: &std::path::Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let blocks = text.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned());
    blocks.filter(|block| block.lines().any(|line| line.starts_with("provider:"))).collect()
}

/// An account's fields, and what serves them. Planning a new cluster dials none of its machines.
fn simulate(provider: &str, user: &User) -> (String, Box<dyn Any>) {
    macro_rules! served {
        ($cloud:ident) => {{
            let simulator = $cloud::Simulator::new($cloud::Options::default());
            let served = simulator.serve();
            (simulator.account_json(served.endpoint()), Box::new(served))
        }};
    }
    match provider {
        "stackit" => served!(stackit),
        "stackit-ske" => served!(ske),
        "alibaba" => served!(alibaba),
        "hetzner" => {
            let simulator = hetzner::Simulator::new(hetzner::Options::default());
            let served = simulator.serve();
            (json!({"token": simulator.token(), "endpoint": served.endpoint()}).to_string(), Box::new(served))
        }
        "threefold" => {
            let served = threefold::Simulator::new(threefold::Options::default()).serve();
            (served.account_json(), Box::new(served))
        }
        "harvester" => {
            let host = Host::shared();
            let fields =
                json!({"kubeconfig": host.kubeconfig(harvester::User::Admin), "address": host.url()});
            (fields.to_string(), Box::new(()))
        }
        "ssh" => {
            let key = user.computer.path("key");
            let made =
                Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f", &key]).status();
            assert!(made.unwrap().success());
            (json!({"privateKeyFile": key}).to_string(), Box::new(()))
        }
        _ => panic!("add the simulator of {provider} here"),
    }
}

#[test]
fn every_provider_has_an_example() {
    let examples = examples_in(&in_docs("spec.md"));
    let shown = examples.iter().map(|example| yaml(example)["provider"].as_str().unwrap().to_owned());
    assert_eq!(BTreeSet::from_iter(shown), BTreeSet::from_iter(provider_ids()));
}

#[test]
fn every_example_fits_the_schema_and_is_planned() {
    let pages = ["spec.md", "k3s.md", "local-clusters.md"].map(in_docs);
    let of_providers = provider_ids().into_iter().map(|id| in_docs(&format!("providers/{id}.md")));
    for page in pages.into_iter().chain(of_providers.filter(|page| page.exists())) {
        for example in examples_in(&page) {
            let (mut user, spec) = (User::new(), yaml(&example));
            assert_eq!(validate(&spec), Ok(()), "{example}");
            user.computer.env.push(("KEELYARD_K3S_MIRROR".into(), mirror::address().into()));
            let provider = spec["provider"].as_str().unwrap();
            let _served = spec["account"].as_str().map(|account| {
                let (fields, served) = simulate(provider, &user);
                user.add_account(account, provider, fields);
                served
            });
            let planned = user.pipe("plan -f - -o json", &example);
            assert_eq!(planned.code, 0, "{example}{}", planned.stderr);
            let plan: Value = serde_json::from_str(&planned.stdout).unwrap();
            assert_ne!(plan["steps"].as_array().unwrap().len(), 0, "{example}");
            assert_same_keys(&user, &spec);
        }
    }
}

/// Keelyard refuses an unknown key by listing the known ones, and the schema must have exactly those.
fn assert_same_keys(user: &User, spec: &Value) {
    let schema = schema();
    let mut cases = schema["allOf"].as_array().unwrap().iter();
    let case = cases.find(|case| case["if"]["properties"]["provider"]["const"] == spec["provider"]).unwrap();
    let own = &case["then"]["properties"];
    for (place, described) in [
        ("", &schema),
        ("/pools/0", &schema["properties"]["pools"]["items"]),
        ("/settings", &own["settings"]),
        ("/pools/0/settings", &own["pools"]["items"]["properties"]["settings"]),
    ] {
        if place.starts_with("/pools") && spec["pools"].is_null() {
            continue;
        }
        let mut odd = spec.clone();
        let mut target = &mut odd;
        for key in place.split('/').skip(1) {
            target = if key == "0" { &mut target[0] } else { &mut target[key] };
        }
        target["oddity"] = json!("odd");
        let refusal = user.pipe("plan -f -", &odd).fails("error: ");
        let keys =
            BTreeSet::from_iter(described["properties"].as_object().unwrap().keys().map(String::as_str));
        assert_eq!(listed_in(&refusal), keys, "{}{place}: {refusal}", spec["provider"]);
    }
}

/// From "The keys there are a, b.", "The settings are: a, b." or "Its only setting is a."
fn listed_in(refusal: &str) -> BTreeSet<&str> {
    let advice = refusal.lines().last().unwrap().trim_end_matches('.');
    let list = [" are: ", " are ", " is "].iter().find_map(|verb| advice.rsplit_once(verb));
    list.map(|(_, list)| list.split(", ").collect()).unwrap_or_default()
}
