//! STACKIT's own Python SDKs against the simulator, over HTTP and through the key flow.

use std::fs;
use std::process::Command;
use std::time::Duration;

use keelyard_clouds::Served;
use keelyard_clouds::stackit::{Delays, Options, PROJECT_ID, ServiceKey, Simulator, sample_public_key};
use tempfile::TempDir;

use crate::tools::{assert_fails, assert_faults, lines_of, output_of, python};

struct Bench {
    simulator: Simulator,
    served: Served,
    home: TempDir,
}

impl Bench {
    fn new() -> Self {
        let delays = Delays::all(Duration::from_millis(50));
        let simulator = Simulator::new(Options { delays, ..Options::default() });
        simulator.set_stock("g2i.8", "eu01-1", false);
        Self { served: simulator.serve(), simulator, home: TempDir::new().expect("create a folder") }
    }

    /// With the key in the files that STACKIT's tools look for.
    fn sdk(&self, key: &ServiceKey, is_separate: bool) -> Command {
        let mut script = python("stackit_iaas_sdk.py");
        script
            .args([self.served.endpoint(), PROJECT_ID, &sample_public_key("sdk")])
            .env("HOME", self.home.path());
        let mut give = |variable: &str, text: String| {
            let file = self.home.path().join(variable);
            fs::write(&file, text).expect("write a key");
            script.env(variable, file);
        };
        if is_separate {
            give("STACKIT_SERVICE_ACCOUNT_KEY_PATH", key.json_without_private_key());
            give("STACKIT_PRIVATE_KEY_PATH", key.private_key());
        } else {
            give("STACKIT_SERVICE_ACCOUNT_KEY_PATH", key.json());
        }
        script
    }
}

#[test]
fn the_sdk_signs_in_creates_waits_meets_errors_and_deletes() {
    let bench = Bench::new();
    let identity = bench.simulator.identity();
    // The SDK renews a token five minutes before its end, so it does so for every call.
    identity.set_token_life(Duration::from_secs(200));
    output_of(&mut bench.sdk(&identity.add_key(), true));
    assert_eq!((bench.simulator.resources(), bench.simulator.server_orders().len()), (vec![], 2));
    assert!(identity.tokens_issued() > 20);
}

#[test]
fn the_sdk_notices_a_wrong_key_and_a_server_that_fails() {
    let bench = Bench::new();
    let key = bench.simulator.identity().key();
    assert_fails(bench.sdk(&key.with_wrong_private_key(), false), "403 Client Error");
    bench.simulator.fail_creation("server", 1, "Build aborted");
    assert_fails(bench.sdk(&key, false), "Build aborted");
}

#[test]
fn the_token_service_refuses_each_wrong_assertion() {
    let bench = Bench::new();
    let mut script = python("stackit_assertions.py");
    script.arg(format!("{}/token", bench.served.endpoint()));
    let expected = [
        "right: 200",
        "used again: 400 the claim jti",
        "refreshed: 200",
        "refreshed again: 400 invalid refresh token",
        "RS256: 400 the algorithm",
        "kid: 403 Key with kid other was not found",
        "altered: 403 JWT signature",
        "iss: 400 the claim iss",
        "sub: 400 the claim sub",
        "aud: 400 the claim aud",
        "exp: 400 the claim exp",
        "iat: 400 the claim iat",
    ];
    assert_faults(&lines_of(&mut script, &bench.simulator.identity().key().json()), &expected);
}
