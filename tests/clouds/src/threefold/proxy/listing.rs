//! Filtering, order and pages.

use std::collections::BTreeMap;
use std::str::FromStr;

use http::Response;
use serde_json::Value;

use super::rows::without_hidden_columns;
use crate::kit::page_of;
use crate::threefold::web::{error, json_response};

type Filter = fn(&Value, &str, &[&str]) -> Option<bool>;

/// A repeated key makes a list.
struct Query<'a>(BTreeMap<&'a str, Vec<&'a str>>);

impl Query<'_> {
    fn take<T: FromStr>(&mut self, key: &str) -> Result<Option<T>, String> {
        let value = self.0.remove(key).and_then(|mut values| values.pop());
        value.map(|value| value.parse().map_err(|_| invalid(key))).transpose()
    }
}

fn invalid(key: &str) -> String {
    format!("bad request: the parameter {key} is invalid, or not simulated")
}

pub(super) fn page(
    rows: impl Iterator<Item = Value>,
    pairs: &[(String, String)],
    filter: Filter,
) -> Response<Vec<u8>> {
    let mut query = Query(BTreeMap::new());
    for (key, value) in pairs.iter().filter(|(_, value)| !value.is_empty()) {
        query.0.entry(key).or_default().push(value);
    }
    select(rows.collect(), query, filter).unwrap_or_else(|message| error(400, &message))
}

fn select(mut rows: Vec<Value>, mut query: Query, filter: Filter) -> Result<Response<Vec<u8>>, String> {
    let page = query.take::<usize>("page")?.unwrap_or(1).max(1);
    let size = query.take::<usize>("size")?.filter(|size| *size > 0).unwrap_or(50);
    let wants_count = query.take("ret_count")? == Some(true);
    if let Some(key) = query.take::<String>("sort_by")? {
        if rows.iter().any(|row| sort_value(row, &key).is_none()) {
            return Err(invalid("sort_by"));
        }
        rows.sort_by_cached_key(|row| sort_value(row, &key));
    }
    if query.take::<String>("sort_order")?.as_deref() == Some("desc") {
        rows.reverse();
    }
    // The same order each time, so that tests repeat.
    if query.take("randomize")? == Some(true) {
        rows.sort_by_cached_key(|row| md5::compute(row["id"].to_string()).0);
    }
    let mut passed = Vec::new();
    for row in rows {
        let mut passes = true;
        for (key, values) in &query.0 {
            passes &= filter(&row, key, values).ok_or_else(|| invalid(key))?;
        }
        passed.extend(passes.then_some(row));
    }
    let count = passed.len();
    let shown = page_of(passed, page, size);
    let mut response = json_response(200, shown.map(without_hidden_columns).collect());
    if wants_count {
        response.headers_mut().insert("count", count.into());
        response.headers_mut().insert("size", size.into());
        response.headers_mut().insert("pages", count.div_ceil(size).max(1).into());
    }
    Ok(response)
}

/// Keys are in snake case, whatever the row's spelling.
fn sort_value(row: &Value, key: &str) -> Option<(Option<u64>, String)> {
    let value = match key.split_once('_') {
        Some((group @ ("total" | "used"), unit)) => row.get(format!("{group}_resources"))?.get(unit),
        _ => row.get(key).or_else(|| row.get(key.replace("_id", "Id"))),
    }?;
    Some((value.as_u64(), value.to_string()))
}
