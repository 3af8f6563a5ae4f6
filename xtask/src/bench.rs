//! `cargo xtask bench`: a release build beside k9s and the raw transfer.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::checkout::{CLI, Checkout, DESKTOP};
use crate::kubernetes;
use crate::shell::{check, command};

pub const BENCH: &str = "keelyard-bench";
const EMPTY_WINDOW: &str = "keelyard-empty-window";

/// Builds and fetches what the benchmark measures, and gives the command that runs it.
pub fn prepare(checkout: &Checkout, arguments: &[OsString]) -> Result<Command> {
    // By package, so that no feature that only the tests need gets into the product.
    let packages = [CLI, DESKTOP, EMPTY_WINDOW].into_iter().flat_map(|name| ["--package", name]);
    check(checkout.cargo().args(["build", "--release"]).args(packages))?;
    let bench = checkout.binary(BENCH);
    let target = bench.ancestors().nth(2).context("could not find cargo's target folder")?;
    let release = target.join("release");
    let mut run = command(&bench);
    run.env(kubernetes::TOOLS, kubernetes::programs(&release.join(CLI))?);
    run.arg("--programs").arg(release).arg("--k9s").arg(k9s(&target.join("k9s"))?).args(arguments);
    Ok(run)
}

fn k9s(prefix: &Path) -> Result<PathBuf> {
    let folder = prefix.join("bin");
    if !["k9s", "tmux"].iter().all(|name| folder.join(name).exists()) {
        let mut create = command("micromamba");
        create.args(["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge", "-p"]);
        check(create.arg(prefix).args(["k9s", "tmux"])).context("the benchmark needs micromamba, for k9s")?;
    }
    Ok(folder)
}
