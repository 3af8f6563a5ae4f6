//! The pinned envtest release of the Kubernetes project: etcd, kube-apiserver and kubectl.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Progress, Result};

use super::Download;

const VERSION: &str = "v1.34.1";
const RELEASES: &str = "https://github.com/kubernetes-sigs/controller-tools/releases/download";

/// The checksums are those in `envtest-releases.yaml` of kubernetes-sigs/controller-tools.
pub fn for_this_computer() -> Option<Download> {
    let (platform, sha512) = match (OS, ARCH) {
        ("macos", "x86_64") => (
            "darwin-amd64",
            "d9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0",
        ),
        ("macos", "aarch64") => (
            "darwin-arm64",
            "43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809",
        ),
        ("linux", "x86_64") => (
            "linux-amd64",
            "c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd",
        ),
        ("linux", "aarch64") => (
            "linux-arm64",
            "bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903",
        ),
        ("windows", "x86_64") => (
            "windows-amd64",
            "54bfbe2960a0a47a4c26c0ff5a22b1b0c71cb03c48608f68cdd17ffc36af4e70479fc7b2248b5c5a82865a62a473cc46be6fb830b6eabbf5e301c7154fdf2b0b",
        ),
        _ => return None,
    };
    Some(Download {
        version: VERSION.into(),
        url: format!("{RELEASES}/envtest-{VERSION}/envtest-{VERSION}-{platform}.tar.gz"),
        sha512: sha512.into(),
        rough_megabytes: 60,
        max_bytes: 400_000_000,
        stall_limit: Duration::from_secs(30),
    })
}

pub fn cache() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("keelyard").join(format!("envtest-{VERSION}")))
}

pub fn unavailable() -> Error {
    Error::new(
        ErrorCode::NotFound,
        format!("etcd and kube-apiserver were not found, and cannot be downloaded here ({OS}, {ARCH})."),
        "Install them, and put their folder on PATH or in KEELYARD_TOOLS.",
    )
}

/// Downloads etcd, kube-apiserver and kubectl into `folder`, replacing only files of those names.
pub async fn install_kubernetes_programs(
    folder: &Path,
    progress: &(dyn Fn(Progress) + Send + Sync),
) -> Result<()> {
    for_this_computer().ok_or_else(unavailable)?.install(folder, progress).await
}
