//! `cargo xtask bench`: a release build beside k9s and the raw transfer.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::checkout::{CLI, Checkout, DESKTOP};
use crate::shell::{check, command};
use crate::{cache, kubernetes};

pub const BENCH: &str = "keelyard-bench";
const EMPTY_WINDOW: &str = "keelyard-empty-window";

/// Builds and fetches what the benchmark measures, and gives the command that runs it.
pub fn prepare(checkout: &Checkout, arguments: &[OsString]) -> Result<Command> {
    check(&mut checkout.build_release(&[CLI, DESKTOP, EMPTY_WINDOW]))?;
    let bench = checkout.binary(BENCH);
    let release = checkout.release_folder()?;
    let mut run = command(&bench);
    run.env(kubernetes::TOOLS, kubernetes::programs(&release.join(CLI))?);
    run.arg("--programs")
        .arg(&release)
        .arg("--k9s")
        .arg(k9s(&release.with_file_name("k9s"))?)
        .args(arguments);
    Ok(run)
}

fn k9s(prefix: &Path) -> Result<PathBuf> {
    let folder = prefix.join("bin");
    if !["k9s", "tmux"].iter().all(|name| folder.join(name).exists()) {
        check(cache::from_conda_forge(prefix)?.args(["k9s", "tmux"]))
            .context("the benchmark needs micromamba, for k9s")?;
    }
    Ok(folder)
}
