//! Child processes that end, with their own children, when nobody waits for them any more.

use std::ffi::OsStr;
use std::io;

use tokio::process::{Child, Command};

/// A command that does not get the vault's passphrase.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_remove(PASSPHRASE).kill_on_drop(true);
    command
}

pub(crate) const PASSPHRASE: &str = "KEELYARD_PASSPHRASE";

pub(crate) fn has_controlling_terminal() -> bool {
    if cfg!(unix) {
        std::fs::File::open("/dev/tty").is_ok()
    } else {
        io::IsTerminal::is_terminal(&io::stderr())
    }
}

/// What a process leaves behind after it has exited by itself, such as a browser, is left alone.
pub(crate) struct Family(pub Child);

impl Family {
    /// Only a process in the `foreground` can use the terminal. It stays in our process group, so its
    /// children are ended by Ctrl-C rather than by dropping this.
    pub fn spawn(command: &mut Command, foreground: bool) -> io::Result<Self> {
        if !foreground {
            #[cfg(unix)]
            command.process_group(0);
            #[cfg(windows)]
            command.creation_flags(CREATE_NO_WINDOW);
        }
        command.spawn().map(Self)
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // There is an id only until the child is reaped, so it cannot be another process's.
        if let Some(id) = self.0.id() {
            kill_descendants(id);
        }
    }
}

#[cfg(unix)]
fn kill_descendants(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(leader) = i32::try_from(id).ok().and_then(Pid::from_raw) {
        let _ = kill_process_group(leader, Signal::KILL);
    }
}

#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

#[cfg(windows)]
fn kill_descendants(id: u32) {
    let mut taskkill = command("taskkill");
    taskkill.args(["/T", "/F", "/PID", &id.to_string()]).creation_flags(CREATE_NO_WINDOW);
    let _ = taskkill.into_std().output();
}
