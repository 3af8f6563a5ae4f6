//! One window per data folder. A later start leaves a note for the one that holds the lock.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use keelyard_model::{Error, Result};

/// The holder may be starting or ending.
const PATIENCE: Duration = Duration::from_secs(20);
const PAUSE: Duration = Duration::from_millis(50);

/// Held by the process that has the window. The OS frees it when that ends, however it ends.
pub struct WindowLock {
    _file: File,
    note: PathBuf,
}

pub enum WindowClaim {
    Granted(WindowLock),
    /// Another process has the window, and is showing it.
    Shown,
    /// Another process has the window, and could not be made to show it.
    Unanswered,
}

impl WindowLock {
    /// Blocks until the lock is free or its holder has answered. Fails if the folder cannot be used.
    pub fn claim(data_folder: &Path) -> Result<WindowClaim> {
        let locks = data_folder.join("locks");
        keelyard_store::create_private_folder(&locks)?;
        let (path, note) = (locks.join("window"), locks.join("window-wanted"));
        let failed = |cause| Error::io(format!("lock {}", path.display()), &cause);
        let file = File::options().write(true).create(true).truncate(false).open(&path).map_err(failed)?;

        let (deadline, mut has_asked) = (Instant::now() + PATIENCE, false);
        loop {
            match file.try_lock() {
                Ok(()) => {
                    let lock = Self { _file: file, note };
                    lock.answer();
                    return Ok(WindowClaim::Granted(lock));
                }
                Err(TryLockError::Error(cause)) => return Err(failed(cause)),
                Err(TryLockError::WouldBlock) if has_asked && !note.exists() => {
                    return Ok(WindowClaim::Shown);
                }
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                    return Ok(WindowClaim::Unanswered);
                }
                Err(TryLockError::WouldBlock) => has_asked = has_asked || File::create(&note).is_ok(),
            }
            std::thread::sleep(PAUSE);
        }
    }

    /// Says whether a later start wants the window, and lets that one end. A holder that is ending must
    /// not call this, so that the other takes over.
    pub fn answer(&self) -> bool {
        fs::remove_file(&self.note).is_ok()
    }
}
