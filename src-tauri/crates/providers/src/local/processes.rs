//! Starts, finds and ends a cluster's processes.
//!
//! A process is a cluster's if it has the program's name and carries the cluster's id in the one argument meant
//! for it. There is no pid file: it could be missing after a crash, or name a stranger after a restart.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use keelyard_model::{ClusterId, Error, ErrorCode, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};
use tokio::time::sleep;

use super::programs::Program;
use super::{POLL, arguments, blocking, platform};

/// How long a process gets after each signal.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct Process {
    pub program: Program,
    pub pid: u32,
    start_time: u64,
    arguments: Vec<OsString>,
}

impl Process {
    fn recognise(process: &sysinfo::Process, id: &ClusterId) -> Option<Self> {
        let (path, arguments) = process.cmd().split_first()?;
        let name = Path::new(path).file_name()?.to_str()?;
        let name = name.strip_suffix(std::env::consts::EXE_SUFFIX).unwrap_or(name);
        let program = Program::ALL.into_iter().find(|program| program.name() == name)?;
        let (pid, start_time) = (process.pid().as_u32(), process.start_time());
        Some(Self { program, pid, start_time, arguments: arguments.to_vec() })
            .filter(|found| found.has(&arguments::mark(program, id)))
    }

    pub fn has(&self, argument: &str) -> bool {
        self.arguments.iter().any(|own| own == argument)
    }

    pub fn port(&self) -> Option<u16> {
        let prefix = arguments::port_prefix(self.program);
        self.arguments.iter().find_map(|argument| argument.to_str()?.strip_prefix(prefix)?.parse().ok())
    }

    /// Looks at the process as it is now. `None` if it has ended, even if another has its number since.
    fn inspect<T>(&self, look: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
        let pid = Pid::from_u32(self.pid);
        let system = scan(ProcessesToUpdate::Some(&[pid])).ok()?;
        let now = system.process(pid)?;
        (now.start_time() == self.start_time && now.status() != ProcessStatus::Zombie).then(|| look(now))
    }

    fn signal(&self, signal: Signal) {
        // Windows knows only the kill.
        self.inspect(|now| {
            now.cmd().ends_with(&self.arguments) && now.kill_with(signal).unwrap_or_else(|| now.kill())
        });
    }
}

fn scan(which: ProcessesToUpdate<'_>) -> Result<System> {
    let mut system = System::new().map_err(|_| unlisted())?;
    let details = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(which, true, details);
    Ok(system)
}

fn unlisted() -> Error {
    Error::new(
        ErrorCode::Forbidden,
        "Keelyard cannot list this computer's processes, so it cannot tell what runs.",
        "Run it outside any sandbox that hides them.",
    )
}

/// The cluster's running processes, in the order of starting.
pub async fn find(id: &ClusterId) -> Result<Vec<Process>> {
    let id = id.clone();
    blocking(move || {
        let system = scan(ProcessesToUpdate::All)?;
        // A list that lacks this very process proves nothing.
        system.process(Pid::from_u32(std::process::id())).ok_or_else(unlisted)?;
        let mut found: Vec<_> =
            system.processes().values().filter_map(|one| Process::recognise(one, &id)).collect();
        found.sort_by_key(|process| (process.program, process.pid));
        Ok(found)
    })
    .await
}

/// Asks every process of this program and cluster to end, then forces it.
pub async fn end(id: &ClusterId, program: Program) -> Result<()> {
    let own = async || find(id).await.map(|all| all.into_iter().filter(|one| one.program == program));
    for signal in [Signal::Term, Signal::Kill] {
        let targets: Vec<_> = own().await?.collect();
        targets.iter().for_each(|process| process.signal(signal));
        let deadline = Instant::now() + GRACE;
        while Instant::now() < deadline && targets.iter().any(|process| process.inspect(|_| ()).is_some()) {
            sleep(POLL).await;
        }
    }
    own().await?.next().map_or(Ok(()), |survivor| {
        Err(Error::new(
            ErrorCode::TimedOut,
            format!("{program} (process {}) does not end.", survivor.pid),
            "It may belong to another user. End it yourself, then try again.",
        ))
    })
}

/// A process started by this one, until it has ended.
pub struct Child(thread::JoinHandle<()>);

impl Child {
    pub fn has_ended(&self) -> bool {
        self.0.is_finished()
    }
}

/// Starts a program that outlives this process and shares nothing with it.
///
/// It has no await, so that a step is never cut off between starting a process and being able to find it.
pub fn spawn(mut command: Command, log: File) -> io::Result<Child> {
    command.stdout(log.try_clone()?).stderr(log);
    platform::detach(&mut command);
    let mut child = command.spawn()?;
    let pid = Pid::from_u32(child.id());
    // Waiting keeps it from becoming a zombie. A plain thread, as a runtime would wait for its own at exit.
    let child = Child(thread::Builder::new().name("local-cluster".into()).spawn(move || _ = child.wait())?);

    // Its arguments show only a moment after the start.
    let is_visible = || {
        let system = scan(ProcessesToUpdate::Some(&[pid]));
        system.is_ok_and(|system| system.process(pid).is_some_and(|process| !process.cmd().is_empty()))
    };
    let deadline = Instant::now() + Duration::from_secs(1);
    while !is_visible() && !child.has_ended() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(1));
    }
    Ok(child)
}
