//! The fault matrix for the steps that ask the cloud, in a project full of look-alikes.
//!
//! `--nocapture` shows how many cases each scenario has. Each runs a sample, which takes the three ways
//! of recovering in turn. `KEELYARD_WHOLE_MATRIX=1` runs every case.

use keelyard_matrix::stackit::{Setup, StackitWorld};
use keelyard_matrix::{Faults, Move, apply, run_sample};
use serde_json::json;

use crate::support::{at_public_ip, pool_with, spec, typed, with};

fn world(faults: Faults) -> StackitWorld {
    StackitWorld::crowded(faults, Setup::default())
}

#[test]
fn creating_the_foundations() {
    run_sample(19, world, vec![apply(at_public_ip(0))], &["acquire"]);
}

#[test]
fn creating_a_machine_and_the_balancer() {
    run_sample(7, world, vec![apply(spec(1, 0))], &["foundation"]);
}

/// A disk that STACKIT does not delete with its server is the harder case, since it can leak.
#[test]
fn adding_a_machine_whose_disk_is_to_be_kept() {
    let kept = pool_with(1, json!({"deleteBootVolume": false}), at_public_ip(1));
    run_sample(11, world, vec![apply(at_public_ip(0)), apply(kept)], &[]);
}

#[test]
fn rolling_the_control_plane() {
    run_sample(11, world, vec![apply(spec(1, 0)), apply(typed(0, "g2i.2", spec(1, 0)))], &[]);
}

#[test]
fn changing_the_allowed_addresses() {
    let narrowed = with(json!({"allowedRanges": ["203.0.113.0/24"]}), spec(1, 0));
    run_sample(11, world, vec![apply(spec(1, 0)), apply(narrowed)], &[]);
}

#[test]
fn destroying() {
    run_sample(5, world, vec![apply(spec(1, 0)), Move::Destroy], &[]);
}
