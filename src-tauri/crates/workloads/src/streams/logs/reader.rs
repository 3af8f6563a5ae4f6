//! Requests for one container's log. Each goes on where the last one stopped.

use std::time::Duration;

use bytes::{Buf, Bytes};
use jiff::Timestamp;
use keelyard_access::{Connection, Response};
use keelyard_model::{Error, ErrorCode, LogLine, Result};
use tokio::sync::watch;
use tokio::time::timeout;

use super::cursor::LogCursor;
use super::lines::{LineSplitter, StampedLine, stamp};
use crate::path;
use crate::streams::pods::{Pod, Run};
use crate::streams::{get, gist, lost};

const STALL: Duration = Duration::from_secs(20);
/// A silent stream is checked after this long, then less and less often.
const FIRST_CHECK: Duration = Duration::from_secs(5);
const RAREST_CHECK: Duration = Duration::from_secs(30);
/// For a line that the check has seen to arrive in the stream too.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Previous,
    Present,
    /// What there is, when the rest will be followed.
    Beginning,
    Following,
}

pub struct Reader {
    pub connection: watch::Receiver<Connection>,
    pub namespace: String,
    pub pod: String,
    pub uid: String,
    pub container: String,
    /// As it was when the pod was found.
    pub run: Run,
    /// Until the earlier lines have been read.
    pub tail: Option<u32>,
    path: String,
    longest: usize,
    pub cursor: LogCursor,
    /// The time of the last line, when a check last had the stream opened anew. A long line is stored in
    /// pieces, and the check sees the last one's time, which no stream ever brings.
    checked: Option<Timestamp>,
    /// The start of a line in which a followed stream ended.
    unfinished: Option<StampedLine>,
}

pub struct Reading<'a> {
    reader: &'a mut Reader,
    part: Part,
    response: Response,
    connection: watch::Receiver<Connection>,
    chunk: Bytes,
    splitter: LineSplitter,
    has_ended: bool,
}

impl Reader {
    pub fn new(
        connection: &watch::Receiver<Connection>,
        pod: &Pod,
        container: &str,
        longest: usize,
    ) -> Result<Self> {
        Ok(Self {
            connection: connection.clone(),
            namespace: pod.metadata.namespace.clone(),
            pod: pod.metadata.name.clone(),
            uid: pod.metadata.uid.clone(),
            container: container.into(),
            run: pod.run(container),
            tail: None,
            path: format!("{}/log?container={}&timestamps=true", pod.path()?, path::escape(container)),
            longest,
            cursor: LogCursor::default(),
            checked: None,
            unfinished: None,
        })
    }

    pub fn name(&self) -> String {
        keelyard_model::text::one_line(&format!("{}/{}", self.pod, self.container))
    }

    pub fn has_read_nothing(&self) -> bool {
        self.cursor.is_before(Timestamp::MIN)
    }

    /// Once its log cannot be read again, a line that was held back will grow no more.
    pub fn last_words(&mut self) -> Option<LogLine> {
        self.unfinished.take().and_then(|line| self.admit(line))
    }

    fn admit(&mut self, line: StampedLine) -> Option<LogLine> {
        if !self.cursor.admit(&line) || self.tail == Some(0) {
            return None;
        }
        self.unfinished = None;
        let (pod, container) = (self.pod.clone(), self.container.clone());
        Some(LogLine { number: 0, pod, container, at: line.at, text: line.text })
    }

    pub async fn open(&mut self, part: Part) -> Result<Reading<'_>> {
        let which = match part {
            Part::Previous => "&previous=true",
            Part::Present | Part::Beginning => "",
            Part::Following => "&follow=true",
        };
        let from = match (self.cursor.resume(), self.tail) {
            (Some(since), _) => format!("&sinceTime={}", path::escape(&since.to_string())),
            // Even if none is wanted, the last line is needed to go on from.
            (None, Some(tail)) => format!("&tailLines={}", tail.max(1)),
            (None, None) => String::new(),
        };
        let current = self.connection.borrow_and_update().clone();
        let response = get(&current, &format!("{}{which}{from}", self.path)).await?;
        let (splitter, connection) = (LineSplitter::new(self.longest), self.connection.clone());
        Ok(Reading {
            reader: self,
            part,
            response,
            connection,
            chunk: Bytes::new(),
            splitter,
            has_ended: false,
        })
    }

    /// Ends once a silent stream seems dead: the log has a line that it did not bring, whose time is given,
    /// or cannot be reached. Asking for the last line costs the node little, unlike opening the stream anew.
    async fn until_dead(&self) -> Result<Timestamp> {
        let missed = async || {
            let path = format!("{}&tailLines=1&limitBytes=64", self.path);
            let connection = self.connection.borrow().clone();
            let mut response = get(&connection, &path).await?;
            let mut start = Vec::new();
            while start.len() < 64
                && let Some(chunk) = timeout(STALL, response.chunk()).await.map_err(|_| lost())??
            {
                start.extend(chunk);
            }
            let last = stamp(&start).map(|(at, _)| at);
            Ok::<_, Error>(last.filter(|at| self.cursor.is_before(*at) && last != self.checked))
        };
        let mut pause = FIRST_CHECK;
        loop {
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(RAREST_CHECK);
            if let Some(outcome) = missed().await.transpose() {
                tokio::time::sleep(GRACE).await;
                return outcome;
            }
        }
    }
}

impl Reading<'_> {
    pub async fn next(&mut self) -> Result<Option<LogLine>> {
        while let Some(line) = self.next_sent().await? {
            if let Some(line) = self.reader.admit(line) {
                return Ok(Some(line));
            }
        }
        self.reader.tail = None;
        Ok(None)
    }

    async fn next_sent(&mut self) -> Result<Option<StampedLine>> {
        while !self.has_ended {
            let mut rest = &self.chunk[..];
            let line = self.splitter.take(&mut rest);
            let taken = self.chunk.len() - rest.len();
            self.chunk.advance(taken);
            if line.is_some() {
                return Ok(line);
            }
            let chunk = match self.part {
                Part::Following => tokio::select! {
                    biased;
                    chunk = self.response.chunk() => chunk,
                    // Both end it without a complaint: if it cannot be opened anew, that says why.
                    Ok(()) = self.connection.changed() => return Ok(None),
                    missed = self.reader.until_dead() => {
                        self.reader.checked = Some(missed?);
                        return Ok(None);
                    }
                },
                _ => timeout(STALL, self.response.chunk()).await.map_err(|_| lost())?,
            };
            match chunk? {
                Some(chunk) => self.chunk = chunk,
                None => self.has_ended = true,
            }
        }
        match self.splitter.rest() {
            // Once it has sent its headers, this is how a node reports a failure.
            Some(StampedLine { at: None, text }) if text.starts_with("unable to retrieve container logs") => {
                Err(Error::new(
                    ErrorCode::NotFound,
                    "The node no longer has this log.",
                    "Look where your cluster collects logs.",
                ))
            }
            Some(StampedLine { at: None, text }) => Err(Error::new(
                ErrorCode::Unavailable,
                format!("The node could not read the log: {}.", gist(&text)),
                "Check the node, then try again.",
            )),
            // The line may still be growing, and will come again.
            Some(_) if self.part == Part::Beginning => Ok(None),
            Some(line) if self.part == Part::Following => {
                self.reader.unfinished = Some(line);
                Ok(None)
            }
            rest => Ok(rest),
        }
    }
}
