//! How far a container's log has been read, so that reading it again loses and doubles nothing.
//!
//! The server resumes only at a whole second. Time alone cannot tell the rest: some runtimes give many
//! lines one time, and those of stdout and stderr may be slightly out of order. So the last line itself is
//! looked for.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;

use super::lines::StampedLine;

const MAX_LINES_OF_ONE_TIME: usize = 10_000;

#[derive(Default)]
pub struct LogCursor {
    last: Option<Mark>,
    /// How often each text has come with the last line's time.
    texts: HashMap<u64, u32>,
    sought: Option<Mark>,
    unstamped: Unstamped,
}

/// A node that gives no times sends its log from the start, so the lines are counted.
#[derive(Default)]
struct Unstamped {
    first: u64,
    admitted: u64,
    /// In this reading.
    seen: u64,
}

impl Unstamped {
    fn admit(&mut self, text: u64) -> bool {
        // With another first line, the count is of another log.
        if self.seen == 0 && std::mem::replace(&mut self.first, text) != text {
            self.admitted = 0;
        }
        self.seen += 1;
        let is_new = self.seen > self.admitted;
        self.admitted += u64::from(is_new);
        is_new
    }
}

#[derive(Clone, Copy)]
struct Mark {
    at: Timestamp,
    text: u64,
    /// Which of the lines with that time and text it is, from 1.
    occurrence: u32,
    newest: Timestamp,
}

impl LogCursor {
    /// Begins a new reading, and gives the time from which to ask for lines.
    pub fn resume(&mut self) -> Option<Timestamp> {
        (self.sought, self.unstamped.seen) = (self.last, 0);
        Timestamp::from_second(self.last?.at.as_second() - 1).ok()
    }

    /// The container has restarted, and its log with it.
    pub fn start_run(&mut self) {
        self.unstamped = Unstamped::default();
    }

    /// Whether a line of this time is yet to be read.
    pub fn is_before(&self, at: Timestamp) -> bool {
        self.last.is_none_or(|last| last.newest < at)
    }

    /// Whether the line is new. If so, moves past it.
    pub fn admit(&mut self, line: &StampedLine) -> bool {
        let mut hasher = DefaultHasher::new();
        line.text.hash(&mut hasher);
        let text = hasher.finish();
        let Some(at) = line.at else {
            return if self.last.is_some() { self.sought.is_none() } else { self.unstamped.admit(text) };
        };
        // A newer line counts even before the one sought is found: that may have been rotated away.
        if let Some(sought) = self.sought.as_mut().filter(|sought| at <= sought.newest) {
            sought.occurrence -= u32::from((sought.at, sought.text) == (at, text));
            self.sought.take_if(|sought| sought.occurrence == 0);
            return false;
        }
        if self.last.is_some_and(|last| last.at != at) || self.texts.len() >= MAX_LINES_OF_ONE_TIME {
            self.texts.clear();
        }
        let occurrence = self.texts.entry(text).and_modify(|count| *count += 1).or_insert(1);
        let newest = self.last.map_or(at, |last| last.newest.max(at));
        self.last = Some(Mark { at, text, occurrence: *occurrence, newest });
        true
    }
}
