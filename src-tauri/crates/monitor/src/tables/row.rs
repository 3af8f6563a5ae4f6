//! One object as a row: a single string of its own, and labels that it shares with its like.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use keelyard_model::{Timestamp, text};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::clock;
use super::columns::{Columns, Meaning};
use crate::cells;
use crate::object::nullable;

/// No cell holds a control character of the server's.
const CELL_END: char = '\u{1F}';
const SPARE_LABEL_SETS: usize = 1024;

/// Rows compare by namespace and name alone, in the API server's own order.
#[derive(Clone)]
pub struct Row {
    /// `NAMESPACE/NAME`, the uid, and the cells.
    text: Arc<str>,
    /// A line of `KEY=VALUE` for each.
    labels: Arc<str>,
    name_end: u32,
    uid_end: u32,
}

impl Row {
    fn id(&self) -> &str {
        &self.text[..self.name_end as usize]
    }

    pub fn namespace(&self) -> &str {
        self.id().split_once('/').unwrap_or_default().0
    }

    pub fn name(&self) -> &str {
        self.id().split_once('/').unwrap_or_default().1
    }

    pub fn uid(&self) -> &str {
        &self.text[self.name_end as usize..self.uid_end as usize]
    }

    /// They may hold the marks of [`clock`].
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.text[self.uid_end as usize..].split_terminator(CELL_END)
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.split('\n').find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
    }
}

impl Ord for Row {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id().cmp(other.id())
    }
}

impl PartialOrd for Row {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Row {}

/// A row of the server's table or, from an API that renders none, a whole object. What is not named
/// here is skipped unread: annotations, managed fields, and a Secret's values.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Sent<'a> {
    #[serde(borrow, deserialize_with = "nullable")]
    cells: Vec<&'a RawValue>,
    #[serde(borrow, deserialize_with = "nullable")]
    object: Object<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Object<'a> {
    #[serde(borrow)]
    metadata: Metadata<'a>,
}

impl<'a> From<Object<'a>> for Sent<'a> {
    fn from(object: Object<'a>) -> Self {
        Self { cells: Vec::new(), object }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(borrow)]
    namespace: Cow<'a, str>,
    #[serde(borrow)]
    uid: Cow<'a, str>,
    creation_timestamp: Option<Timestamp>,
    #[serde(borrow, deserialize_with = "nullable")]
    labels: BTreeMap<Borrowed<'a>, Borrowed<'a>>,
}

/// Inside a map, serde would copy a bare `Cow`.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

/// Makes rows.
#[derive(Default)]
pub struct Packer {
    scratch: String,
    label_sets: HashSet<Arc<str>>,
    label_sets_in_use: usize,
}

impl Packer {
    /// `sent_at` is the second in which the server's relative times were true.
    pub fn pack(&mut self, sent: &Sent, columns: &Columns, sent_at: i64) -> Row {
        let about = &sent.object.metadata;
        let labels = self.share(&about.labels);
        let created = about.creation_timestamp.map(Timestamp::as_second);
        let out = &mut self.scratch;
        out.clear();
        out.extend([&*about.namespace, "/", &*about.name]);
        let name_end = out.len() as u32;
        out.push_str(&about.uid);
        let uid_end = out.len() as u32;
        if columns.are_made_up {
            out.push_str(&text::one_line(&about.name));
            out.push(CELL_END);
            match created {
                Some(created) => clock::mark(out, created),
                None => out.push_str("<unknown>"),
            }
            out.push(CELL_END);
        }
        for (column, cell) in columns.all.iter().zip(&sent.cells) {
            let cell = cells::print(cell);
            let is_complete = || sent.cells.iter().any(|cell| cell.get() == "\"Complete\"");
            match column.meaning {
                Meaning::Age => clock::keep_running(out, &cell, sent_at, created),
                Meaning::Since => clock::keep_running(out, &cell, sent_at, None),
                Meaning::JobDuration if !is_complete() => clock::keep_running(out, &cell, sent_at, None),
                Meaning::Restarts => clock::keep_ago_running(out, &cell, sent_at),
                _ => out.push_str(&cell),
            }
            out.push(CELL_END);
        }
        Row { text: out.as_str().into(), labels, name_end, uid_end }
    }

    fn share(&mut self, labels: &BTreeMap<Borrowed, Borrowed>) -> Arc<str> {
        self.scratch.clear();
        for (key, value) in labels {
            self.scratch.extend([&*key.0, "=", &*value.0, "\n"]);
        }
        if let Some(known) = self.label_sets.get(self.scratch.as_str()) {
            return known.clone();
        }
        if self.label_sets.len() > self.label_sets_in_use * 2 + SPARE_LABEL_SETS {
            self.label_sets.retain(|set| Arc::strong_count(set) > 1);
            self.label_sets_in_use = self.label_sets.len();
        }
        let new: Arc<str> = self.scratch.as_str().into();
        self.label_sets.insert(new.clone());
        new
    }
}
