//! From a log's bytes to lines that are safe to show.

use std::iter::Peekable;
use std::str::Chars;

use jiff::Timestamp;
use keelyard_model::text::is_disruptive;

const CUT: &str = " [cut]";
const LONGEST_STAMP: usize = 40;

#[derive(Debug, PartialEq, Eq)]
pub struct StampedLine {
    pub at: Option<Timestamp>,
    /// The only control character in it is the tab.
    pub text: String,
}

/// Splits a log in which each line starts with its time, however it is divided into chunks.
pub struct LineSplitter {
    longest: usize,
    line: Vec<u8>,
    is_cut: bool,
}

impl LineSplitter {
    /// Keeps `longest` bytes of each line's text.
    pub fn new(longest: usize) -> Self {
        Self { longest, line: Vec::new(), is_cut: false }
    }

    /// Takes from `chunk` up to the end of a line, or all of it if no line ends there.
    pub fn take(&mut self, chunk: &mut &[u8]) -> Option<StampedLine> {
        let end = chunk.iter().position(|byte| *byte == b'\n');
        let piece = &chunk[..end.unwrap_or(chunk.len())];
        let room = self.longest + LONGEST_STAMP - self.line.len();
        self.line.extend_from_slice(&piece[..piece.len().min(room)]);
        self.is_cut |= piece.len() > room;
        *chunk = &chunk[end.map_or(chunk.len(), |end| end + 1)..];
        end.map(|_| self.line())
    }

    /// What came after the last line break.
    pub fn rest(&mut self) -> Option<StampedLine> {
        (!self.line.is_empty()).then(|| self.line())
    }

    fn line(&mut self) -> StampedLine {
        let (at, bytes) = match stamp(&self.line) {
            Some((at, bytes)) => (Some(at), bytes),
            None => (None, &self.line[..]),
        };
        let mut text = harmless(&String::from_utf8_lossy(bytes));
        if std::mem::take(&mut self.is_cut) || text.len() > self.longest {
            text.truncate(text.floor_char_boundary(self.longest));
            text.push_str(CUT);
        }
        text.shrink_to_fit();
        self.line.clear();
        StampedLine { at, text }
    }
}

/// The time that a line starts with, and the rest of it.
pub fn stamp(line: &[u8]) -> Option<(Timestamp, &[u8])> {
    let end = line.iter().take(LONGEST_STAMP).position(|byte| *byte == b' ')?;
    Some((str::from_utf8(&line[..end]).ok()?.parse().ok()?, &line[end + 1..]))
}

fn harmless(line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    let mut rest = line.trim_end_matches('\r').chars().peekable();
    while let Some(character) = rest.next() {
        match character {
            '\u{1B}' => skip_sequence(&mut rest),
            '\u{7}' => {}
            '\t' => text.push('\t'),
            _ if !is_disruptive(character) => text.push(character),
            _ if character.is_whitespace() => text.push(' '),
            _ => text.push('\u{FFFD}'),
        }
    }
    text
}

/// Skips what follows an escape character, by the grammar of ECMA-48.
fn skip_sequence(rest: &mut Peekable<Chars>) {
    if rest.next_if_eq(&'[').is_some() {
        while rest.next_if(|c| matches!(c, ' '..='?')).is_some() {}
        rest.next_if(|c| matches!(c, '@'..='~'));
    } else if rest.next_if(|c| matches!(c, ']' | 'P' | 'X' | '^' | '_')).is_some() {
        // A string that never ends stays, so that it cannot hide the rest of its line.
        let is_end = |c: &char| matches!(c, '\u{7}' | '\u{1B}');
        if rest.clone().any(|c| is_end(&c)) {
            while rest.next_if(|c| !is_end(c)).is_some() {}
        }
    } else {
        while rest.next_if(|c| matches!(c, ' '..='/')).is_some() {}
        rest.next_if(|c| matches!(c, '0'..='~'));
    }
}
