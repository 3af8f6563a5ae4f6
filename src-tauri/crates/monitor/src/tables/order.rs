//! Sort keys. A cell is turned into bytes once, and those compare as a person would compare the cells.

use keelyard_model::quantity::Quantity;

use super::clock;
use super::columns::Meaning;

const NUMBER: u8 = 0;
const TEXT: u8 = 1;
const NOTHING: u8 = 2;

/// Keys compare only with those made for the same `now`.
pub fn key(cell: &str, meaning: Meaning, now: i64) -> Box<[u8]> {
    let mut key = Vec::with_capacity(cell.len() + 16);
    let (cell, age) = match clock::split(cell) {
        Some((before, moment, _)) => (before, Some((now - moment) as f64)),
        None => (cell, None),
    };
    match amount(cell, meaning) {
        Some((amount, rest)) => {
            push_number(&mut key, amount);
            push_text(&mut key, rest);
        }
        None if cell.is_empty() && age.is_some() => {}
        None if matches!(cell, "" | "<none>" | "<unknown>" | "<unset>") => key.push(NOTHING),
        None => push_text(&mut key, cell),
    }
    if let Some(age) = age {
        push_number(&mut key, age);
    }
    key.into()
}

/// The number that a cell such as `3`, `1/2`, `45%` or `1.5Gi` starts with, and the rest.
fn amount(cell: &str, meaning: Meaning) -> Option<(f64, &str)> {
    match meaning {
        Meaning::Name => return None,
        Meaning::Duration | Meaning::JobDuration => return Some((clock::seconds_in(cell)? as f64, "")),
        _ => {}
    }
    if !cell.strip_prefix('-').unwrap_or(cell).starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (word, rest) = cell.split_at(cell.find([' ', '/', '%']).unwrap_or(cell.len()));
    let with_unit = || {
        let quantity = word.ends_with(char::is_alphabetic).then(|| word.parse::<Quantity>().ok())??;
        Some(quantity.milli() as f64 / 1000.0)
    };
    Some((word.parse().ok().or_else(with_unit)?, rest))
}

fn push_number(key: &mut Vec<u8>, number: f64) {
    let bits = number.to_bits();
    key.push(NUMBER);
    key.extend(if number.is_sign_negative() { !bits } else { bits | 1 << 63 }.to_be_bytes());
}

/// In any case, and with each run of digits behind its length, so that `web-2` comes before `web-10`.
fn push_text(key: &mut Vec<u8>, text: &str) {
    key.push(TEXT);
    for run in text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|digit| **digit == b'0').count()..];
            key.extend([b'0', u8::try_from(digits.len()).unwrap_or(u8::MAX)]);
            key.extend(digits);
        } else {
            key.extend(run.iter().map(u8::to_ascii_lowercase));
        }
    }
}
