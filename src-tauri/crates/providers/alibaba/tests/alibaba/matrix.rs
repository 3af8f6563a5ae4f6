//! The fault matrix, in an account full of look-alikes. `--nocapture` shows how many cases each
//! scenario has, and `KEELYARD_WHOLE_MATRIX=1` runs every case where a sample is taken.

use keelyard_matrix::{Faults, Move, Scenario};

use crate::support::*;

fn world(faults: Faults) -> AckWorld {
    AckWorld::crowded(faults, Options { delays: Delays::all(Duration::from_secs(2)), ..Options::default() })
}

fn run(nth: usize, struck_elsewhere: &'static [&'static str], mut moves: Vec<Move<AckWorld>>) {
    let last = moves.pop().unwrap();
    let scenario = Scenario { cluster: "lab", world, lead_up: moves, last, struck_elsewhere };
    let cases = keelyard_matrix::run_sample(&scenario, nth);
    assert!(cases > 0);
    println!("{cases} cases");
}

fn apply(spec: ClusterSpec) -> Move<AckWorld> {
    Move::Apply(spec.into())
}

/// Its request has no client token, and its result is what is billed.
#[test]
fn creating_the_cluster() {
    run(1, &["check", "make", "add-pool", "connect"], vec![apply(spec(2))]);
}

#[test]
fn creating_the_rest() {
    run(7, &["cluster"], vec![apply(spec(2))]);
}

#[test]
fn scaling_up_and_adding_a_pool() {
    run(5, &[], vec![apply(spec(1)), apply(with_pools(vec![pool("workers", 3), pool("more", 1)]))]);
}

#[test]
fn scaling_down_and_removing_a_pool() {
    run(4, &[], vec![apply(with_pools(vec![pool("workers", 3), pool("more", 1)])), apply(spec(1))]);
}

#[test]
fn upgrading() {
    run(4, &[], vec![apply(at_version(OLD, spec(1))), apply(at_version(NEW, spec(1)))]);
}

#[test]
fn destroying() {
    run(5, &[], vec![apply(spec(2)), Move::Destroy]);
}
