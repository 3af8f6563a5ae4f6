//! One object of a cluster: its details, changes to it, its logs, a shell and port forwards.

mod objects;
mod path;
mod streams;

pub use objects::*;
pub use streams::*;
