#![allow(clippy::unwrap_used)]

mod objects;
mod streams;
