//! The fault matrix, in an account full of look-alikes. `--nocapture` shows how many cases each
//! scenario has, and `KEELYARD_WHOLE_MATRIX=1` runs every case where a sample is taken.

use keelyard_matrix::{Faults, Move, apply, run_sample};

use crate::support::*;

fn world(faults: Faults) -> AckWorld {
    AckWorld::crowded(faults, Options { delays: Delays::all(Duration::from_secs(2)), ..Options::default() })
}

/// Its request has no client token, and its result is what is billed.
#[test]
fn creating_the_cluster() {
    run_sample(1, world, vec![apply(spec(2))], &["check", "make", "add-pool", "connect"]);
}

#[test]
fn creating_the_rest() {
    run_sample(7, world, vec![apply(spec(2))], &["cluster"]);
}

#[test]
fn scaling_up_and_adding_a_pool() {
    run_sample(
        5,
        world,
        vec![apply(spec(1)), apply(with_pools(vec![pool("workers", 3), pool("more", 1)]))],
        &[],
    );
}

#[test]
fn scaling_down_and_removing_a_pool() {
    run_sample(
        4,
        world,
        vec![apply(with_pools(vec![pool("workers", 3), pool("more", 1)])), apply(spec(1))],
        &[],
    );
}

#[test]
fn upgrading() {
    run_sample(4, world, vec![apply(at_version(OLD, spec(1))), apply(at_version(NEW, spec(1)))], &[]);
}

#[test]
fn destroying() {
    run_sample(5, world, vec![apply(spec(2)), Move::Destroy], &[]);
}
