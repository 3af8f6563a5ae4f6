//! One real cluster at any cloud, from your own account file and spec. docs/testing.md says how to run it.

use std::{env, fs};

use keelyard_model::ClusterSpec;

use crate::computer::Computer;

/// Some services take only eleven characters.
const NAME: &str = "keel-live";

/// Destroys also after a failure, since the vault that could do so later goes with the test.
pub struct Cleanup<'a> {
    pub computer: &'a Computer,
    pub name: &'a str,
    /// What is left to the user if that fails too.
    pub by_hand: &'a str,
}

impl Drop for Cleanup<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        for _ in 0..3 {
            let ran = self.computer.run(&["destroy", self.name, "--yes", "--delete-volumes"]);
            eprintln!("{}", ran.stderr);
            if ran.code == 0 || ran.stderr.contains("no cluster named") {
                return;
            }
        }
        eprintln!("STILL BILLED: {}", self.by_hand);
    }
}

#[test]
#[ignore = "orders the billed cluster in KEELYARD_LIVE_SPEC, with the account in KEELYARD_LIVE_ACCOUNT"]
fn a_real_cluster_is_created_and_destroyed() {
    // Cargo runs a test in its crate's folder, so a relative path is taken from where the shell is.
    let file = |name: &str| {
        let given = env::var_os(name).unwrap_or_else(|| panic!("set {name}"));
        let path = std::path::PathBuf::from(env::var_os("PWD").unwrap_or_default()).join(given);
        fs::canonicalize(&path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
    };
    let (account, spec) = (file("KEELYARD_LIVE_ACCOUNT"), fs::read(file("KEELYARD_LIVE_SPEC")).unwrap());
    let spec =
        ClusterSpec { name: NAME.into(), account: Some("live".into()), ..ClusterSpec::parse(&spec).unwrap() };

    // The real home is for `~/` in the account file. The data folder stays a temporary one.
    let mut computer = Computer::new();
    let passed_on = ["HOME", "KEELYARD_K3S_MIRROR", "HTTPS_PROXY", "NO_PROXY"];
    computer.env.extend(env::vars().filter(|(name, _)| passed_on.contains(&name.as_str())));
    computer.ok(&["account", "add", "live", "--provider", &spec.provider, "-f", account.to_str().unwrap()]);
    let strays = || computer.json(&["account", "survey", "live"])["unclaimed"].as_array().unwrap().len();
    let strays_before = strays();

    let spec = computer.write("spec.yaml", spec.to_yaml().unwrap());
    eprintln!("{}", computer.ok(&["plan", "-f", &spec]));
    let by_hand = "in the cloud's console, delete all that is named or labelled keel-live.";
    let _cleanup = Cleanup { computer: &computer, name: NAME, by_hand };
    computer.ok(&["apply", "-f", &spec, "--yes"]);
    assert_eq!(computer.ok(&["plan", "-f", &spec]).lines().next(), Some("Nothing to do."));
    let view = computer.json(&["cloud", NAME]);
    assert!(view["resources"][0].is_object() && view["drift"].as_array().unwrap().is_empty(), "{view:#}");

    let kubeconfig = computer.write("kubeconfig", computer.ok(&["kubeconfig", NAME]));
    let common = ["--kubeconfig", &kubeconfig, "--cache-dir", &computer.path("cache")];
    computer
        .kubectl(
            &[&common[..], &["wait", "nodes", "--all", "--for=condition=Ready", "--timeout=10m"]].concat(),
        )
        .ok();

    let id = computer.json(&["list"])[0]["id"].clone();
    let destroyed = computer.run(&["destroy", NAME, "--yes", "--delete-volumes"]);
    eprintln!("{}", destroyed.stderr);
    destroyed.ok();
    let survey = computer.json(&["account", "survey", "live"]);
    assert!(survey["clusters"].as_array().unwrap().iter().all(|found| found["madeAs"] != id), "{survey:#}");
    assert_eq!(strays(), strays_before, "{survey:#}");
}
