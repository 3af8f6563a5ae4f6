//! A virtual X display for the real window.

use std::path::Path;
use std::process::Command;

use crate::process::{Daemon, Scratch, stdout_of};

/// An Xvfb screen of 1440 by 900 pixels.
pub struct Display {
    _server: Daemon,
    _folder: Scratch,
    name: String,
}

impl Display {
    pub fn start() -> Self {
        let folder = Scratch::create();
        let mut command = Command::new("Xvfb");
        // The server picks a free display number itself, and prints it when it is ready.
        command.args(["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"]);
        if cfg!(target_os = "linux") {
            // The abstract socket is enough, and leaves no file behind.
            command.args(["-nolisten", "unix"]);
        }
        let mut server = Daemon::start(&command, &folder.path().join("xvfb.log"));
        let number = server
            .wait_until(|server| server.output().lines().find_map(|line| line.parse::<u32>().ok()))
            .unwrap_or_else(|error| panic!("Xvfb: {error}"));
        Self { _server: server, _folder: folder, name: format!(":{number}") }
    }

    /// The variables that put a program's windows on this display.
    pub fn env(&self) -> Vec<(String, String)> {
        vec![("DISPLAY".into(), self.name.clone()), ("GDK_BACKEND".into(), "x11".into())]
    }

    /// Saves the whole screen, in the format that the file's extension names.
    pub fn screenshot(&self, path: &Path) {
        stdout_of(Command::new("import").envs(self.env()).args(["-silent", "-window", "root"]).arg(path));
    }
}
