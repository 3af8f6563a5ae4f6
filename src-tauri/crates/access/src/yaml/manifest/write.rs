//! Writes an object as kubectl lays it out: sorted keys, few quotes, and text of several lines as a block.

use serde_json::Value;

use super::number;
use crate::yaml::write::{needs_escape, quoted};
use crate::yaml::{boolean, is_null};

/// YAML allows 1,024 characters for a key that has no `?` before it.
const LONGEST_SIMPLE_KEY: usize = 1000;

pub fn write_manifest(object: &Value) -> String {
    let mut out = String::new();
    block(&mut out, object, 0);
    out
}

/// The first line continues the current one; the others are indented by `indent`.
fn block(out: &mut String, value: &Value, indent: usize) {
    let margin = " ".repeat(indent);
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                out.extend([if index == 0 { "" } else { &margin }, "- "]);
                block(out, item, indent + 2);
            }
        }
        Value::Object(pairs) if !pairs.is_empty() => {
            let mut pairs: Vec<_> = pairs.iter().collect();
            pairs.sort_by_key(|(key, _)| *key);
            for (index, (key, value)) in pairs.into_iter().enumerate() {
                out.push_str(if index == 0 { "" } else { &margin });
                match scalar(key) {
                    key if key.len() > LONGEST_SIMPLE_KEY => out.extend(["? ", &key, "\n", &margin]),
                    key => out.push_str(&key),
                }
                let (lead, inner): (&[&str], _) = match value {
                    Value::Array(items) if !items.is_empty() => (&[":\n", &margin], indent),
                    Value::Object(pairs) if !pairs.is_empty() => (&[":\n", &margin, "  "], indent + 2),
                    _ => (&[": "], indent + 2),
                };
                out.extend(lead.iter().copied());
                block(out, value, inner);
            }
        }
        Value::String(text) if fits_a_block(text) => {
            let indentation = if text.starts_with([' ', '\t', '\n']) { "2" } else { "" };
            let ending = match text.len() - text.trim_end_matches('\n').len() {
                0 => "-",
                1 => "",
                _ => "+",
            };
            out.extend(["|", indentation, ending, "\n"]);
            for line in text.lines() {
                out.extend([if line.is_empty() { "" } else { &margin }, line, "\n"]);
            }
        }
        Value::String(text) => out.extend([&scalar(text), "\n"]),
        other => out.extend([&other.to_string(), "\n"]),
    }
}

/// Not with spaces at the end of a line, which editors strip.
fn fits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.trim().is_empty()
        && !text.lines().any(|line| line.ends_with([' ', '\t']))
        && !text.chars().any(|c| needs_escape(c) && c != '\n' && c != '\t')
}

fn scalar(text: &str) -> String {
    let is_special = ["<<", ".inf", "-.inf", ".nan"].iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_typed = is_null(text) || boolean(text).is_some() || number(text).is_some() || is_time(text);
    if is_special || is_typed || text.chars().any(needs_escape) {
        quoted(text)
    } else if can_be_plain(text) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}

fn can_be_plain(text: &str) -> bool {
    let starts_well = text.starts_with(|c: char| c.is_alphanumeric() || "/_$(.-<^".contains(c))
        && !["- ", "---", "..."].iter().any(|marker| text.starts_with(marker));
    starts_well && text != "-" && !text.contains(": ") && !text.contains(" #") && !text.ends_with([':', ' '])
}

/// A date, or a number in base 60 such as `12:30`. Other readers give those a type.
fn is_time(text: &str) -> bool {
    let is_date = text.split_once('-').is_some_and(|(year, rest)| {
        year.len() == 4 && year.parse::<u16>().is_ok() && rest.starts_with(|c: char| c.is_ascii_digit())
    });
    let is_numeric = text.chars().all(|c| c.is_ascii_digit() || ":_.-".contains(c));
    is_date || (is_numeric && text.split_once(':').is_some_and(|(first, _)| !first.contains('.')))
}
