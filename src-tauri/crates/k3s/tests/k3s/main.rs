//! The k3s provider on the real journal, with in-process machines. The command line's tests run it,
//! and its scripts, over real SSH.
#![allow(clippy::unwrap_used)]

mod changing;
mod creating;
mod destroying;
mod guards;
mod maintaining;
mod matrix;
mod recovering;
mod specs;
mod support;
mod world;
