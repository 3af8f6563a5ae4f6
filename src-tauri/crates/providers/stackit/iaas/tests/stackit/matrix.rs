//! The fault matrix for the steps that ask the cloud, in a project full of look-alikes.
//!
//! `--nocapture` shows how many cases each scenario has. Each runs a sample, which takes the three ways
//! of recovering in turn. `KEELYARD_WHOLE_MATRIX=1` runs every case.

use keelyard_matrix::stackit::{Setup, StackitWorld};
use keelyard_matrix::{Faults, Move, Scenario};
use keelyard_model::ClusterSpec;
use serde_json::json;

use crate::support::{at_public_ip, spec, typed, with, workers_with};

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

fn world(faults: Faults) -> StackitWorld {
    StackitWorld::crowded(faults, Setup::default())
}

fn run(nth: usize, mut moves: Vec<Move<StackitWorld>>, struck_elsewhere: &[&'static str]) {
    let (last, struck_elsewhere) = (moves.pop().unwrap(), [&K3S, struck_elsewhere].concat().leak());
    let scenario = Scenario { cluster: "lab", world, lead_up: moves, last, struck_elsewhere };
    let cases = keelyard_matrix::run_sample(&scenario, nth);
    assert!(cases > 0);
    println!("{cases} cases");
}

fn apply(spec: ClusterSpec) -> Move<StackitWorld> {
    Move::Apply(spec.into())
}

#[test]
fn creating_the_foundations() {
    run(19, vec![apply(at_public_ip(0))], &["acquire"]);
}

#[test]
fn creating_a_machine_and_the_balancer() {
    run(7, vec![apply(spec(1, 0))], &["foundation"]);
}

/// A disk that STACKIT does not delete with its server is the harder case, since it can leak.
#[test]
fn adding_a_machine_whose_disk_is_to_be_kept() {
    let kept = workers_with(json!({"deleteBootVolume": false}), at_public_ip(1));
    run(11, vec![apply(at_public_ip(0)), apply(kept)], &[]);
}

#[test]
fn rolling_the_control_plane() {
    run(11, vec![apply(spec(1, 0)), apply(typed(0, "g2i.2", spec(1, 0)))], &[]);
}

#[test]
fn changing_the_allowed_addresses() {
    let narrowed = with(json!({"allowedRanges": ["203.0.113.0/24"]}), spec(1, 0));
    run(11, vec![apply(spec(1, 0)), apply(narrowed)], &[]);
}

#[test]
fn destroying() {
    run(5, vec![apply(spec(1, 0)), Move::Destroy], &[]);
}
