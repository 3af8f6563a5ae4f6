//! Lists: their query parameters, and how they lag.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::error::{ApiError, Result, ensure};
use super::project::{Kind, Project};

#[derive(Clone, Copy)]
pub(super) struct Query<'a>(pub &'a [(String, String)]);

impl Query<'_> {
    pub fn allow(self, known: &[&str]) -> Result<()> {
        match self.0.iter().find(|(name, _)| !known.contains(&name.as_str())) {
            Some((name, _)) => Err(ApiError::new(400, format!("request invalid: unknown parameter {name}"))),
            None => Ok(()),
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    pub fn flag(self, name: &str) -> Result<bool> {
        let flag = self.get(name).map_or(Ok(false), str::parse);
        flag.map_err(|_| ApiError::new(400, format!("request invalid: {name} must be a boolean")))
    }

    /// Those that match every term of `label_selector`: `key=value`, or `key` alone.
    pub fn select(self, mut entries: Vec<Value>) -> Result<Vec<Value>> {
        for term in self.get("label_selector").into_iter().flat_map(|selector| selector.split(',')) {
            let (key, value) = term.split_once('=').map_or((term, None), |(key, value)| (key, Some(value)));
            let is_plain = term.chars().all(|it| it.is_ascii_alphanumeric() || "_.-=".contains(it));
            ensure(is_plain && !key.is_empty(), 400, "request invalid: malformed label_selector")?;
            entries.retain(|entry| {
                entry["labels"].get(key).is_some_and(|label| value.is_none_or(|value| label == value))
            });
        }
        Ok(entries)
    }
}

pub(super) fn items(entries: Vec<Value>) -> Value {
    json!({"items": entries})
}

/// What lists still show of an item.
pub(super) struct Stale {
    serial: u64,
    /// `None` for one that is new.
    before: Option<(Kind, Value)>,
    pub until: Duration,
}

type Picture = BTreeMap<u64, (Kind, Value)>;

impl Project {
    pub fn picture(&self) -> Picture {
        self.items.iter().map(|item| (item.serial, (item.kind, self.render(item)))).collect()
    }

    /// Keeps what has changed since `before` out of lists.
    pub fn hide_changes(&mut self, before: &Picture, lag: Duration) {
        let after = self.picture();
        let new = after.keys().filter(|serial| !before.contains_key(serial));
        for serial in before.keys().chain(new).filter(|serial| before.get(serial) != after.get(serial)) {
            self.stale.push(Stale {
                serial: *serial,
                before: before.get(serial).cloned(),
                until: self.now + lag,
            });
        }
    }

    pub fn listed(&self, kind: Kind) -> Vec<Value> {
        let mut shown: BTreeMap<_, _> = self.all(kind).map(|item| (item.serial, self.render(item))).collect();
        // The oldest view wins.
        for stale in self.stale.iter().rev() {
            match &stale.before {
                Some((stale_kind, json)) if *stale_kind == kind => shown.insert(stale.serial, json.clone()),
                _ => shown.remove(&stale.serial),
            };
        }
        shown.into_values().collect()
    }
}
