//! The newest lines of a log, to be paged and searched.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use keelyard_access::Connection;
use keelyard_model::{Error, LogLine, LogQuery, LogSlice};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{LogEvent, LogSource};
use crate::streams::locked;

pub const MAX_KEPT_LINES: usize = 50_000;
pub const MAX_KEPT_BYTES: usize = 16 << 20;
const LONGEST_LINE: usize = 16 << 10;
const MAX_SLICE: usize = 2_000;
const LONG_POLL: Duration = Duration::from_secs(10);
/// Between two answers to a waiting reader, so that a flood does not keep the window busy.
const PACE: Duration = Duration::from_millis(200);

pub struct KeptLog {
    ring: watch::Receiver<Ring>,
    search: Mutex<Search>,
    answered: Mutex<Instant>,
    task: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Ring {
    /// Their numbers count up from `dropped`.
    lines: VecDeque<LogLine>,
    bytes: usize,
    dropped: u64,
    revision: u64,
    ended: bool,
    problems: BTreeMap<String, Error>,
}

/// The last search, so that only new lines are looked at.
#[derive(Default)]
struct Search {
    text: String,
    found: VecDeque<u64>,
    next: u64,
}

impl KeptLog {
    pub fn start(source: LogSource, connection: watch::Receiver<Connection>) -> Self {
        let mut stream = source.stream(connection, LONGEST_LINE);
        let (sender, ring) = watch::channel(Ring::default());
        let task = tokio::spawn(async move {
            while !sender.borrow().ended {
                let events = stream.next().await;
                sender.send_modify(|ring| ring.apply(events));
            }
        });
        let answered = Mutex::new(Instant::now());
        Self { ring, search: Mutex::default(), answered, task: AbortOnDropHandle::new(task) }
    }

    /// With `after`, a revision, waits up to ten seconds for a newer one.
    pub async fn slice(&self, query: &LogQuery, after: Option<u64>) -> LogSlice {
        if let Some(after) = after {
            let earliest = *locked(&self.answered) + PACE;
            let mut ring = self.ring.clone();
            let newer = async {
                // Nothing newer comes once it has ended, and the reader must not spin.
                if ring.wait_for(|ring| ring.revision > after).await.is_err() && ring.borrow().ended {
                    std::future::pending::<()>().await;
                }
            };
            let _ = timeout(LONG_POLL, newer).await;
            sleep_until(earliest).await;
        }
        *locked(&self.answered) = Instant::now();
        self.ring.borrow().slice(query, &mut locked(&self.search))
    }

    pub fn unread_for(&self) -> Duration {
        locked(&self.answered).elapsed()
    }

    /// Closes its connections, and answers whoever waits.
    pub fn stop(&self) {
        self.task.abort();
    }

    /// The lines that are kept, each with its time, and its source if there are several.
    pub fn text(&self) -> String {
        let lines = &self.ring.borrow().lines;
        let is_mixed =
            lines.iter().any(|it| (&it.pod, &it.container) != (&lines[0].pod, &lines[0].container));
        let written = lines.iter().map(|LogLine { pod, container, at, text, .. }| {
            let at = at.map(|at| format!("{at:.9} ")).unwrap_or_default();
            if is_mixed { format!("{at}[{pod}/{container}] {text}\n") } else { format!("{at}{text}\n") }
        });
        written.collect()
    }
}

fn weight(line: &LogLine) -> usize {
    size_of::<LogLine>() + line.pod.len() + line.container.len() + line.text.len()
}

impl Ring {
    fn apply(&mut self, events: Option<Vec<LogEvent>>) {
        self.revision += 1;
        self.ended = events.is_none();
        for event in events.into_iter().flatten() {
            match event {
                LogEvent::Line(line) => self.push(line),
                LogEvent::Problem(name, Some(problem)) => drop(self.problems.insert(name, problem)),
                LogEvent::Problem(name, None) => drop(self.problems.remove(&name)),
            }
        }
    }

    fn push(&mut self, mut line: LogLine) {
        if line.text.contains('\t') {
            line.text = line.text.replace('\t', "    ");
        }
        self.bytes += weight(&line);
        while (self.lines.len() >= MAX_KEPT_LINES || self.bytes > MAX_KEPT_BYTES)
            && let Some(oldest) = self.lines.pop_front()
        {
            self.bytes -= weight(&oldest);
            self.dropped += 1;
        }
        self.lines.push_back(line);
    }

    fn slice(&self, query: &LogQuery, search: &mut Search) -> LogSlice {
        let found = (!query.search.is_empty()).then(|| search.update(&query.search, self));
        let matching = found.map_or(self.lines.len(), VecDeque::len);
        let limit = query.limit.min(MAX_SLICE);
        let offset = query.offset.unwrap_or(matching.saturating_sub(limit)).min(matching);
        let line = |position: usize| match found {
            Some(found) => self.lines.get((found[position] - self.dropped) as usize).cloned(),
            None => self.lines.get(position).cloned(),
        };
        LogSlice {
            revision: self.revision,
            offset,
            lines: (offset..matching).take(limit).filter_map(line).collect(),
            matching,
            kept: self.lines.len(),
            dropped: self.dropped,
            ended: self.ended,
            problems: self.problems.clone().into_iter().collect(),
        }
    }
}

impl Search {
    /// The numbers of the lines that hold the text.
    fn update(&mut self, text: &str, ring: &Ring) -> &VecDeque<u64> {
        let text = text.to_lowercase();
        if text != self.text {
            *self = Self { text, ..Self::default() };
        }
        self.found.drain(..self.found.partition_point(|number| *number < ring.dropped));
        let unseen = ring.lines.iter().skip(self.next.saturating_sub(ring.dropped) as usize);
        self.found
            .extend(unseen.filter(|it| it.text.to_lowercase().contains(&self.text)).map(|it| it.number));
        self.next = ring.dropped + ring.lines.len() as u64;
        &self.found
    }
}
