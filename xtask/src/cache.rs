//! The folder of fetched programs that all checkouts share, and fetching from conda-forge.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::files;
use crate::shell::{answer, command};

pub struct Cache {
    pub folder: PathBuf,
    _lock: File,
}

impl Cache {
    /// Waits for any other xtask that has it open.
    pub fn open() -> Result<Self> {
        let home = || Some(variable("HOME")?.join(".cache"));
        let folder = variable("XDG_CACHE_HOME").or_else(home).or_else(|| variable("LOCALAPPDATA"));
        let folder = folder.context("HOME is not set")?.join("keelyard-dev");
        fs::create_dir_all(&folder).with_context(|| format!("could not create {}", folder.display()))?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        Ok(Self { folder, _lock: lock })
    }
}

pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn has_micromamba() -> bool {
    !cfg!(windows) && answer("micromamba", &["--version"]).is_some()
}

/// The command that fills `prefix` with the packages added to it. Removes what an interrupted fetch has left.
pub fn from_conda_forge(prefix: &Path) -> Result<Command> {
    files::clear(prefix)?;
    let mut create = command("micromamba");
    create.args(["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge", "-p"]).arg(prefix);
    Ok(create)
}
