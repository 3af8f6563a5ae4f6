//! One object: its details and YAML, what may be done to it, and doing that.

mod api;
mod change;
mod controls;
mod details;
mod diff;
mod drain;
mod edit;
mod facts;
mod manifest;
mod merge;
mod parts;
mod related;
mod secrets;
mod words;

pub use api::pin_object;
pub use change::change_object;
pub use controls::object_controls;
pub use details::object_details;
pub use drain::{drain_node, drain_plan};
pub use edit::{Edit, preview_edit, save_edit};
pub use manifest::{object_yaml, stamp_yaml};
pub use secrets::secret_value;
