//! Keelyard's shared types. Nothing here does I/O.

mod cluster;
mod document;
mod error;
mod event;
mod form;
mod ids;
mod import;
mod labels;
mod machines;
mod operation;
mod plan;
pub mod quantity;
mod secret;
mod spec;
mod spec_file;
mod status;
pub mod text;
mod vault;

pub use cluster::*;
pub use document::*;
pub use error::*;
pub use event::*;
pub use form::*;
pub use ids::*;
pub use import::*;
pub use jiff::Timestamp;
pub use labels::*;
pub use machines::*;
pub use operation::*;
pub use plan::*;
pub use secret::*;
pub use spec::*;
pub use status::*;
pub use vault::*;
