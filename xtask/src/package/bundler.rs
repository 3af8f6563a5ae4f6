//! The .dmg and the Windows installer, which Tauri's bundler makes on those systems.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::notices;
use crate::checkout::{CLI, Checkout};
use crate::files;
use crate::shell::{check_aside, command, output_of};

const TAURI_CLI: &str = "@tauri-apps/cli@2.13.1";
/// It installs for the whole machine on Windows. For one user, the programs would land in Keelyard's data folder.
const CONFIG: &str = "packaging/tauri.bundle.json";
/// Where that file expects what is made here.
const INPUTS: &str = "target/bundling";

pub fn bundle(checkout: &Checkout, programs: &Path) -> Result<PathBuf> {
    let (format, extension) = if cfg!(windows) { ("nsis", "exe") } else { ("dmg", "dmg") };
    let inputs = checkout.root().join(INPUTS);
    // The bundler drops the target's name again, and puts the command line beside the app.
    let target = output_of(command("rustc").args(["--print", "host-tuple"]))?;
    let sidecar = inputs.join(format!("{CLI}-{}{EXE_SUFFIX}", target.trim()));
    files::copy(&programs.join(format!("{CLI}{EXE_SUFFIX}")), &sidecar)?;
    files::write(&inputs.join(notices::FILE), &notices::collect(checkout)?)?;

    let (bundles, out) = (programs.join("bundle").join(format), programs.join("packages"));
    files::clear(&bundles)?;
    files::clear(&out)?;
    let mut tauri = checkout.npm();
    tauri.current_dir(checkout.root()).args(["exec", "--yes", "--", TAURI_CLI, "bundle", "--ci"]);
    check_aside(tauri.args(["--config", CONFIG, "--bundles", format]))?;

    let is_installer = |path: &PathBuf| path.extension().is_some_and(|found| found == extension);
    let made = files::list(&bundles)?.into_iter().find(is_installer);
    let made = made.with_context(|| format!("the bundler left no .{extension} in {}", bundles.display()))?;
    let installer = out.join(made.file_name().unwrap_or_default());
    files::copy(&made, &installer)?;
    Ok(installer)
}
