//! The fault matrix for the steps that ask the cloud, in a project full of look-alikes.
//!
//! `--nocapture` shows how many cases each scenario has. The larger ones run a sample, which takes
//! the three ways of recovering in turn. `KEELYARD_WHOLE_MATRIX=1` runs every case.

use keelyard_clouds::hetzner::Options;
use keelyard_matrix::hetzner::{HetznerWorld, Setup};
use keelyard_matrix::{CloudWorld, Faults, Move, apply, run_sample};
use serde_json::json;

use crate::support::{at_primary_ip, spec, typed, with, with_add_ons};

/// An address that outlives its server is the harder case, since it can leak.
fn world(faults: Faults) -> HetznerWorld {
    let cloud = Options { implicit_ips_survive: true, ..Options::default() };
    HetznerWorld::crowded(faults, Setup { cloud, ..Setup::default() })
}

#[test]
fn creating_the_foundations() {
    run_sample(4, world, vec![apply(with_add_ons(spec(3, 1)))], &["acquire", "check", "add-ons"]);
}

#[test]
fn creating_the_machines_and_add_ons() {
    run_sample(4, world, vec![apply(with_add_ons(spec(3, 1)))], &["foundation", "check/lab-workers"]);
}

#[test]
fn creating_at_a_primary_ip() {
    let elsewhere = ["foundation/SSH", "foundation/net", "foundation/fire", "check"];
    run_sample(5, world, vec![apply(at_primary_ip(0))], &elsewhere);
}

#[test]
fn scaling() {
    run_sample(5, world, vec![apply(spec(1, 0)), apply(spec(1, 1))], &["check"]);
}

#[test]
fn rolling() {
    run_sample(5, world, vec![apply(spec(1, 1)), apply(typed(1, "cx33", spec(1, 1)))], &["check"]);
}

#[test]
fn deleting_a_machine() {
    run_sample(2, world, vec![apply(spec(1, 1)), Move::Act("delete/lab-workers")], &[]);
}

#[test]
fn changing_the_firewall() {
    let narrowed = with(json!({"allowedRanges": ["203.0.113.0/24"]}), spec(1, 0));
    run_sample(1, world, vec![apply(spec(1, 0)), apply(narrowed)], &[]);
}

#[test]
fn destroying() {
    let add_volume = Move::Disturb(|world: &HetznerWorld| {
        let server = world.own().into_iter().find(|found| found.kind == "server").unwrap();
        let labels = json!({"keelyard/cluster": server.labels["keelyard/cluster"]});
        world
            .simulator
            .make("volume", json!({"name": "pvc", "size": 10, "server": server.id, "labels": labels}));
    });
    run_sample(3, world, vec![apply(spec(1, 0)), add_volume, Move::Destroy], &[]);
}
