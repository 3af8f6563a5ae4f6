//! Results go to standard output, everything else to standard error. Foreign text cannot steer the terminal.

use std::io::{ErrorKind, Write};
use std::sync::mpsc;

use keelyard_model::text::one_line;
use keelyard_model::{Error, Timestamp};
use serde::Serialize;
use tokio::task::JoinHandle;

use crate::Outcome;
use crate::arguments::Format;

pub struct Output(pub Format);

impl Output {
    /// Prints `value` as JSON if that was asked for, else the lines.
    pub fn show(&self, value: &impl Serialize, lines: impl FnOnce() -> Vec<String>) -> Outcome {
        match self.0 {
            Format::Json => verbatim(&serde_json::to_string_pretty(value).map_err(Error::internal)?),
            Format::Text => verbatim(&safe_text(&lines())),
        }
    }

    pub fn say(&self, value: &impl Serialize, line: String) -> Outcome {
        self.show(value, || vec![line])
    }
}

pub fn verbatim(text: &str) -> Outcome {
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let mut stdout = std::io::stdout().lock();
    written(write!(stdout, "{text}{end}").and_then(|()| stdout.flush()))
}

fn safe_text(lines: &[String]) -> String {
    lines.iter().map(|line| one_line(line) + "\n").collect()
}

fn written(outcome: std::io::Result<()>) -> Outcome {
    match outcome {
        // The reader, such as `head`, has all that it wants.
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::io("write the result", &cause).into())
        }
        _ => Ok(()),
    }
}

pub fn note(text: impl AsRef<str>) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(std::io::stderr(), "{}", one_line(text.as_ref()));
}

pub fn error(error: &Error) {
    let field = error.field.as_ref().filter(|field| !["passphrase", "key"].contains(&field.as_str()));
    let field = field.map(|field| format!("{field}: ")).unwrap_or_default();
    format!("error: {field}{}\n{}", error.message, error.action).lines().for_each(note);
}

/// The error as one of several, with what it is about in front.
pub fn about(subject: &str, error: Error) -> Error {
    let field = error.field.map(|field| format!("{field}: ")).unwrap_or_default();
    Error { message: format!("{subject}: {field}{}", error.message), field: None, ..error }
}

/// Aligned as kubectl aligns them. No rows give no lines.
pub fn table(header: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let header: Vec<_> = header.iter().map(|title| title.as_ref().to_owned()).collect();
    Aligner::default().lines(&header, &rows.into_iter().collect::<Vec<_>>())
}

/// Aligns a table that comes in parts. A column widens for a later part, and never narrows.
#[derive(Default)]
pub struct Aligner {
    widths: Option<Vec<usize>>,
}

impl Aligner {
    pub fn has_begun(&self) -> bool {
        self.widths.is_some()
    }

    /// The header goes before the first row.
    pub fn lines(&mut self, header: &[String], rows: &[Vec<String>]) -> Vec<String> {
        if rows.is_empty() {
            return Vec::new();
        }
        let rows = (!self.has_begun()).then_some(header).into_iter().chain(rows.iter().map(Vec::as_slice));
        let widths = self.widths.get_or_insert_with(|| vec![0; header.len()]);
        for row in rows.clone() {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().min(500).max(*width);
            }
        }
        let line = |row: &[String]| {
            let mut line = String::with_capacity(widths.iter().map(|width| width + 3).sum());
            for (cell, width) in row.iter().zip(&*widths) {
                line.push_str(cell);
                line.extend(std::iter::repeat_n(' ', width.saturating_sub(cell.chars().count()) + 3));
            }
            line.truncate(line.trim_end().len());
            line
        };
        rows.map(line).collect()
    }
}

/// Prints from a thread of its own, so that a slow reader, such as `less`, cannot stall a transfer.
pub struct Spool {
    parts: mpsc::Sender<Vec<String>>,
    printer: JoinHandle<std::io::Result<()>>,
}

impl Spool {
    pub fn start() -> Self {
        let (parts, waiting) = mpsc::channel::<Vec<String>>();
        let print = |lines: Vec<String>| std::io::stdout().write_all(safe_text(&lines).as_bytes());
        Self { parts, printer: tokio::task::spawn_blocking(move || waiting.into_iter().try_for_each(print)) }
    }

    /// Says whether anyone is still reading.
    pub fn print(&self, lines: Vec<String>) -> bool {
        self.parts.send(lines).is_ok()
    }

    pub async fn finish(self) -> Outcome {
        drop(self.parts);
        written(self.printer.await.map_err(Error::internal)?)
    }
}

/// As `table`. Unless `is_priced`, the column of prices is left out.
pub fn price_table(
    header: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
    is_priced: bool,
) -> Vec<String> {
    let is_shown = |title: &&str| is_priced || *title != "MONTHLY";
    let cut = |row: Vec<String>| {
        row.into_iter().zip(header).filter(|(_, title)| is_shown(title)).map(|(cell, _)| cell).collect()
    };
    table(&header.iter().copied().filter(is_shown).collect::<Vec<_>>(), rows.into_iter().map(cut))
}

/// With an empty line between each two that have any lines.
pub fn sections(parts: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    parts.into_iter().filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join(&String::new())
}

/// Unknown is a dash, never a zero.
pub fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".into(), |value| value.to_string())
}

pub fn ago(time: Timestamp) -> String {
    match Timestamp::now().duration_since(time).as_secs().max(0) {
        seconds @ ..120 => format!("{seconds}s ago"),
        seconds @ ..7200 => format!("{}m ago", seconds / 60),
        seconds @ ..172_800 => format!("{}h ago", seconds / 3600),
        seconds => format!("{}d ago", seconds / 86_400),
    }
}

pub fn minute(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// An enum as its JSON names it.
pub fn word(value: &impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}
