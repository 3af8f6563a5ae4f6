//! Requests for one container's log. Each goes on where the last one stopped.

use std::time::Duration;

use bytes::{Buf, Bytes};
use keelyard_access::{Connection, Response};
use keelyard_model::{Error, ErrorCode, LogLine, Result};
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
    pub connection: Connection,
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
    cursor: LogCursor,
}

pub struct Reading<'a> {
    reader: &'a mut Reader,
    part: Part,
    response: Response,
    chunk: Bytes,
    splitter: LineSplitter,
    has_ended: bool,
}

impl Reader {
    pub fn new(connection: &Connection, pod: &Pod, container: &str, longest: usize) -> Result<Self> {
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
        })
    }

    pub fn name(&self) -> String {
        keelyard_model::text::one_line(&format!("{}/{}", self.pod, self.container))
    }

    pub fn has_read_nothing(&self) -> bool {
        self.cursor.is_before(jiff::Timestamp::MIN)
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
        let response = get(&self.connection, &format!("{}{which}{from}", self.path)).await?;
        let splitter = LineSplitter::new(self.longest);
        Ok(Reading { reader: self, part, response, chunk: Bytes::new(), splitter, has_ended: false })
    }

    /// Ends once a silent stream is known to be dead: the log has a line that it did not bring, or cannot
    /// be reached. Asking for the last line costs the node little, unlike opening the stream anew.
    async fn until_dead(&self) -> Error {
        let is_behind = async || {
            let path = format!("{}&tailLines=1&limitBytes=64", self.path);
            let mut response = get(&self.connection, &path).await?;
            let mut start = Vec::new();
            while start.len() < 64
                && let Some(chunk) = timeout(STALL, response.chunk()).await.map_err(|_| lost())??
            {
                start.extend(chunk);
            }
            Ok::<_, Error>(stamp(&start).is_some_and(|(at, _)| self.cursor.is_before(at)))
        };
        let mut pause = FIRST_CHECK;
        loop {
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(RAREST_CHECK);
            let error = match is_behind().await {
                Ok(false) => continue,
                Ok(true) => lost(),
                Err(error) => error,
            };
            tokio::time::sleep(GRACE).await;
            return error;
        }
    }
}

impl Reading<'_> {
    pub async fn next(&mut self) -> Result<Option<LogLine>> {
        while let Some(line) = self.next_sent().await? {
            if self.reader.cursor.admit(&line) && self.reader.tail != Some(0) {
                let (pod, container) = (self.reader.pod.clone(), self.reader.container.clone());
                return Ok(Some(LogLine { number: 0, pod, container, at: line.at, text: line.text }));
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
                    error = self.reader.until_dead() => Err(error),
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
            rest => Ok(rest),
        }
    }
}
