//! ThreeFold's own RMB client against the simulator's chain and relay, over WebSockets.

use std::process::Command;
use std::time::Duration;

use keelyard_clouds::threefold::chain::{ChainOptions, KeyType, Outcome};
use keelyard_clouds::threefold::{MNEMONIC, Options, ServedGrid, Simulator, node::ACCESS};
use serde_json::Value;

use crate::tools::{node, output_of};

fn grid() -> (Simulator, ServedGrid) {
    let chain = ChainOptions { block_time: Duration::from_millis(200), ..ChainOptions::default() };
    let simulator = Simulator::new(Options { chain, ..Options::default() });
    let served = simulator.serve();
    (simulator, served)
}

fn client(simulator: &Simulator, served: &ServedGrid, is_allowed: bool) -> Command {
    let urls = [served.chain_url(), served.relay_url()];
    let sockets = urls.each_ref().map(|url| url.split('/').nth(2).expect("a host and a port"));
    assert!(sockets.iter().all(|socket| socket.starts_with("127.0.0.1:")), "{sockets:?}");
    let mut command = node("rmb_client.cjs", if is_allowed { &sockets } else { &[] });
    command.args(&urls).arg(simulator.node_twin(ACCESS).to_string()).env("MNEMONIC", MNEMONIC);
    command
}

#[test]
fn the_client_mends_its_twin_calls_a_node_with_both_key_types_and_is_refused_with_a_wrong_key() {
    let (simulator, served) = grid();
    let before = simulator.chain().twins();
    simulator.make_pk_stale();
    let report: Value =
        serde_json::from_str(&output_of(&mut client(&simulator, &served, true))).expect("a report");

    for (name, key_type) in [("sr25519", KeyType::Sr25519), ("ed25519", KeyType::Ed25519)] {
        let seen = &report[name];
        let says =
            |path, words| seen.pointer(path).and_then(Value::as_str).is_some_and(|it| it.contains(words));
        assert!(seen["twin"] == simulator.twin_of(key_type) && seen["ponged"] == true, "{report:#}");
        assert!(seen["version"]["reply"]["zos"].is_string(), "{report:#}");
        assert!(says("/missing/error", "deployment not found"), "{report:#}");
        assert!(says("/wrongEnvelope/error", "Didn't get a response"), "{report:#}");
        assert!(
            says("/rightToken", "open") && says("/wrongToken", "Unexpected server response: 4"),
            "{report:#}"
        );
    }
    let calls = simulator.calls();
    assert!(calls.len() == 6 && calls.iter().all(|call| call.encrypted), "{calls:?}");
    let forged = calls.iter().filter(|call| call.error.as_ref().is_some_and(|it| it.contains("signature")));
    assert_eq!(forged.map(|call| call.command.as_str()).collect::<Vec<_>>(), ["zos.storage.pools"; 2]);
    let zinit = report["sr25519"]["version"]["reply"]["zinit"].as_str().expect("a version");
    let mut frames = simulator.envelopes().into_iter().map(|it| String::from_utf8_lossy(&it).into_owned());
    assert!(!frames.any(|frame| frame.contains(zinit)), "a reply was not encrypted");

    // It has sent `update_twin` with the key that the simulator expects of this mnemonic.
    let sent = simulator.chain().extrinsics();
    assert!(sent.len() == 1 && matches!(sent[0].outcome, Outcome::Succeeded { .. }), "{sent:?}");
    assert_eq!(simulator.chain().twins(), before);
}

#[test]
fn the_client_cannot_connect_to_what_it_was_not_allowed() {
    let (simulator, served) = grid();
    let output = client(&simulator, &served, false).output().expect("run Node");
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && complaint.contains("the fence stopped"), "{complaint}");
    assert_eq!(simulator.chain().methods_called(), [""; 0]);
}
