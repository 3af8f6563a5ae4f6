//! The commands between the window and Rust, declared once.
//!
//! `commands.rs` is the list. From it come the [`Request`] that the window sends, a trait per subject,
//! which the shell must implement in full, and the TypeScript in `ui/src/ipc/generated.ts`.

mod commands;
mod declare;
mod desktop;
mod typescript;

pub use commands::*;
pub use desktop::*;
pub use typescript::typescript;
