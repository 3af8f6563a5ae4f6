//! The fault matrix for the steps that ask Harvester, in a namespace full of look-alikes.
//!
//! Every request costs a real API server's time, so each scenario runs a small sample. `--nocapture` shows
//! how many cases it has, and `KEELYARD_WHOLE_MATRIX=1` runs them all.

use keelyard_matrix::harvester::HarvesterWorld;
use keelyard_matrix::{Faults, Move, apply, run_sample};
use keelyard_operations::ROTATE_CREDENTIAL;
use serde_json::json;

use crate::support::{pool_with, spec, with};

fn world(faults: Faults) -> HarvesterWorld {
    HarvesterWorld::crowded(faults).remembering_answers()
}

#[test]
fn creating_the_credential_and_the_balancer() {
    run_sample(23, world, vec![apply(spec(1, 0))], &["acquire", "add-ons"]);
}

#[test]
fn creating_a_machine_and_the_add_ons() {
    run_sample(19, world, vec![apply(spec(1, 0))], &["foundation"]);
}

#[test]
fn adding_a_machine_with_a_data_disk() {
    run_sample(
        37,
        world,
        vec![apply(spec(1, 0)), apply(pool_with(1, json!({"dataDiskGib": 10}), spec(1, 1)))],
        &[],
    );
}

#[test]
fn replacing_the_control_plane() {
    run_sample(11, world, vec![apply(spec(1, 0)), Move::Act("replace/lab-servers-1")], &["acquire"]);
}

#[test]
fn rotating_the_credential() {
    run_sample(11, world, vec![apply(spec(1, 0)), Move::Act(ROTATE_CREDENTIAL)], &[]);
}

#[test]
fn giving_up_the_volume_driver_for_a_token_that_expires() {
    let narrowed = with(json!({"csi": false, "credentialDays": 30}), spec(1, 0));
    run_sample(17, world, vec![apply(spec(1, 0)), apply(narrowed)], &["add-ons"]);
}

#[test]
fn destroying() {
    run_sample(11, world, vec![apply(spec(1, 0)), Move::Destroy], &[]);
}
