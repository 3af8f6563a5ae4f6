//! Hetzner's own Python SDK against the simulator, over HTTP.

use std::process::Command;
use std::time::Duration;

use keelyard_clouds::Served;
use keelyard_clouds::hetzner::{Access, Aftermath, Delays, Options, Simulator, sample_public_key};
use keelyard_testbed::eventually;

use crate::tools::{assert_fails, output_of, python};

fn project() -> Simulator {
    let simulator =
        Simulator::new(Options { delays: Delays::all(Duration::from_millis(50)), ..Options::default() });
    simulator.add_token("read-only", Access::ReadOnly);
    simulator.fail_action("stop_server", 1, Aftermath::Remains);
    simulator
}

fn sdk(simulator: &Simulator, served: &Served) -> Command {
    let mut script = python("hetzner_sdk.py");
    script.args([served.endpoint(), &simulator.token(), "read-only", &sample_public_key("sdk")]);
    script
}

#[test]
fn the_sdk_creates_pages_waits_meets_errors_and_deletes() {
    let simulator = project();
    simulator.fail_request("GET", "/locations", 1, "bad_gateway");
    output_of(&mut sdk(&simulator, &simulator.serve()));
    eventually("the last action to end", || simulator.resources().is_empty().then_some(()));
    assert_eq!(simulator.deletions().len(), 56);
    let statuses: Vec<_> = simulator.requests().iter().map(|exchange| exchange.status).collect();
    assert_eq!(statuses[..2], [502, 200], "the SDK takes the error for one to retry");
}

#[test]
fn the_sdk_notices_a_server_that_does_not_start() {
    let simulator = project();
    simulator.fail_action("start_server", 1, Aftermath::Remains);
    assert_fails(sdk(&simulator, &simulator.serve()), "ActionFailedException");
}
