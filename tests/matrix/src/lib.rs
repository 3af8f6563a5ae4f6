//! Strikes each kind of step with each fault, recovers in each way, and looks for duplicates and leaks.
//!
//! A provider's tests implement [`World`], whose simulated services pass every call through
//! [`Faults`], and give [`run`] the moves of a scenario. A [`Lab`] serves for other tests in paused time.
#![allow(clippy::unwrap_used)]

mod cases;
pub mod checks;
mod clocks;
mod faults;
pub mod harvester;
pub mod hetzner;
mod lab;
mod line;
pub mod machines;
mod matrix;
mod plant;
mod rig;
pub mod specs;
pub mod stackit;
mod stopwatch;
pub mod threefold;
mod watched;
mod world;

pub use faults::{Effect, Faults, LATENESS, Mishap};
pub use lab::Lab;
pub use line::{ENDPOINT, Line};
pub use matrix::{Move, apply, run, run_sample};
pub use plant::HOME;
pub use rig::Rig;
pub use world::{CloudWorld, Fence, MachineWorld, TWIN, World, account_from};
