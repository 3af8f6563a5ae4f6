//! Each of the window's commands is one call into the app.

mod accounts;
mod attention;
mod cloud;
mod clusters;
mod creating;
mod desktop;
mod drafts;
mod general;
mod guests;
mod history;
mod import;
mod machines;
mod objects;
mod operations;
mod streams;
mod tables;
mod vault;

use crate::shell::Shell;

const ENCRYPTED_FILE: &str = "encrypted file";

impl keelyard_ipc::Commands for Shell {}
