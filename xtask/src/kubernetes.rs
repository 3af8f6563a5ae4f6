//! The Kubernetes programs, kept in a cache that all checkouts share.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::shell::{answer, check_aside, command, say};

pub const TOOLS: &str = "KEELYARD_TOOLS";
const VERSION: &str = "1.34";

/// The folder with etcd, kube-apiserver and kubectl: `KEELYARD_TOOLS` if set, else the cache, filled if need be.
pub fn programs(cli: &Path) -> Result<PathBuf> {
    match variable(TOOLS) {
        // Tests run in other folders.
        Some(folder) => Ok(path::absolute(folder)?),
        None => cached(cli).context("could not fetch the Kubernetes programs"),
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn cached(cli: &Path) -> Result<PathBuf> {
    let home = || Some(variable("HOME")?.join(".cache"));
    let cache = variable("XDG_CACHE_HOME").or_else(home).or_else(|| variable("LOCALAPPDATA"));
    let cache = cache.context("HOME is not set")?.join("keelyard-dev");
    let prefix = cache.join(format!("kubernetes-{VERSION}"));
    let (folder, done) = (prefix.join("bin"), prefix.join(".complete"));
    let has_all = || {
        ["etcd", "kube-apiserver", "kubectl"]
            .iter()
            .all(|name| folder.join(format!("{name}{EXE_SUFFIX}")).exists())
    };

    fs::create_dir_all(&cache).with_context(|| format!("could not create {}", cache.display()))?;
    let lock = File::create(cache.join("lock"))?;
    lock.lock()?;
    if done.exists() && has_all() {
        if cfg!(target_os = "linux") && !folder.join("kubelet").exists() {
            complete(&prefix)?;
        }
        return Ok(folder);
    }
    say(format_args!("fetching the Kubernetes {VERSION} programs into {}", prefix.display()));
    if !from_conda_forge(&prefix)? {
        clear(&prefix)?;
        check_aside(command(cli).args(["tools", "install", "--dir"]).arg(&folder))?;
    }
    ensure!(has_all(), "some are missing from {}", folder.display());
    fs::write(done, "")?;
    Ok(folder)
}

/// Preferred, as it has kube-controller-manager too. False if micromamba is missing or fails.
fn from_conda_forge(prefix: &Path) -> Result<bool> {
    if cfg!(windows) || answer("micromamba", &["--version"]).is_none() {
        return Ok(false);
    }
    clear(prefix)?;
    let mut create = command("micromamba");
    create.args(["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge", "-p"]).arg(prefix);
    let parts = ["server", "client"].into_iter().chain(cfg!(target_os = "linux").then_some("node"));
    create.args(parts.map(|part| format!("kubernetes-{part}={VERSION}"))).arg("etcd");
    Ok(check_aside(&mut create).inspect_err(|error| say(format_args!("{error:#}"))).is_ok())
}

/// Adds what a cache from the envtest release lacks. Its own programs stay, as they may be running.
fn complete(prefix: &Path) -> Result<()> {
    let fetched = prefix.join("fetched");
    if from_conda_forge(&fetched)? {
        // The kubelet is last, as it shows that all are there.
        for name in ["etcdctl", "kube-controller-manager", "kube-scheduler", "kubelet"] {
            let [from, to] = [&fetched, prefix].map(|folder| folder.join("bin").join(name));
            fs::rename(&from, to).with_context(|| format!("could not move {}", from.display()))?;
        }
    }
    clear(&fetched)
}

/// Removes what an interrupted fetch has left.
fn clear(prefix: &Path) -> Result<()> {
    if prefix.exists() {
        fs::remove_dir_all(prefix).with_context(|| format!("could not remove {}", prefix.display()))?;
    }
    Ok(())
}
