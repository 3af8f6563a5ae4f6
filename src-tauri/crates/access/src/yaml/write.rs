//! Writes YAML in kubectl's layout, quoting whatever it could read as something else.

use std::collections::HashSet;

use keelyard_model::text::is_disruptive;

use super::{Node, boolean, is_null};

pub(crate) fn write(document: &Node) -> String {
    let mut out = String::new();
    block(&mut out, document, 0);
    out
}

/// The first line continues the current one; the others are indented by `indent`.
fn block(out: &mut String, node: &Node, indent: usize) {
    let start_line = |out: &mut String, index: usize| out.push_str(&" ".repeat(indent * index.min(1)));
    match node {
        Node::List(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                start_line(out, index);
                out.push_str("- ");
                block(out, item, indent + 2);
            }
        }
        Node::Map(pairs) if !pairs.is_empty() => {
            let mut seen = HashSet::new();
            let distinct: Vec<_> = pairs.iter().rev().filter(|(key, _)| seen.insert(key)).collect();
            for (index, (key, value)) in distinct.into_iter().rev().enumerate() {
                start_line(out, index);
                out.push_str(&string(key));
                let inner = if value.pairs().is_empty() { indent } else { indent + 2 };
                if value.pairs().is_empty() && value.items().is_empty() {
                    out.push_str(": ");
                } else {
                    out.push_str(":\n");
                    out.push_str(&" ".repeat(inner));
                }
                block(out, value, inner);
            }
        }
        Node::List(_) => out.push_str("[]\n"),
        Node::Map(_) => out.push_str("{}\n"),
        Node::Null => out.push_str("null\n"),
        Node::Plain(text) if is_one_word(text) => out.extend([text, "\n"]),
        Node::Plain(text) | Node::Quoted(text) => out.extend([&string(text), "\n"]),
    }
}

fn is_one_word(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "_./@:=+-".contains(c)) && !text.ends_with(':')
}

fn string(text: &str) -> String {
    let starts_as_text =
        text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic() || c == '/');
    if starts_as_text && is_one_word(text) && boolean(text).is_none() && !is_null(text) {
        return text.into();
    }
    quoted(text)
}

pub(super) fn needs_escape(c: char) -> bool {
    is_disruptive(c) || "\u{2028}\u{2029}\u{FEFF}\u{FFFE}\u{FFFF}".contains(c)
}

pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            _ if needs_escape(c) => quoted.push_str(&format!("\\u{:04X}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
