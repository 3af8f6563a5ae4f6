//! Lists: filters, sorting, paging, and lists that lag behind.

use std::cmp::Ordering;
use std::time::Duration;

use serde_json::{Value, json};

use super::error::{ApiError, Result};
use super::kind::Kind;
use super::labels::{Labels, Selector};
use super::project::{Project, time};
use crate::kit::page_of;

const DEFAULT_PAGE: usize = 25;
const LARGEST_PAGE: usize = 50;

/// What lists go on showing of a resource after it has changed.
pub(super) struct Stale {
    pub kind: Kind,
    pub until: Duration,
    /// `None` if it did not exist.
    pub shown: Option<Value>,
}

pub(super) struct Query<'a>(pub &'a [(String, String)]);

impl Query<'_> {
    /// The real API ignores unknown parameters, which would turn a misspelt filter into "everything".
    pub fn allow(&self, known: &[&str]) -> Result<()> {
        match self.0.iter().find(|(key, _)| !known.contains(&key.as_str())) {
            Some((key, _)) => Err(ApiError::invalid(key, "is not a known parameter")),
            None => Ok(()),
        }
    }

    pub fn all(&self, wanted: &str) -> Vec<&str> {
        self.0.iter().filter(|(key, _)| key == wanted).map(|(_, value)| value.as_str()).collect()
    }

    fn positive(&self, key: &str, default: usize) -> Result<usize> {
        let number = self.all(key).pop().map_or(Some(default), |text| text.parse().ok());
        number
            .filter(|number| *number > 0)
            .ok_or_else(|| ApiError::invalid(key, "must be a positive integer"))
    }

    fn order(&self, keys: &[&str]) -> Result<Vec<(&str, bool)>> {
        let terms = self.all("sort").into_iter().map(|term| term.split_once(':').unwrap_or((term, "asc")));
        let check = |(key, direction)| match direction {
            "asc" | "desc" if keys.contains(&key) => Ok((key, direction == "desc")),
            _ => Err(ApiError::invalid("sort", "is not offered for this list")),
        };
        terms.map(check).collect()
    }
}

/// A resource is rendered only when it is needed in full, since most are on other pages.
pub(super) enum Row {
    Live(u64),
    Ready(Value),
}

impl Project {
    pub fn list_resources(&self, kind: Kind, query: &Query) -> Result<Value> {
        let is_stale = |stale: &&Stale| stale.kind == kind && stale.until > self.now;
        let live = self.ids(kind).filter(|id| self.stale.get(id).filter(is_stale).is_none()).map(Row::Live);
        let stale = self.stale.values().filter(is_stale).filter_map(|stale| stale.shown.clone());
        let mut rows: Vec<_> = live.chain(stale.map(Row::Ready)).collect();
        if kind == Kind::Image {
            let all = query.all("include_deprecated").iter().any(|flag| flag.eq_ignore_ascii_case("true"));
            let offered = self.catalogue.images.iter().filter(|image| all || image["deprecation"].is_null());
            rows.extend(offered.cloned().map(Row::Ready));
        }
        self.list(&format!("{}s", kind.name()), rows, query, kind.filters(), kind.sort_keys())
    }

    pub fn list(
        &self,
        plural: &str,
        mut rows: Vec<Row>,
        query: &Query,
        filters: &[&str],
        sort_keys: &[&str],
    ) -> Result<Value> {
        query.allow(&[filters, &["page", "per_page", "sort"]].concat())?;
        for filter in filters.iter().filter(|filter| **filter != "include_deprecated") {
            self.filter(&mut rows, filter, &query.all(filter))?;
        }
        let mut order = query.order(sort_keys)?;
        order.push(("id", false));
        rows.sort_by(|left, right| {
            let by = |(key, descending): &(&str, bool)| {
                let (left, right) = (self.field(left, key), self.field(right, key));
                let ascending = (left.as_u64(), left.as_str()).cmp(&(right.as_u64(), right.as_str()));
                if *descending { ascending.reverse() } else { ascending }
            };
            order.iter().map(by).find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
        });

        let page = query.positive("page", 1)?;
        let per_page = query.positive("per_page", DEFAULT_PAGE)?.min(LARGEST_PAGE);
        let last_page = rows.len().div_ceil(per_page).max(1);
        let pagination = json!({
            "page": page,
            "per_page": per_page,
            "previous_page": (page > 1).then(|| page - 1),
            "next_page": (page < last_page).then(|| page + 1),
            "last_page": last_page,
            "total_entries": rows.len(),
        });
        let shown = page_of(rows, page, per_page);
        let mut reply = json!({plural: null, "meta": {"pagination": pagination}});
        reply[plural] = shown
            .map(|row| match row {
                Row::Live(id) => self.render(id),
                Row::Ready(value) => value,
            })
            .collect();
        Ok(reply)
    }

    fn filter(&self, rows: &mut Vec<Row>, key: &str, wanted: &[&str]) -> Result<()> {
        let Some(last) = wanted.last() else { return Ok(()) };
        if key == "label_selector" {
            let selector = Selector::parse(last).ok_or_else(|| ApiError::invalid(key, "is malformed"))?;
            rows.retain(|row| match row {
                Row::Live(id) => selector.matches(&self.heads[id].labels),
                Row::Ready(value) => selector
                    .matches(&serde_json::from_value::<Labels>(value["labels"].clone()).unwrap_or_default()),
            });
        } else {
            rows.retain(|row| match self.field(row, key) {
                Value::String(text) => wanted.contains(&text.as_str()),
                other => wanted.contains(&other.to_string().as_str()),
            });
        }
        Ok(())
    }

    fn field(&self, row: &Row, key: &str) -> Value {
        match (row, key) {
            (Row::Ready(value), _) => value[key].clone(),
            (Row::Live(id), "id") => json!(id),
            (Row::Live(id), "name") if self.heads[id].kind != Kind::Image => json!(self.heads[id].name),
            (Row::Live(id), "created") => json!(time(self.heads[id].created)),
            (Row::Live(id), _) => self.render(*id)[key].take(),
        }
    }
}
