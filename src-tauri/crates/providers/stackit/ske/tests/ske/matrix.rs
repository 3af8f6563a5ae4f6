//! The whole fault matrix, beside a cluster that must stay untouched. `--nocapture` shows the number of cases.

use std::time::Duration;

use keelyard_clouds::ske::{Delays, Options};
use keelyard_matrix::{Faults, Move, apply, run};
use serde_json::json;

use crate::support::{at_version, edited, pool, spec};
use crate::world::Project;

fn options() -> Options {
    Options { delays: Delays::all(Duration::from_secs(30)), ..Options::default() }
}

fn crowded(faults: Faults) -> Project {
    Project::crowded(faults, options())
}

#[test]
fn enabling_the_service() {
    run(|faults| Project::new(faults, options()), vec![apply(spec(2))], &["create", "ready", "connect"]);
}

#[test]
fn creating() {
    run(crowded, vec![apply(spec(2))], &["enable"]);
}

#[test]
fn growing() {
    let grown = edited(spec(3), |spec| {
        spec.pools.push(pool("batch", 1));
        spec.settings.insert("allowedRanges".into(), json!(["203.0.113.0/24"]));
    });
    run(crowded, vec![apply(spec(2)), apply(grown)], &[]);
}

#[test]
fn upgrading_and_removing_a_pool() {
    let two_pools = edited(spec(2), |spec| spec.pools.push(pool("batch", 1)));
    run(crowded, vec![apply(two_pools), apply(at_version("1.34", spec(2)))], &["ready"]);
}

#[test]
fn hibernating() {
    run(crowded, vec![apply(spec(2)), Move::Act("hibernate")], &[]);
}

#[test]
fn waking() {
    run(crowded, vec![apply(spec(2)), Move::Act("hibernate"), Move::Act("wake")], &["connect"]);
}

#[test]
fn destroying() {
    run(crowded, vec![apply(spec(2)), Move::Destroy], &[]);
}
