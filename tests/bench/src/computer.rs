//! A temporary home with a display and a keychain, and the programs under test.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use keelyard_testbed::{Display, Keychain, Scratch};

pub struct Computer {
    programs: PathBuf,
    keychain: Keychain,
    display: Display,
    pub home: Scratch,
}

impl Computer {
    /// `programs` is the folder of the release build.
    pub fn start(programs: &Path) -> Self {
        let (keychain, display, home) = (Keychain::start(), Display::start(), Scratch::create());
        Self { programs: programs.into(), keychain, display, home }
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.programs.join(name)
    }

    /// A program that sees only this computer, and no internet.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let home = self.home.path();
        let mut command = Command::new(program.as_ref());
        command.env_clear().current_dir(home).envs(self.keychain.env()).envs(self.display.env());
        command.envs([("HOME", home), ("XDG_RUNTIME_DIR", home), ("KEELYARD_HOME", &home.join("data"))]);
        command.envs([
            ("PATH", "/usr/bin:/bin"),
            ("LANG", "C.UTF-8"),
            ("HTTPS_PROXY", "http://127.0.0.1:1"),
            ("NO_PROXY", "127.0.0.1"),
            ("NO_AT_BRIDGE", "1"),
            ("GSETTINGS_BACKEND", "memory"),
            // Xvfb has no GPU.
            ("WEBKIT_DISABLE_COMPOSITING_MODE", "1"),
        ]);
        command
    }

    /// Saves the kubeconfig's context without asking its server.
    pub fn connect(&self, kubeconfig: &str) -> Result<()> {
        let file = self.home.write("connected.yaml", kubeconfig);
        let output = self.command(self.program("keelyard")).arg("connect").arg(file).arg("--all").output()?;
        ensure!(output.status.success(), "connect: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }
}
