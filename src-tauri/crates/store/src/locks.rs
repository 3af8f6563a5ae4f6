//! Locks between processes. The OS frees one when its holder ends, however it ends.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use keelyard_model::{Error, Result};
use tokio::time::Instant;

use crate::{Store, create_private_folder};

/// Held until dropped.
pub struct Lock {
    _file: File,
}

impl Lock {
    pub(crate) async fn acquire(folder: &Path, name: &str, patience: Duration) -> Result<Option<Self>> {
        let file = open(folder, name)?;
        let deadline = Instant::now() + patience;
        while !was_free(file.try_lock())? {
            if Instant::now() >= deadline {
                return Ok(None);
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Ok(Some(Self { _file: file }))
    }
}

impl Store {
    /// Gives `None` if the lock is still taken after `patience`. `name` must be fit for a file.
    pub async fn lock(&self, name: &str, patience: Duration) -> Result<Option<Lock>> {
        Lock::acquire(&self.folder, name, patience).await
    }

    pub fn is_locked(&self, name: &str) -> Result<bool> {
        // Shared, so that two who only look do not take each other for the holder.
        was_free(open(&self.folder, name)?.try_lock_shared()).map(|free| !free)
    }
}

fn open(folder: &Path, name: &str) -> Result<File> {
    let locks = folder.join("locks");
    create_private_folder(&locks)?;
    let path = locks.join(name);
    let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
    file.map_err(|cause| Error::io(format!("open {}", path.display()), &cause))
}

fn was_free(attempt: Result<(), TryLockError>) -> Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(Error::io("lock a file in the data folder", &cause)),
    }
}
