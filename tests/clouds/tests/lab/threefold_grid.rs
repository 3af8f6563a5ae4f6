//! The simulated ThreeFold Grid, against the official clients' known answers and its own guards.

mod nodes;
mod relay;
mod user;
mod vectors;
mod web;
