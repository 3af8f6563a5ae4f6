//! The folder that `up` writes to, and `billed` finds it by.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const SOCKET: &str = "testbed.socket";

/// Dropping it removes what was written, and the folder too if it was new and holds nothing else.
pub struct Folder {
    path: PathBuf,
    is_new: bool,
    written: Vec<PathBuf>,
}

impl Folder {
    pub fn claim(path: &Path) -> Result<(Self, UnixListener)> {
        ensure!(
            connect(path).is_err(),
            "a testbed already serves {}. End it, or use another --dir.",
            path.display()
        );
        let is_new = !path.exists();
        fs::create_dir_all(path).with_context(|| format!("could not create {}", path.display()))?;
        let socket = path.join(SOCKET);
        // A killed testbed leaves it.
        let _ = fs::remove_file(&socket);
        let folder = Self { path: path.to_owned(), is_new, written: vec![socket.clone()] };
        // Root serves, and the folder's owner asks.
        let listener = at_socket(path, UnixListener::bind)
            .and_then(|listener| {
                fs::set_permissions(&socket, Permissions::from_mode(0o666)).map(|()| listener)
            })
            .with_context(|| format!("could not listen on {}", socket.display()))?;
        Ok((folder, listener))
    }

    pub fn write(&mut self, name: &str, content: &str) -> Result<()> {
        let path = self.path.join(name);
        // Root must not write through a link that was there.
        let _ = fs::remove_file(&path);
        self.written.push(path.clone());
        File::create_new(&path)
            .and_then(|mut file| {
                file.set_permissions(Permissions::from_mode(0o644))?;
                io::Write::write_all(&mut file, content.as_bytes())
            })
            .with_context(|| format!("could not write {}", path.display()))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.written.iter().for_each(|path| _ = fs::remove_file(path));
        if self.is_new {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

pub fn connect(folder: &Path) -> io::Result<UnixStream> {
    at_socket(folder, UnixStream::connect)
}

/// A socket's path may have only 107 bytes, so this one goes through the open folder.
fn at_socket<T>(folder: &Path, open: impl FnOnce(String) -> io::Result<T>) -> io::Result<T> {
    let folder = File::open(folder)?;
    open(format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd()))
}
