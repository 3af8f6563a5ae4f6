//! The account, the keys and the chain client: against the official clients' answers, and the simulator.
#![allow(clippy::unwrap_used)]

mod accounts;
mod identities;
mod interruptions;
mod prices;
mod runtimes;
mod sockets;
mod support;
