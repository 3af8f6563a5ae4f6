//! The Kubernetes programs, kept in a cache that all checkouts share.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cache::{self, Cache, variable};
use crate::files::clear;
use crate::shell::{check_aside, command, say};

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

fn cached(cli: &Path) -> Result<PathBuf> {
    let cache = Cache::open()?;
    let prefix = cache.folder.join(format!("kubernetes-{VERSION}"));
    let (folder, done) = (prefix.join("bin"), prefix.join(".complete"));
    let has_all = || {
        ["etcd", "kube-apiserver", "kubectl"]
            .iter()
            .all(|name| folder.join(format!("{name}{EXE_SUFFIX}")).exists())
    };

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
    if !cache::has_micromamba() {
        return Ok(false);
    }
    let mut create = cache::from_conda_forge(prefix)?;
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
