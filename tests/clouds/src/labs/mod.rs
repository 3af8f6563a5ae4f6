//! Simulators that are served, with real programs behind them. Each cloud adds its own `start`.

mod machine;
mod managed;

use std::thread;

pub use machine::{Front, MachineLab, Serving};
pub use managed::ManagedLab;

fn assert_none(problems: &[String]) {
    assert!(problems.is_empty() || thread::panicking(), "the lab had problems: {problems:#?}");
}
