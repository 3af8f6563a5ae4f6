//! The fault matrix, with a twin that has other contracts on the same nodes.
//!
//! `--nocapture` shows how many cases each scenario has. Each runs a sample, which takes the three ways
//! of recovering in turn. `KEELYARD_WHOLE_MATRIX=1` runs every case.

use keelyard_clouds::threefold::{Delays, Options, node};
use keelyard_matrix::threefold::{Setup, ThreeFoldWorld, spec, with_pool};
use keelyard_matrix::{Faults, Move, apply, run_sample};
use keelyard_model::ClusterSpec;

fn world(faults: Faults) -> ThreeFoldWorld {
    ThreeFoldWorld::crowded(
        faults,
        Setup { cloud: Options { delays: Delays::REALISTIC, ..Options::default() } },
    )
}

/// The worker's node is behind NAT, so the master's has to know it as a peer.
fn on_two_nodes() -> ClusterSpec {
    with_pool("far", 1, Some(node::HIDDEN), spec(0))
}

#[test]
fn creating() {
    run_sample(13, world, vec![apply(on_two_nodes())], &[]);
}

#[test]
fn adding_a_worker_on_a_new_node() {
    run_sample(23, world, vec![apply(spec(0)), apply(on_two_nodes())], &[]);
}

#[test]
fn removing_the_last_worker_of_a_node() {
    run_sample(23, world, vec![apply(on_two_nodes()), apply(spec(0))], &[]);
}

#[test]
fn refreshing_after_another_tool_cancelled_one_worker_and_added_another() {
    fn meddle(world: &ThreeFoldWorld) {
        let machines = world.simulator.machines();
        let ours = |node_id| machines.iter().find(|it| !it.seeded && it.node_id == node_id).unwrap();
        world.simulator.chain().cancel_contract(ours(node::HIDDEN).contract_id);
        world.simulator.seed_worker(&ours(node::ACCESS).name, "guest", node::ACCESS);
    }
    run_sample(23, world, vec![apply(on_two_nodes()), Move::Disturb(meddle), Move::Act("refresh")], &[]);
}

#[test]
fn destroying() {
    run_sample(13, world, vec![apply(on_two_nodes()), Move::Destroy], &[]);
}
