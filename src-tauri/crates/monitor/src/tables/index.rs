//! The rows that match a query, in its order. A change costs two searches, not a sort.

use std::cmp::Ordering;

use keelyard_model::RowQuery;

use super::layout::Layout;
use super::row::Row;
use super::selector::Selector;
use super::source::Change;

/// How many seconds a search that an age could match may lag behind the clock.
const AGE_SEARCH_LAG: i64 = 5;

pub struct Entry {
    key: Box<[u8]>,
    pub part: usize,
    pub row: Row,
}

pub struct Index {
    pub layout: Layout,
    pub entries: Vec<Entry>,
    query: RowQuery,
    words: Vec<String>,
    selector: Selector,
    sort_column: Option<usize>,
    built_at: i64,
    scratch: String,
}

impl Index {
    /// Takes the rows of each cluster.
    pub fn new(layout: Layout, query: &RowQuery, selector: Selector, parts: Vec<Vec<Row>>, now: i64) -> Self {
        let mut index = Self {
            sort_column: query.sort.as_ref().and_then(|sort| layout.position(&sort.column)),
            layout,
            entries: Vec::new(),
            query: query.clone(),
            words: query.text.split_whitespace().map(str::to_lowercase).collect(),
            selector,
            built_at: now,
            scratch: String::new(),
        };
        let mut entries = Vec::with_capacity(parts.iter().map(Vec::len).sum());
        for (part, rows) in parts.into_iter().enumerate() {
            for row in rows {
                if index.admits(part, &row, now) {
                    entries.push(index.entry(part, row));
                }
            }
        }
        // They come by cluster, namespace and name, and a stable sort keeps that among equals.
        entries.sort_by(|a, b| index.compare_keys(a, b));
        Self { entries, ..index }
    }

    pub fn answers(&self, query: &RowQuery, now: i64) -> bool {
        let asked = &self.query;
        let could_be_an_age =
            |word: &String| word.chars().all(|c| c.is_ascii_digit() || "(smhdy".contains(c));
        (&asked.text, &asked.labels, &asked.sort, asked.wide)
            == (&query.text, &query.labels, &query.sort, query.wide)
            && (now - self.built_at < AGE_SEARCH_LAG || !self.words.iter().any(could_be_an_age))
    }

    pub fn apply(&mut self, part: usize, Change { old, new }: Change, now: i64) {
        let old = old.and_then(|row| self.find(&self.entry(part, row)).ok());
        let new = new.filter(|row| self.admits(part, row, now)).map(|row| self.entry(part, row));
        match (old, new) {
            (Some(place), Some(new)) if self.entries[place].key == new.key => self.entries[place] = new,
            (old, new) => {
                if let Some(place) = old {
                    self.entries.remove(place);
                }
                if let Some(new) = new {
                    let (Ok(place) | Err(place)) = self.find(&new);
                    self.entries.insert(place, new);
                }
            }
        }
    }

    fn admits(&mut self, part: usize, row: &Row, now: i64) -> bool {
        if !self.selector.matches(|key| row.label(key)) {
            return false;
        }
        if self.words.is_empty() {
            return true;
        }
        self.scratch.clear();
        self.layout.write(&mut self.scratch, part, row, now);
        if self.scratch.is_ascii() {
            self.scratch.make_ascii_lowercase();
        } else {
            self.scratch = self.scratch.to_lowercase();
        }
        self.words.iter().all(|word| self.scratch.contains(word))
    }

    fn entry(&self, part: usize, row: Row) -> Entry {
        let key = self.sort_column.map(|column| self.layout.key(column, part, &row, self.built_at));
        Entry { key: key.unwrap_or_default(), part, row }
    }

    fn find(&self, sought: &Entry) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| {
            self.compare_keys(entry, sought)
                .then_with(|| (entry.part, &entry.row).cmp(&(sought.part, &sought.row)))
        })
    }

    fn compare_keys(&self, a: &Entry, b: &Entry) -> Ordering {
        if self.query.sort.as_ref().is_some_and(|sort| sort.descending) {
            b.key.cmp(&a.key)
        } else {
            a.key.cmp(&b.key)
        }
    }
}
