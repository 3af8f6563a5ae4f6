//! The log of a pod, or of all the pods of a workload or Service.

mod cursor;
mod follow;
mod gather;
mod kept;
mod lines;
mod reader;

use std::collections::HashMap;
use std::sync::Mutex;

pub use cursor::LogCursor;
use keelyard_access::Connection;
use keelyard_model::{Error, ErrorCode, LogLine, LogRequest, Result, text};
pub use kept::{KeptLog, MAX_KEPT_BYTES, MAX_KEPT_LINES};
pub use lines::{LineSplitter, StampedLine};
use tokio::sync::{mpsc, watch};
use tokio_util::task::AbortOnDropHandle;

use self::gather::Gatherer;
use self::reader::{Part, Reader};
use super::locked;
use super::pods::{Pod, is_pod};
use super::selector::Selector;
use crate::path;

/// Each takes a socket here, and a file watch on its node.
pub const MAX_LOG_STREAMS: usize = 50;
const QUEUE: usize = 128;

pub enum LogEvent {
    Line(LogLine),
    /// Why this `pod/container` cannot be read now, or that it can again.
    Problem(String, Option<Error>),
}

/// What a log will be read from. Finding it shows whether the request makes sense.
pub struct LogSource {
    request: LogRequest,
    selector: Option<Selector>,
    pods: Vec<Pod>,
}

impl LogSource {
    pub async fn find(connection: &Connection, request: LogRequest) -> Result<Self> {
        let (path, name) = (path::object(&request.object)?, text::one_line(&request.object.name));
        let (selector, pods) = if is_pod(&request.object) {
            (None, vec![connection.get::<Pod>(&path).await?])
        } else {
            let selector = Selector::of(&request.object, &connection.get(&path).await?)?;
            let pods = selector.list(connection, None).await?.items;
            (Some(selector), pods)
        };
        let wanted = request.container.as_deref();
        if let Some(first) = pods.first().filter(|_| pods.iter().all(|pod| pod.container(wanted).is_err())) {
            first.container(wanted)?;
        }
        let has_previous = |pod: &Pod| {
            pod.containers().any(|it| wanted.is_none_or(|wanted| wanted == it) && pod.run(it).has_previous())
        };
        if request.previous && !pods.iter().any(has_previous) {
            let message = format!("\"{name}\" has no previous run: nothing has restarted.");
            return Err(Error::new(ErrorCode::NotFound, message, "Read the current log."));
        }
        if pods.is_empty() && !request.follow {
            let message = format!("\"{name}\" has no pods.");
            return Err(Error::new(ErrorCode::NotFound, message, "Follow its log to wait for some."));
        }
        Ok(Self { request, selector, pods })
    }

    /// Cuts lines that are longer than `longest_line` bytes. Moves to each new connection that it is sent.
    pub fn stream(self, connection: watch::Receiver<Connection>, longest_line: usize) -> LogStream {
        let Self { request, selector, pods } = self;
        let gatherer = Gatherer { connection, request, selector, longest_line };
        let readers = pods.iter().flat_map(|pod| gatherer.readers(pod));
        let readers: Vec<_> =
            readers.filter(|it| !gatherer.request.previous || it.run.has_previous()).collect();
        let is_mixed = gatherer.selector.is_some() || readers.len() > 1;
        let (sender, events) = mpsc::channel(QUEUE);
        let task = tokio::spawn(gatherer.run(readers, Outlet { events: sender, problems: Mutex::default() }));
        LogStream { events, lines: 0, is_mixed, _task: AbortOnDropHandle::new(task) }
    }
}

/// Every line, no faster than it is taken. Dropping it closes its connections.
pub struct LogStream {
    events: mpsc::Receiver<LogEvent>,
    lines: u64,
    is_mixed: bool,
    _task: AbortOnDropHandle<()>,
}

impl LogStream {
    /// Whether its lines may come from more than one container.
    pub fn is_mixed(&self) -> bool {
        self.is_mixed
    }

    /// Waits for some events. `None` once nothing more will come.
    pub async fn next(&mut self) -> Option<Vec<LogEvent>> {
        let mut events = Vec::new();
        self.events.recv_many(&mut events, QUEUE).await;
        for event in &mut events {
            if let LogEvent::Line(line) = event {
                line.number = self.lines;
                self.lines += 1;
            }
        }
        Some(events).filter(|events| !events.is_empty())
    }
}

/// A send fails only when the stream is dropped, which also ends the sender.
struct Outlet {
    events: mpsc::Sender<LogEvent>,
    problems: Mutex<HashMap<String, Error>>,
}

impl Outlet {
    async fn line(&self, line: LogLine) {
        let _ = self.events.send(LogEvent::Line(line)).await;
    }

    /// Tells only of changes.
    async fn problem(&self, name: &str, problem: Option<Error>) {
        let before = match &problem {
            Some(problem) => locked(&self.problems).insert(name.into(), problem.clone()),
            None => locked(&self.problems).remove(name),
        };
        if before != problem {
            let _ = self.events.send(LogEvent::Problem(name.into(), problem)).await;
        }
    }

    async fn copy(&self, reader: &mut Reader, part: Part) -> Result<()> {
        let name = reader.name();
        let mut reading = reader.open(part).await?;
        self.problem(&name, None).await;
        while let Some(line) = reading.next().await? {
            self.line(line).await;
        }
        Ok(())
    }
}
