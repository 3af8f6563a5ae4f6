//! The programs of a control plane, and where they are found.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::fmt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result, text};
use serde::{Deserialize, Serialize};

use super::{Download, platform, release};

/// In the order of starting: each needs those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Program {
    Etcd,
    ApiServer,
    ControllerManager,
}

impl Program {
    pub const ALL: [Self; 3] = [Self::Etcd, Self::ApiServer, Self::ControllerManager];
    pub const REQUIRED: [Self; 2] = [Self::Etcd, Self::ApiServer];

    pub fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
        }
    }

    fn within(self, folder: &Path) -> Option<PathBuf> {
        which::which(path::absolute(folder.join(format!("{self}{EXE_SUFFIX}"))).ok()?).ok()
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Programs {
    etcd: PathBuf,
    api_server: PathBuf,
    controller_manager: Option<PathBuf>,
}

impl Programs {
    fn found_by(find: impl Fn(Program) -> Option<PathBuf>) -> Option<Self> {
        Some(Self {
            etcd: find(Program::Etcd)?,
            api_server: find(Program::ApiServer)?,
            controller_manager: find(Program::ControllerManager),
        })
    }

    pub fn path(&self, program: Program) -> Option<&Path> {
        match program {
            Program::Etcd => Some(&self.etcd),
            Program::ApiServer => Some(&self.api_server),
            Program::ControllerManager => self.controller_manager.as_deref(),
        }
    }

    pub fn each(&self) -> impl Iterator<Item = (Program, &Path)> {
        Program::ALL.into_iter().filter_map(|program| Some((program, self.path(program)?)))
    }
}

/// Where etcd and kube-apiserver come from, in order of preference.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The value of `KEELYARD_TOOLS`. If there is one, nothing else is tried.
    pub tools: Option<PathBuf>,
    /// The value of `PATH`.
    pub search_path: OsString,
    /// Where the download is kept.
    pub cache: Option<PathBuf>,
    pub download: Option<Download>,
}

impl Sources {
    pub fn from_environment() -> Self {
        Self {
            tools: env::var_os("KEELYARD_TOOLS").filter(|value| !value.is_empty()).map(PathBuf::from),
            search_path: env::var_os("PATH").unwrap_or_default(),
            cache: release::cache(),
            download: release::for_this_computer(),
        }
    }

    /// `None` means that they must be downloaded. The programs that a cluster `last_used` come before PATH,
    /// which differs between a terminal and the desktop, because another version may not read its data.
    pub(super) fn find(&self, last_used: Option<&Programs>) -> Result<Option<Programs>> {
        if let Some(tools) = &self.tools {
            return Programs::found_by(|program| program.within(tools))
                .map(Some)
                .ok_or_else(|| lacking(tools));
        }
        // A relative entry would run whatever lies in the current folder.
        let on_path = |program: Program| {
            env::split_paths(&self.search_path)
                .filter(|folder| folder.is_absolute())
                .find_map(|folder| program.within(&folder))
        };
        Ok(Programs::found_by(|program| which::which(last_used?.path(program)?).ok())
            .or_else(|| Programs::found_by(on_path))
            .or_else(|| Programs::found_by(|program| program.within(self.cache.as_deref()?))))
    }

    pub(super) fn download_and_cache(&self) -> Result<(&Download, &Path)> {
        self.download.as_ref().zip(self.cache.as_deref()).ok_or_else(release::unavailable)
    }

    /// Such as `v1.34.3`: of the programs that are there, else of the download.
    pub(super) async fn kubernetes_version(&self) -> Result<String> {
        let Some(Programs { api_server, .. }) = self.find(None)? else {
            return Ok(self.download_and_cache()?.0.version.clone());
        };
        let mut command = tokio::process::Command::from(clean_command(&api_server));
        let asked = command.arg("--version").kill_on_drop(true).output();
        let output = tokio::time::timeout(Duration::from_secs(30), asked).await.ok().and_then(Result::ok);
        let answer =
            String::from_utf8_lossy(&output.map(|output| output.stdout).unwrap_or_default()).into_owned();
        answer.trim().strip_prefix("Kubernetes ").map(text::one_line).ok_or_else(|| {
            Error::invalid(
                format!("{} does not tell its version.", api_server.display()),
                "Check that it is a kube-apiserver built for this computer.",
            )
        })
    }
}

fn lacking(tools: &Path) -> Error {
    let missing = Program::REQUIRED.into_iter().filter(|program| program.within(tools).is_none());
    let names: Vec<_> = missing.map(Program::name).collect();
    Error::new(
        ErrorCode::NotFound,
        format!("KEELYARD_TOOLS names {}, which has no executable {}.", tools.display(), names.join(" or ")),
        "Point it at a folder with etcd and kube-apiserver, or unset it to let Keelyard download them.",
    )
}

/// A command that inherits only what any program needs to run: no passphrase, proxy or `ETCD_*` setting.
pub fn clean_command(program: &Path) -> Command {
    let kept = ["PATH", "HOME", "TMPDIR", "SystemRoot", "TEMP"];
    let mut command = Command::new(program);
    command.env_clear().stdin(Stdio::null());
    command.envs(kept.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
    if cfg!(target_arch = "aarch64") {
        // etcd before 3.5 does not start on Arm without it.
        command.env("ETCD_UNSUPPORTED_ARCH", "arm64");
    }
    platform::hide_window(&mut command);
    command
}
