//! Finds a plugin's program, and sets up the environment that it runs in.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use keelyard_model::text::one_line;
use keelyard_model::{Error, Result};
use tempfile::TempDir;
use tokio::process::Command;

use super::Interaction;
use crate::redact::{gist, quoted};
use crate::schema::Exec;
use crate::{process, shell};

pub(super) struct Launch {
    pub command: Command,
    /// Must outlive the process.
    _no_browser: Option<TempDir>,
}

pub(super) async fn prepare(exec: &Exec, interaction: Interaction) -> Result<Launch> {
    // A fixed folder, so that what was approved does not depend on where Keelyard is started.
    let folder = dirs::home_dir().filter(|home| home.is_dir()).unwrap_or_else(|| "/".into());
    let find = |path: &OsString| which::which_in(&exec.command, Some(path), &folder).ok();
    let mut path = env::var_os("PATH").unwrap_or_default();
    let mut inherited = vec![];
    if !shell::started_from_terminal() || find(&path).is_none() {
        let login = shell::login_environment().await;
        path = prepend(login.get("PATH").iter().flat_map(env::split_paths), &path);
        inherited.extend(login.iter().filter(|(name, _)| env::var_os(name).is_none()));
    }
    let mut command = process::command(find(&path).ok_or_else(|| not_found(exec))?);
    command.current_dir(&folder);
    command.args(&exec.args).envs(inherited).env("PATH", &path).env_remove(process::PASSPHRASE);
    command.envs(exec.env.iter().map(|variable| (&variable.name, &variable.value)));
    let mut no_browser = None;
    if interaction == Interaction::Background {
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env("BROWSER", "true");
        no_browser = idle_openers();
        let own_path = exec.env.iter().rfind(|variable| variable.name == "PATH");
        let path = own_path.map_or(path, |variable| variable.value.clone().into());
        command.env("PATH", prepend(no_browser.iter().map(|folder| folder.path().into()), &path));
    }
    Ok(Launch { command, _no_browser: no_browser })
}

fn prepend(folders: impl Iterator<Item = PathBuf>, path: &OsString) -> OsString {
    let all = folders.chain(env::split_paths(path)).filter(|folder| !folder.as_os_str().is_empty());
    env::join_paths(all).unwrap_or_else(|_| path.clone())
}

/// Stand-ins for the programs that open a browser even with no display and whatever BROWSER says.
#[cfg(unix)]
fn idle_openers() -> Option<TempDir> {
    let nothing = which::which_in("true", Some("/usr/bin:/bin"), "/").ok()?;
    let folder = tempfile::tempdir().ok()?;
    for opener in ["open", "xdg-open", "x-www-browser", "www-browser", "wslview"] {
        std::os::unix::fs::symlink(&nothing, folder.path().join(opener)).ok()?;
    }
    Some(folder)
}

#[cfg(not(unix))]
fn idle_openers() -> Option<TempDir> {
    None
}

fn not_found(exec: &Exec) -> Error {
    let message = if exec.command.contains(std::path::is_separator) {
        format!("The sign-in program {} was not found, or is not executable.", one_line(&exec.command))
    } else {
        format!("The sign-in program {} was not found on your PATH.", quoted(&exec.command))
    };
    let action = match &exec.install_hint {
        Some(hint) => format!("Install it, then sign in again. The kubeconfig says: {}.", gist(hint, &[""])),
        None => "Install it, then sign in again.".into(),
    };
    Error::invalid(message, action)
}
