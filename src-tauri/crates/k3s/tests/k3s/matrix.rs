//! The fault matrix. `--nocapture` shows how many cases each scenario has.

use keelyard_matrix::{Move, apply, run};

use crate::support::{at_version, cloud_spec, marked, spec};
use crate::world::World;

#[test]
fn creating_in_a_cloud() {
    run(World::cloud, vec![apply(cloud_spec(3, 1))], &[]);
}

#[test]
fn creating_on_own_machines() {
    run(
        World::own,
        vec![apply(spec("s1", "w1"))],
        &["acquire/w", "check", "install/w", "hand-over", "join", "pin"],
    );
}

#[test]
fn growing_and_labelling() {
    let grown = marked(&[("tier", "gpu")], &["gpu:NoSchedule"], cloud_spec(3, 2));
    run(
        World::cloud,
        vec![apply(cloud_spec(1, 1)), apply(grown)],
        &["acquire/lab-servers", "check", "install"],
    );
}

#[test]
fn shrinking() {
    run(World::cloud, vec![apply(cloud_spec(3, 1)), apply(cloud_spec(1, 0))], &[]);
}

#[test]
fn replacing_the_only_server() {
    run(
        World::own,
        vec![apply(spec("s1", "")), apply(spec("s2", ""))],
        &["acquire", "check", "install", "join", "snapshot", "drain"],
    );
}

#[test]
fn replacing_a_wiped_first_server() {
    let wipe = Move::Disturb(|world: &World| world.state().wipe("s1"));
    run(
        World::own,
        vec![apply(spec("s1 s2 s3", "")), wipe, apply(spec("s1 s2 s3", ""))],
        &["check", "install", "join", "snapshot"],
    );
}

#[test]
fn upgrading() {
    run(
        World::own,
        vec![apply(spec("s1", "w1")), apply(at_version("v1.35", spec("s1", "w1")))],
        &["snapshot"],
    );
}

#[test]
fn rebooting() {
    run(World::own, vec![apply(spec("s1", "w1")), Move::Act("reboot")], &["refresh", "drain/w"]);
}

#[test]
fn renewing_certificates() {
    run(World::own, vec![apply(spec("s1", "")), Move::Act("renew-certificates")], &["refresh"]);
}

#[test]
fn restoring() {
    run(
        World::own,
        vec![apply(spec("s1 s2 s3", "w1")), Move::Act("snapshot"), Move::Act("restore/")],
        &["suspend/w"],
    );
}

#[test]
fn destroying_in_a_cloud() {
    run(World::cloud, vec![apply(cloud_spec(1, 1)), Move::Destroy], &[]);
}

#[test]
fn destroying_on_own_machines() {
    run(World::own, vec![apply(spec("s1", "w1")), Move::Destroy], &[]);
}
