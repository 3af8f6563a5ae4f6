//! Files and folders that only their owner can read, where the system has such modes.

use std::path::Path;

use keelyard_model::{Error, Result};

/// Creates the folder and its parents, for the user alone.
pub fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(path)
        .map_err(|cause| Error::io(format!("create the folder {}", path.display()), &cause))
}

pub fn create_private_file(path: &Path) -> Result<()> {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create(true).truncate(true).open(path);
    file.map(drop).map_err(|cause| Error::io(format!("create {}", path.display()), &cause))
}
