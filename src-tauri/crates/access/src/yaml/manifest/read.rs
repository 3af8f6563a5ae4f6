//! Reads one object. No error quotes the text, which may be a Secret's.

use std::collections::HashSet;

use keelyard_model::{Error, Result, text};
use serde_json::Value;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use super::number;
use crate::yaml::{self, Node, Unreadable, boolean, is_null};

/// The API server takes 3 MiB of JSON, and YAML's indentation can double that.
pub const MAX_MANIFEST_BYTES: usize = 8 << 20;

/// YAML or JSON, in any of the forms in which editors save text.
pub fn read_manifest(bytes: &[u8]) -> Result<Value> {
    if bytes.len() > MAX_MANIFEST_BYTES {
        let message = format!("The text is larger than {} MiB.", MAX_MANIFEST_BYTES >> 20);
        return Err(Error::invalid(message, "Shorten it: a cluster stores no object of that size."));
    }
    let text = text::decode(bytes, "The text")?;
    let mut documents = yaml::read(&text).map_err(|why| explain(&why, &text))?;
    check_keys(&text)?;
    documents.retain(|document| !matches!(document, Node::Null));
    match documents.as_slice() {
        [document @ Node::Map(_)] => Ok(value(document)),
        [] => Err(Error::invalid("The text is empty.", "Start from the object's YAML.")),
        [_] => Err(Error::invalid("The text is not a Kubernetes object.", "Start from the object's YAML.")),
        several => Err(Error::invalid(
            format!("The text holds {} YAML documents.", several.len()),
            "Edit one object at a time.",
        )),
    }
}

fn explain(why: &Unreadable, text: &str) -> Error {
    let Unreadable::Syntax { line, column, cause } = why else { return why.explain("The text") };
    let message = format!("The YAML breaks at line {line}, column {column}, where {cause}.");
    match odd_space(text) {
        Some(line) => indented_oddly(line),
        None => Error::invalid(message, "Mend that line, or the one before it."),
    }
}

/// Web pages and chats turn indentation into no-break spaces, which YAML takes for text.
fn odd_space(text: &str) -> Option<usize> {
    text.lines().position(|line| line.trim_start_matches(' ').starts_with('\u{A0}')).map(|index| index + 1)
}

fn indented_oddly(line: usize) -> Error {
    Error::invalid(format!("Line {line} is indented with no-break spaces."), "Use plain spaces.")
}

/// Refuses the keys that would otherwise be dropped or misplaced without a word.
fn check_keys(text: &str) -> Result<()> {
    // For each open map, its keys so far and whether one comes next. `None` for a list.
    let mut open: Vec<Option<(HashSet<String>, bool)>> = Vec::new();
    let mut parser = Parser::new_from_str(text);
    while let Some(Ok((event, span))) = parser.next_event() {
        let line = span.start.line();
        let opens = matches!(event, Event::MappingStart(..) | Event::SequenceStart(..));
        if (opens || matches!(event, Event::Scalar(..) | Event::Alias(_)))
            && let Some(Some((keys, is_key))) = open.last_mut()
        {
            match &event {
                _ if !*is_key => {}
                Event::Scalar(key, ScalarStyle::Plain, ..) if *key == "<<" => {}
                Event::Scalar(key, ScalarStyle::Plain, ..) if key.starts_with('\u{A0}') => {
                    return Err(indented_oddly(line));
                }
                Event::Scalar(key, style, ..) if *style != ScalarStyle::Plain || !is_null(key) => {
                    if !keys.insert(key.to_string()) {
                        let message = format!("The key at line {line} is already set above it.");
                        return Err(Error::invalid(message, "Remove one of the two."));
                    }
                }
                _ => {
                    let message = format!("The key at line {line} is not text.");
                    return Err(Error::invalid(message, "Put it in quotes, as also any text in {{ }}."));
                }
            }
            *is_key = !*is_key;
        }
        match event {
            Event::MappingStart(..) => open.push(Some((HashSet::new(), true))),
            Event::SequenceStart(..) => open.push(None),
            Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
            _ => {}
        }
    }
    Ok(())
}

fn value(node: &Node) -> Value {
    match node {
        Node::Null => Value::Null,
        Node::Plain(word) => {
            let typed = boolean(word).map(Value::Bool).or_else(|| number(word).map(Value::Number));
            typed.unwrap_or_else(|| Value::from(&**word))
        }
        Node::Quoted(text) => Value::from(&**text),
        Node::List(items) => items.iter().map(value).collect(),
        Node::Map(pairs) => pairs.iter().map(|(key, node)| (&**key, value(node))).collect(),
    }
}
