//! Builds documents from the parser's events, within limits.

use std::collections::HashMap;

use keelyard_model::Error;
use serde_saphyr::granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, Tag};

use super::{Node, is_null};
use crate::{MAX_KUBECONFIG_BYTES, pem};

const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 1_000_000;

/// Why text is not YAML that can be used. Holds none of the text.
pub(crate) enum Unreadable {
    Syntax { line: usize, column: usize, cause: &'static str },
    TooDeep,
    TooManyValues,
    AliasesExpand,
}

impl Unreadable {
    pub fn explain(&self, origin: &str) -> Error {
        let past_limit = |what: String| {
            Error::invalid(format!("{origin} {what}."), "Check that it is the right file, or split it up.")
        };
        match self {
            Self::Syntax { line, column, cause } => Error::invalid(
                format!(
                    "{origin} is not a kubeconfig: its YAML or JSON breaks at line {line}, column {column}, \
                     where {cause}."
                ),
                "Mend that line, or copy the whole kubeconfig again.",
            ),
            Self::TooDeep => past_limit(format!("is nested more than {MAX_DEPTH} levels deep")),
            Self::TooManyValues => past_limit("has more than a million keys and values".into()),
            Self::AliasesExpand => {
                past_limit("expands through YAML aliases to over 32 MiB or a million values".into())
            }
        }
    }
}

/// Every document in `text`.
pub(crate) fn read(text: &str) -> Result<Vec<Node>, Unreadable> {
    let (documents, broken) = salvage(text)?;
    broken.map_or(Ok(documents), Err)
}

/// The intact documents, and the first syntax error in any other. Fails only past a limit.
pub(crate) fn salvage(text: &str) -> Result<(Vec<Node>, Option<Unreadable>), Unreadable> {
    let mut options = Options::default();
    options.emit_comments = false;
    let mut parser = Parser::new_from_str_with_options(text, options);
    let (mut builder, mut broken) = (Builder::default(), None);
    while let Some(event) = parser.next_event() {
        match event {
            Ok((event, _)) => builder.take(event)?,
            Err(error) if *error.kind() == ErrorKind::RecursionLimitExceeded => {
                return Err(Unreadable::TooDeep);
            }
            Err(error) => {
                broken.get_or_insert_with(|| syntax(&error, text));
                builder.abandon()?;
                if !parser.proceed_next_document().unwrap_or(false) {
                    break;
                }
            }
        }
    }
    Ok((builder.documents, broken))
}

/// What a node amounts to with its aliases expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    bytes: usize,
    depth: usize,
}

struct Collection {
    children: Vec<Node>,
    size: Size,
    anchor: usize,
}

#[derive(Default)]
struct Builder {
    documents: Vec<Node>,
    open: Vec<Collection>,
    anchors: HashMap<usize, (Node, Size)>,
    total: Size,
}

impl Builder {
    fn take(&mut self, event: Event) -> Result<(), Unreadable> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.grow(1, text.len(), Unreadable::TooManyValues)?;
                let size = Size { nodes: 1, bytes: text.len(), depth: 0 };
                self.place(scalar(&text, style, tag.as_deref()), size, anchor);
            }
            Event::SequenceStart(_, anchor, _) | Event::MappingStart(_, anchor, _) => self.open(anchor)?,
            Event::SequenceEnd => self.close(|items| Node::List(items.into())),
            Event::MappingEnd => self.close(mapping),
            Event::Alias(anchor) => self.repeat(anchor)?,
            _ => {}
        }
        Ok(())
    }

    fn abandon(&mut self) -> Result<(), Unreadable> {
        self.open.clear();
        self.grow(1, 0, Unreadable::TooManyValues)
    }

    fn grow(&mut self, nodes: usize, bytes: usize, excess: Unreadable) -> Result<(), Unreadable> {
        self.total.nodes += nodes;
        self.total.bytes += bytes;
        if self.total.nodes > MAX_NODES || self.total.bytes > MAX_KUBECONFIG_BYTES {
            return Err(excess);
        }
        Ok(())
    }

    fn open(&mut self, anchor: usize) -> Result<(), Unreadable> {
        if self.open.len() == MAX_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        self.open.push(Collection { children: vec![], size: Size { nodes: 1, bytes: 0, depth: 1 }, anchor });
        self.grow(1, 0, Unreadable::TooManyValues)
    }

    fn close(&mut self, build: impl FnOnce(Vec<Node>) -> Node) {
        if let Some(collection) = self.open.pop() {
            self.place(build(collection.children), collection.size, collection.anchor);
        }
    }

    fn repeat(&mut self, anchor: usize) -> Result<(), Unreadable> {
        // An anchor that is still open contains itself, and would expand without end.
        let (node, size) = self.anchors.get(&anchor).cloned().ok_or(Unreadable::AliasesExpand)?;
        if self.open.len() + size.depth > MAX_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        self.grow(size.nodes, size.bytes, Unreadable::AliasesExpand)?;
        self.place(node, size, 0);
        Ok(())
    }

    fn place(&mut self, node: Node, size: Size, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), size));
        }
        let Some(parent) = self.open.last_mut() else { return self.documents.push(node) };
        parent.children.push(node);
        parent.size.nodes += size.nodes;
        parent.size.bytes += size.bytes;
        parent.size.depth = parent.size.depth.max(size.depth + 1);
    }
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Node {
    let tag = tag.and_then(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:"));
    match tag.as_deref() {
        Some("binary") => match pem::decode_base64(text) {
            Some(bytes) => Node::Quoted(String::from_utf8_lossy(&bytes).into()),
            None => Node::Quoted(text.into()),
        },
        Some("str") => Node::Quoted(text.into()),
        _ if style != ScalarStyle::Plain => Node::Quoted(text.into()),
        _ if is_null(text) => Node::Null,
        _ => Node::Plain(text.into()),
    }
}

/// As in kubectl, a merge key takes effect where it stands, and the first of several merged maps wins.
fn mapping(children: Vec<Node>) -> Node {
    let mut pairs = Vec::with_capacity(children.len() / 2);
    let mut children = children.into_iter();
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        match key {
            Node::Plain(key) if &*key == "<<" => {
                pairs.extend_from_slice(value.pairs());
                pairs.extend(value.items().iter().rev().flat_map(Node::pairs).cloned());
            }
            Node::Plain(key) | Node::Quoted(key) => pairs.push((key, value)),
            _ => {}
        }
    }
    Node::Map(pairs.into())
}

fn syntax(error: &ScanError, text: &str) -> Unreadable {
    let (line, column) = (error.marker().line(), error.marker().col() + 1);
    // The parser may blame the value that ends just before the tab.
    let has_tab = |(_, line): &(usize, &str)| line.trim_start_matches(' ').starts_with('\t');
    let tab = (1..).zip(text.lines()).skip(line.saturating_sub(1)).take(2).find(has_tab);
    match (tab, error.kind()) {
        (Some((line, _)), _) if !text.trim_start().starts_with('{') => {
            Unreadable::Syntax { line, column: 1, cause: "a tab stands in place of spaces" }
        }
        (_, ErrorKind::UnknownAnchor) => {
            Unreadable::Syntax { line, column, cause: "an alias names no anchor" }
        }
        _ => Unreadable::Syntax {
            line,
            column,
            cause: "the indentation, a colon, a quote or a bracket is wrong",
        },
    }
}
