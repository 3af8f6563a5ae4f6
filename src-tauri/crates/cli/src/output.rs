//! Results go to standard output, everything else to standard error. Foreign text cannot steer the terminal.

use std::io::{ErrorKind, Write};

use keelyard_model::text::one_line;
use keelyard_model::{Error, Timestamp};
use serde::Serialize;

use crate::Outcome;
use crate::arguments::Format;

pub struct Output(pub Format);

impl Output {
    /// Prints `value` as JSON if that was asked for, else the lines.
    pub fn show(&self, value: &impl Serialize, lines: impl FnOnce() -> Vec<String>) -> Outcome {
        match self.0 {
            Format::Json => verbatim(&serde_json::to_string_pretty(value).map_err(Error::internal)?),
            Format::Text => verbatim(&lines().iter().map(|line| one_line(line) + "\n").collect::<String>()),
        }
    }

    pub fn say(&self, value: &impl Serialize, line: String) -> Outcome {
        self.show(value, || vec![line])
    }
}

pub fn verbatim(text: &str) -> Outcome {
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let mut stdout = std::io::stdout().lock();
    match write!(stdout, "{text}{end}").and_then(|()| stdout.flush()) {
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
    let header = header.iter().map(|title| title.as_ref().to_owned()).collect();
    let rows: Vec<Vec<String>> = [header].into_iter().chain(rows).collect();
    if rows.len() == 1 {
        return Vec::new();
    }
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max()
    };
    let widths: Vec<usize> = (0..rows[0].len()).filter_map(width).collect();
    let pad = |(cell, width): (&String, &usize)| format!("{cell:width$}   ", width = (*width).min(500));
    rows.iter()
        .map(|row| row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned())
        .collect()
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
