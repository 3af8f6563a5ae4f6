//! The fault matrix for the steps that ask Harvester, in a namespace full of look-alikes.
//!
//! Every request costs a real API server's time, so each scenario runs a small sample. `--nocapture` shows
//! how many cases it has, and `KEELYARD_WHOLE_MATRIX=1` runs them all.

use keelyard_matrix::harvester::HarvesterWorld;
use keelyard_matrix::{Faults, Move, Scenario};
use keelyard_model::ClusterSpec;
use keelyard_operations::ROTATE_CREDENTIAL;
use serde_json::json;

use crate::support::{pool_with, spec, with};

/// The k3s crate's own matrix and Hetzner's strike these.
const K3S: [&str; 12] = [
    "pin",
    "check",
    "compare",
    "install",
    "found/",
    "hand-over",
    "join",
    "snapshot",
    "drain",
    "leave",
    "forget",
    "refresh",
];

fn world(faults: Faults) -> HarvesterWorld {
    HarvesterWorld::crowded(faults).remembering_answers()
}

fn run(nth: usize, mut moves: Vec<Move<HarvesterWorld>>, struck_elsewhere: &[&'static str]) {
    let (last, struck_elsewhere) = (moves.pop().unwrap(), [&K3S, struck_elsewhere].concat().leak());
    let scenario = Scenario { cluster: "lab", world, lead_up: moves, last, struck_elsewhere };
    let cases = keelyard_matrix::run_sample(&scenario, nth);
    assert!(cases > 0);
    println!("{cases} cases");
}

fn apply(spec: ClusterSpec) -> Move<HarvesterWorld> {
    Move::Apply(spec.into())
}

#[test]
fn creating_the_credential_and_the_balancer() {
    run(23, vec![apply(spec(1, 0))], &["acquire", "add-ons"]);
}

#[test]
fn creating_a_machine_and_the_add_ons() {
    run(19, vec![apply(spec(1, 0))], &["foundation"]);
}

#[test]
fn adding_a_machine_with_a_data_disk() {
    run(37, vec![apply(spec(1, 0)), apply(pool_with(1, json!({"dataDiskGib": 10}), spec(1, 1)))], &[]);
}

#[test]
fn replacing_the_control_plane() {
    run(11, vec![apply(spec(1, 0)), Move::Act("replace/lab-servers-1")], &["acquire"]);
}

#[test]
fn rotating_the_credential() {
    run(11, vec![apply(spec(1, 0)), Move::Act(ROTATE_CREDENTIAL)], &[]);
}

#[test]
fn giving_up_the_volume_driver_for_a_token_that_expires() {
    let narrowed = with(json!({"csi": false, "credentialDays": 30}), spec(1, 0));
    run(17, vec![apply(spec(1, 0)), apply(narrowed)], &["add-ons"]);
}

#[test]
fn destroying() {
    run(11, vec![apply(spec(1, 0)), Move::Destroy], &[]);
}
