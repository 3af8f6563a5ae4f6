//! Where kubeconfigs are, and careful reading and writing.

use std::collections::HashSet;
use std::env;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use keelyard_model::text::one_line;
use keelyard_model::{Error, ErrorCode, Result};

use crate::shell;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The files that kubectl would read in the user's terminal.
pub async fn default_paths() -> Vec<PathBuf> {
    let list = shell::variable(&["KUBECONFIG"]).await.unwrap_or_default();
    let mut seen = HashSet::new();
    let listed: Vec<_> = env::split_paths(&list)
        .filter(|path| !path.as_os_str().is_empty() && seen.insert(path.clone()))
        .collect();
    if listed.is_empty() { home_kubeconfig().into_iter().collect() } else { listed }
}

/// `~/.kube/config`, whether or not it exists.
pub fn home_kubeconfig() -> Result<PathBuf> {
    let config_in = |home: PathBuf| home.join(".kube").join("config");
    let mut elsewhere = vec![];
    if cfg!(windows) {
        let home_drive = env::var("HOMEDRIVE").and_then(|drive| Ok(drive + &env::var("HOMEPATH")?));
        elsewhere.extend([env::var("HOME"), home_drive, env::var("USERPROFILE")].into_iter().flatten());
    }
    let existing = elsewhere.into_iter().map(|home| config_in(home.into())).find(|path| path.is_file());
    existing.or_else(|| dirs::home_dir().map(config_in)).ok_or_else(|| {
        Error::new(ErrorCode::NotFound, "Your home folder is not known.", "Set HOME, or name a file.")
    })
}

pub(crate) fn shown(path: &Path) -> String {
    one_line(&path.to_string_lossy())
}

/// Made absolute as kubectl does it: by name alone, with no link followed.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        if component == Component::ParentDir {
            clean.pop();
        } else {
            clean.push(component);
        }
    }
    clean
}

/// The absolute path of the file that the system would open, in its plainest form.
pub(crate) fn locate(path: &Path) -> PathBuf {
    let clean = absolute(path);
    // After a link to a folder, ".." leads somewhere else than its name suggests.
    fs::canonicalize(path)
        .ok()
        .filter(|real| fs::canonicalize(&clean).ok().as_ref() != Some(real))
        .unwrap_or(clean)
}

/// Refuses a pipe or a device, which could block or never end.
pub(crate) fn read_regular(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let failed = |cause: io::Error| Error::io(format!("read {}", shown(path)), &cause);
    let metadata = fs::metadata(path).map_err(failed)?;
    if metadata.is_dir() {
        return Err(failed(io::ErrorKind::IsADirectory.into()));
    }
    if !metadata.is_file() {
        return Err(Error::invalid(
            format!("{} is a pipe or a device, not a regular file.", shown(path)),
            "Save its content to a file, and name that.",
        ));
    }
    let mut bytes = vec![];
    if metadata.len() <= limit as u64 {
        File::open(path)
            .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
            .map_err(failed)?;
    }
    if metadata.len().max(bytes.len() as u64) > limit as u64 {
        return Err(too_large(&shown(path), limit));
    }
    Ok(bytes)
}

pub(crate) fn too_large(what: &str, limit: usize) -> Error {
    Error::invalid(
        format!("{what} is larger than the limit of {} MiB.", limit >> 20),
        "Check that it is the right file.",
    )
}

/// Writes a file that only its owner can read. Readers see the old content or the new, never a part.
pub fn write_private(path: &Path, content: &[u8]) -> Result<()> {
    replace(path, content, None)
}

/// Writes through symbolic links, which stay. Without `permissions`, the file is private.
pub(crate) fn replace(path: &Path, content: &[u8], permissions: Option<Permissions>) -> Result<()> {
    let write = || {
        let target = link_target(path)?;
        match fs::metadata(&target) {
            Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a regular file")),
            _ => {}
        }
        let mut file = tempfile::NamedTempFile::new_in(create_parent(&target)?)?;
        file.write_all(content)?;
        if let Some(permissions) = permissions {
            file.as_file().set_permissions(permissions)?;
        }
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    write().map_err(|cause| Error::io(format!("write {}", shown(path)), &cause))
}

pub(crate) fn create_parent(path: &Path) -> io::Result<&Path> {
    let parent = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(parent)?;
    Ok(parent)
}

/// Unlike `canonicalize`, this follows a link whose target does not exist yet.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}
