#![allow(clippy::unwrap_used)]

mod details;
mod quantity;
mod spec;
