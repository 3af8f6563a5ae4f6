//! Relative times that go on advancing. The server sends "5m"; a row keeps the moment that this points
//! to, between two marks, and it is worded afresh each time that it is shown.

use std::fmt::Write;

use keelyard_model::Timestamp;

const START: char = '\u{1}';
const END: char = '\u{2}';
/// How far, in seconds, the two computers' clocks and the transfer may set an age apart.
const SLACK: i64 = 5;

type Unit = (i64, char);
const SECOND: Unit = (1, 's');
const MINUTE: Unit = (60, 'm');
const HOUR: Unit = (3_600, 'h');
const DAY: Unit = (86_400, 'd');
const YEAR: Unit = (365 * DAY.0, 'y');

pub fn now() -> i64 {
    Timestamp::now().as_second()
}

pub fn mark(out: &mut String, moment: i64) {
    let _ = write!(out, "{START}{moment}{END}");
}

/// Adds a cell such as "5m". It is rounded down, so `exact` is preferred wherever it fits the words.
pub fn keep_running(out: &mut String, cell: &str, sent_at: i64, exact: Option<i64>) {
    let Some(least) = seconds_in(cell) else { return out.push_str(cell) };
    let (unit, finer) = units(least);
    let possible = least - SLACK..least + finer.unwrap_or(unit).0 + SLACK;
    mark(out, exact.filter(|exact| possible.contains(&(sent_at - exact))).unwrap_or(sent_at - least));
}

/// Adds a cell such as "3 (5m ago)".
pub fn keep_ago_running(out: &mut String, cell: &str, sent_at: i64) {
    let Some((count, span)) = cell.strip_suffix(" ago)").and_then(|cell| cell.split_once('(')) else {
        return out.push_str(cell);
    };
    out.extend([count, "("]);
    keep_running(out, span, sent_at, None);
    out.push_str(" ago)");
}

/// The text before a cell's moment, the moment, and the text after it.
pub fn split(cell: &str) -> Option<(&str, i64, &str)> {
    let (before, rest) = cell.split_once(START)?;
    let (moment, after) = rest.split_once(END)?;
    Some((before, moment.parse().ok()?, after))
}

/// Adds the cell as it reads at `now`.
pub fn show(out: &mut String, cell: &str, now: i64) {
    let Some((before, moment, after)) = split(cell) else { return out.push_str(cell) };
    let seconds = (now - moment).max(0);
    let ((size, letter), finer) = units(seconds);
    let _ = write!(out, "{before}{}{letter}", seconds / size);
    if let Some((rest @ 1.., letter)) = finer.map(|(finer, letter)| (seconds % size / finer, letter)) {
        let _ = write!(out, "{rest}{letter}");
    }
    out.push_str(after);
}

/// kubectl's style: two units while the larger is small, then one.
fn units(seconds: i64) -> (Unit, Option<Unit>) {
    const STYLES: [(i64, Unit, Option<Unit>); 8] = [
        (2 * MINUTE.0, SECOND, None),
        (10 * MINUTE.0, MINUTE, Some(SECOND)),
        (3 * HOUR.0, MINUTE, None),
        (8 * HOUR.0, HOUR, Some(MINUTE)),
        (2 * DAY.0, HOUR, None),
        (8 * DAY.0, DAY, Some(HOUR)),
        (2 * YEAR.0, DAY, None),
        (8 * YEAR.0, YEAR, Some(DAY)),
    ];
    STYLES.iter().find(|style| seconds < style.0).map_or((YEAR, None), |style| (style.1, style.2))
}

/// Reads a span such as "3h5m".
pub fn seconds_in(span: &str) -> Option<i64> {
    let part = |part: &str| {
        let (size, letter) =
            [SECOND, MINUTE, HOUR, DAY, YEAR].into_iter().find(|unit| part.ends_with(unit.1))?;
        Some(i64::from(part.strip_suffix(letter)?.parse::<u16>().ok()?) * size)
    };
    (!span.is_empty()).then(|| span.split_inclusive(|c: char| !c.is_ascii_digit()).map(part).sum())?
}
