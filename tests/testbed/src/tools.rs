//! Where the Kubernetes programs are, and a kubectl that knows nothing of the developer's own setup.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The folder with etcd, kube-apiserver and kubectl: `KEELYARD_TOOLS`, else the cache that xtask fills.
pub fn tools() -> PathBuf {
    find_tools().unwrap_or_else(|complaint| panic!("{complaint}"))
}

/// The same, for a program that would explain what is missing and not panic.
pub fn find_tools() -> Result<PathBuf, String> {
    let folder = variable("KEELYARD_TOOLS").unwrap_or_else(|| {
        let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        cache.unwrap_or_default().join("keelyard-dev/kubernetes-1.34/bin")
    });
    for program in ["etcd", "kube-apiserver", "kubectl"] {
        if !folder.join(program).is_file() {
            let folder = folder.display();
            return Err(format!(
                "{program} is not in {folder}: run `cargo xtask test` once, or set KEELYARD_TOOLS"
            ));
        }
    }
    Ok(folder)
}

pub(crate) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// kubectl on `kubeconfig`, with only PATH inherited. Its home and cache are a folder beside that file.
pub fn kubectl(kubeconfig: &Path) -> Command {
    let home = kubeconfig.with_file_name(".kubectl-home");
    let mut command = Command::new(tools().join("kubectl"));
    command
        .env_clear()
        .env("PATH", env::var_os("PATH").unwrap_or_default())
        .env("KUBECONFIG", kubeconfig)
        .env("KUBECACHEDIR", home.join("cache"))
        .env("HOME", home);
    command
}
