//! YAML and JSON as kubectl reads them, with each scalar kept as it was written.
//!
//! A typed parser would turn a context named `1.10` into a number, and its errors would quote secrets.

mod manifest;
mod read;
mod write;

use std::rc::Rc;

pub use manifest::{MAX_MANIFEST_BYTES, read_manifest, write_manifest};
pub(crate) use read::{Unreadable, read, salvage};
use serde_json::Value;
pub(crate) use write::write;

/// Cheap to clone, so an alias costs nothing until it is walked.
#[derive(Clone, Default)]
pub(crate) enum Node {
    #[default]
    Null,
    /// Unquoted: text, a number or a boolean, as its reader needs.
    Plain(Rc<str>),
    Quoted(Rc<str>),
    List(Rc<[Node]>),
    /// Of a repeated key, the last counts.
    Map(Rc<[(Rc<str>, Node)]>),
}

impl Node {
    pub fn get(&self, key: &str) -> Node {
        let found = self.pairs().iter().rev().find(|(name, _)| &**name == key);
        found.map(|(_, value)| value.clone()).unwrap_or_default()
    }

    /// This map with `key` set, in its old place if it had one.
    pub fn with(&self, key: &str, value: Node) -> Node {
        let mut pairs = self.pairs().to_vec();
        match pairs.iter_mut().rev().find(|(name, _)| &**name == key) {
            Some(pair) => pair.1 = value,
            None => pairs.push((key.into(), value)),
        }
        Node::Map(pairs.into())
    }

    pub fn pairs(&self) -> &[(Rc<str>, Node)] {
        if let Node::Map(pairs) = self { pairs } else { &[] }
    }

    pub fn items(&self) -> &[Node] {
        if let Node::List(items) = self { items } else { &[] }
    }

    /// Empty for anything but a scalar.
    pub fn text(&self) -> &str {
        if let Node::Plain(text) | Node::Quoted(text) = self { text } else { "" }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Node::Null => Value::Null,
            Node::Plain(text) => match (boolean(text), text.parse()) {
                (Some(flag), _) => Value::Bool(flag),
                (None, Ok(number)) => Value::Number(number),
                (None, Err(_)) => Value::from(&**text),
            },
            Node::Quoted(text) => Value::from(&**text),
            Node::List(items) => items.iter().map(Node::to_json).collect(),
            Node::Map(pairs) => pairs.iter().map(|(key, value)| (&**key, value.to_json())).collect(),
        }
    }
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Node::Null,
            Value::Bool(_) | Value::Number(_) => Node::Plain(value.to_string().into()),
            Value::String(text) => Node::Quoted(text.as_str().into()),
            Value::Array(items) => Node::List(items.iter().map(Node::from).collect()),
            Value::Object(pairs) => {
                Node::Map(pairs.iter().map(|(key, value)| (key.as_str().into(), value.into())).collect())
            }
        }
    }
}

/// kubectl reads YAML 1.1, which has more words for true and false.
pub(crate) fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => Some(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}
