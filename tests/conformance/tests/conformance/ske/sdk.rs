//! STACKIT's own Python SDK against the simulator, over HTTP and through the key flow.

use std::process::Output;
use std::time::Duration;

use keelyard_clouds::ske::{Delays, Options, Simulator};
use keelyard_clouds::stackit::ServiceKey;
use keelyard_testbed::Scratch;

use crate::tools::python;

fn project() -> Simulator {
    let simulator =
        Simulator::new(Options { delays: Delays::all(Duration::from_millis(150)), ..Options::default() });
    simulator.seed_running("legacy");
    simulator
}

/// What it complained of, if it failed.
fn sdk(simulator: &Simulator, key: &ServiceKey) -> Result<(), String> {
    let (served, folder) = (simulator.serve(), Scratch::create());
    let mut script = python("ske_sdk.py");
    script.args([served.endpoint(), simulator.project_id()]);
    script.args([folder.write("key.json", key.json()), folder.write("credentials.json", "{}")]);
    let Output { status, stderr, .. } = script.output().expect("run Python");
    if status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&stderr).into_owned()) }
}

#[test]
fn the_sdk_signs_in_creates_updates_hibernates_rotates_and_deletes() {
    let simulator = project();
    sdk(&simulator, &simulator.identity().key()).unwrap_or_else(|complaint| panic!("{complaint}"));
    assert_eq!((simulator.identity().tokens_issued(), simulator.kubeconfigs_issued()), (1, 1));
    assert!(simulator.requests().iter().any(|exchange| exchange.method == "DELETE"));
    assert_eq!(simulator.resources().len(), 1);
}

#[test]
fn the_sdk_notices_a_wrong_key_and_a_cluster_over_the_quota() {
    let simulator = project();
    simulator.set_max_nodes(3);
    let key = simulator.identity().key();
    for (key, words) in
        [(&key.with_wrong_private_key(), "Initial token fetch failed"), (&key, "over the quota")]
    {
        let complaint = sdk(&simulator, key).expect_err("a failure");
        assert!(complaint.contains(words), "{complaint}");
    }
}
