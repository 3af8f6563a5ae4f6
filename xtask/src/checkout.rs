//! The source tree and what is built from it.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell::{answer, check, command, output_of};

pub const CLI: &str = "keelyard";
pub const DESKTOP: &str = "keelyard-desktop";
pub const TESTBED: &str = "keelyard-testbed";

pub struct Checkout {
    root: PathBuf,
    binaries: PathBuf,
}

impl Checkout {
    pub fn find() -> Result<Self> {
        let mut root =
            PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").context("start this with `cargo xtask`")?);
        root.pop();
        // Cargo puts the other binaries beside this one, wherever its target folder is.
        let mut binaries = env::current_exe().context("could not find xtask's own path")?;
        binaries.pop();
        Ok(Self { root, binaries })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn debug_folder(&self) -> &Path {
        &self.binaries
    }

    pub fn release_folder(&self) -> Result<PathBuf> {
        let metadata = self.metadata()?;
        let target = metadata["target_directory"].as_str().context("cargo named no target folder")?;
        Ok(Path::new(target).join("release"))
    }

    pub fn metadata(&self) -> Result<Value> {
        let metadata = output_of(self.cargo().args(["metadata", "--locked", "--format-version", "1"]))?;
        serde_json::from_str(&metadata).context("cargo's metadata is not JSON")
    }

    pub fn binary(&self, name: &str) -> PathBuf {
        self.beside_binaries(&format!("{name}{EXE_SUFFIX}"))
    }

    pub fn beside_binaries(&self, name: &str) -> PathBuf {
        self.binaries.join(name)
    }

    pub fn cargo(&self) -> Command {
        let mut cargo = command(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.current_dir(&self.root);
        cargo
    }

    /// Takes only the processor time that other programs leave.
    pub fn cargo_when_idle(&self) -> Command {
        let mut nice = command("nice");
        nice.args(["-n", "19"]).arg(self.cargo().get_program()).current_dir(&self.root);
        nice
    }

    /// Compiles only what these binaries need, but with the whole workspace's features, so that the command
    /// line and the window share one build of their dependencies.
    pub fn build(&self, binaries: &[&str]) -> Command {
        let mut cargo = self.cargo();
        cargo.args(["build", "--workspace"]).args(binaries.iter().flat_map(|name| ["--bin", name]));
        cargo
    }

    /// By package, so that no feature that only the tests need gets into the product.
    pub fn build_release(&self, packages: &[&str]) -> Command {
        let mut cargo = self.cargo();
        cargo.args(["build", "--release"]).args(packages.iter().flat_map(|name| ["--package", name]));
        cargo
    }

    pub fn npm(&self) -> Command {
        let mut npm = command(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.current_dir(self.root.join("ui"));
        npm
    }

    pub fn pyflakes(&self) -> Command {
        let is_debian = answer("pyflakes3", &["--version"]).is_some();
        let mut pyflakes = command(if is_debian { "pyflakes3" } else { "pyflakes" });
        pyflakes.current_dir(&self.root);
        pyflakes
    }

    /// Runs `npm ci`, unless the last one was for the same lock file.
    pub fn install_ui_packages(&self) -> Result<()> {
        let lock = fs::read(self.root.join("ui/package-lock.json"))
            .context("could not read ui/package-lock.json")?;
        let installed = self.root.join("ui/node_modules/.installed-lock");
        if fs::read(&installed).is_ok_and(|earlier| earlier == lock) {
            return Ok(());
        }
        // The build tools are dev dependencies, which NODE_ENV=production would leave out.
        check(self.npm().args(["ci", "--include=dev", "--no-audit", "--no-fund"]))?;
        fs::write(&installed, lock).with_context(|| format!("could not write {}", installed.display()))
    }
}
