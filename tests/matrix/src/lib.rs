//! Strikes each kind of step with each fault, recovers in each way, and looks for duplicates and leaks.
//!
//! A provider's tests implement [`World`], whose simulated services pass every call through
//! [`Faults`], and give [`run`] a [`Scenario`]. A [`Rig`] alone serves for other tests in paused time.
#![allow(clippy::unwrap_used)]

mod cases;
pub mod checks;
mod clocks;
mod faults;
pub mod harvester;
pub mod hetzner;
pub mod machines;
mod matrix;
mod rig;
pub mod stackit;
mod stopwatch;
pub mod threefold;
mod watched;

pub use faults::{Effect, Faults, LATENESS, Mishap};
pub use matrix::{Move, Scenario, World, run, run_sample};
pub use rig::Rig;
