//! What differs between operating systems.

use std::fs::{DirBuilder, File};
use std::io;
use std::path::Path;
use std::process::Command;

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    // It may have been there already.
    #[cfg(unix)]
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

pub fn create_private_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)
}

pub fn make_executable(_program: &File) -> io::Result<()> {
    #[cfg(unix)]
    _program.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

/// On Windows, this also keeps the console's Ctrl-C from it.
pub fn hide_window(_command: &mut Command) {
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        use std::os::windows::process::CommandExt;
        _command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    }
}

pub fn detach(_command: &mut Command) {
    #[cfg(unix)]
    {
        // Signals from a terminal go to a process group.
        std::os::unix::process::CommandExt::process_group(_command, 0);
        // Our own files close by themselves; pipes and locks that we inherited would not.
        close_fds::set_fds_cloexec_threadsafe(3, &[]);
    }
}
