//! Alibaba Cloud's own Python SDKs against the simulator, over HTTP.

use std::process::Command;
use std::time::Duration;

use keelyard_clouds::Served;
use keelyard_clouds::alibaba::{Delays, OTHER_REGION, Options, ROLE_ARN, Seed, Simulator};
use keelyard_clouds::hetzner::sample_public_key;

use super::spec::METADATA;
use crate::tools::{assert_fails, assert_faults, output_of, python};

fn account() -> Simulator {
    let simulator =
        Simulator::new(Options { delays: Delays::all(Duration::from_millis(50)), ..Options::default() });
    simulator.seed_cluster("plain");
    simulator.seed_cluster_with("far", Seed { region: OTHER_REGION, ..Seed::default() });
    simulator.seed_cluster_with("private", Seed { private: true, ..Seed::default() });
    simulator.seed_cluster_with("pending", Seed { creating: true, ..Seed::default() });
    simulator.set_activated(false);
    simulator.fail_request("DescribeZones", 1, "Throttling.User");
    simulator.fail_task("ScaleClusterNodePool", 1, "failed");
    simulator
}

fn sdk(simulator: &Simulator, served: &Served, secret: &str) -> Command {
    let mut script = python("alibaba_sdk.py");
    // The SDK is always given a key, but must never fall back on the metadata service.
    script.env("ALIBABA_CLOUD_ECS_METADATA_DISABLED", "true");
    script.args([
        served.endpoint(),
        &simulator.credentials().id,
        secret,
        ROLE_ARN,
        &sample_public_key("sdk"),
    ]);
    script
}

#[test]
fn the_sdks_make_every_call_and_each_exchange_fits_the_specification() {
    let simulator = account();
    let before = simulator.resources();
    output_of(&mut sdk(&simulator, &simulator.serve(), &simulator.credentials().secret));
    assert_eq!(simulator.resources(), before);
    let log = simulator.requests();
    assert!(log.iter().any(|entry| entry.key_id.starts_with("STS.")));
    let Some(spec) = METADATA.find() else { return };
    assert_faults(&spec.faults_of_tour(&log), &[]);
}

#[test]
fn the_sdk_is_refused_with_a_wrong_secret() {
    let simulator = account();
    assert_fails(sdk(&simulator, &simulator.serve(), "wrong"), "SignatureDoesNotMatch");
    assert_eq!(simulator.request_count(), 1);
}
