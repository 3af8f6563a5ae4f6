//! The ThreeFold provider on the real journal, against the simulator in paused time.
#![allow(clippy::unwrap_used)]

mod building;
mod caution;
mod checking;
mod desk;
mod drifting;
mod lab;
mod matrix;
mod specs;
mod surveying;
