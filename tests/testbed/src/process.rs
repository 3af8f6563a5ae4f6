//! Programs and folders that go away with the test process, even when it is killed or they sit in a static.
//!
//! Each has a small shell waiting on a pipe from this process. The kernel closes the pipe however we end.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::wait::poll;

/// The program replaces the shell; the watcher stays in its process group and ends the whole group.
const SUPERVISOR: &str = r#"
exec 3<&0
(read -r _ <&3; kill -s KILL 0) &
input=$1; shift
exec "$@" <"$input" 3<&-
"#;

/// Removal is tried again because a dying program may still be writing.
const JANITOR: &str = r#"read -r _; for _ in 1 2 3 4 5; do rm -rf -- "$1" && exit; sleep 1; done"#;

fn watching_shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script, "testbed"]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    command.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default());
    // Its own group, so that Ctrl-C ends the tests and leaves the shell to clean up.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// A private temporary folder, removed on drop or when the test process ends.
pub struct Scratch {
    path: PathBuf,
    janitor: Child,
}

impl Scratch {
    pub fn create() -> Self {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = builder.prefix("keelyard-test-").tempdir().expect("create a temporary folder").keep();
        let janitor = watching_shell(JANITOR).arg(&path).spawn().expect("start sh");
        Self { path, janitor }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a file into the folder and returns its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path.join(name);
        fs::write(&path, content).unwrap_or_else(|error| panic!("write {}: {error}", path.display()));
        path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.janitor.wait();
    }
}

/// A background program. It and its children are killed on drop or when the test process ends.
pub struct Daemon {
    child: Child,
    log: PathBuf,
}

impl Daemon {
    /// Takes the program, arguments, folder and variables set on `command`. Only PATH is inherited.
    /// All output goes to `log`.
    pub fn start(command: &Command, log: &Path) -> Self {
        Self::start_with_input(command, log, "/dev/null")
    }

    pub(crate) fn start_with_input(command: &Command, log: &Path, input: impl AsRef<OsStr>) -> Self {
        let output = File::create(log).unwrap_or_else(|error| panic!("create {}: {error}", log.display()));
        let mut shell = watching_shell(SUPERVISOR);
        shell.arg(input).arg(command.get_program()).args(command.get_args());
        shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.stdout(output.try_clone().expect("share the log file")).stderr(output);
        if let Some(folder) = command.get_current_dir() {
            shell.current_dir(folder);
        }
        Self { child: shell.spawn().expect("start sh"), log: log.to_owned() }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// All that the program has written so far.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// Polls `ready`. If the program ends or takes too long, the error holds the end of its output.
    pub(crate) fn wait_until<T>(&mut self, mut ready: impl FnMut(&Self) -> Option<T>) -> Result<T, String> {
        let outcome = poll(|| if self.is_running() { ready(self).map(Some) } else { Some(None) });
        outcome.flatten().ok_or_else(|| {
            let output = self.output();
            let lines: Vec<_> = output.lines().collect();
            let tail = lines[lines.len().saturating_sub(20)..].join("\n");
            format!("the program did not get ready; {} ends with:\n{tail}", self.log.display())
        })
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        // Waiting closes the pipe, which ends the rest of the group.
        let _ = self.child.wait();
    }
}

/// Runs a command to its end and returns its standard output, or panics with its standard error.
#[track_caller]
pub(crate) fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("run {:?}: {error}", command.get_program()));
    let arguments: Vec<_> = command.get_args().collect();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{:?} {arguments:?} failed: {complaint}", command.get_program());
    String::from_utf8_lossy(&output.stdout).into_owned()
}
