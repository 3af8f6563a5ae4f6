//! Deployments, relay calls and network planning, against known answers and the simulator.
#![allow(clippy::unwrap_used)]

mod decoding;
mod deployments;
mod envelopes;
mod networks;
mod rebuilding;
mod replies;
mod services;
mod simulated;
mod support;
