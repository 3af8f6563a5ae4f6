//! Lists that come in pages. One that does not end is an error, never a shorter list.

use std::collections::HashSet;

use keelyard_model::{Error, Result};
use serde_json::Value;
use url::form_urlencoded::Serializer;

/// The page tokens that one list has followed.
pub struct Trail {
    followed: HashSet<String>,
    max_pages: usize,
}

impl Trail {
    pub fn up_to(max_pages: usize) -> Self {
        Self { followed: HashSet::new(), max_pages }
    }

    /// `false` if the token leads back to an earlier page, or beyond the last that is allowed.
    #[must_use]
    pub fn follow(&mut self, token: &str) -> bool {
        self.followed.insert(token.into()) && self.followed.len() < self.max_pages
    }
}

/// Which page to fetch.
pub struct Place {
    /// From 1.
    pub number: usize,
    /// What the page before it named. Empty for the first.
    pub token: String,
    pub items_before: usize,
}

pub struct Page<T> {
    pub items: Vec<T>,
    /// Empty on the last page.
    pub next: String,
}

impl<T> Page<T> {
    /// For an API that has no tokens.
    pub fn numbered(place: &Place, items: Vec<T>, is_last: bool) -> Self {
        Self { items, next: if is_last { String::new() } else { (place.number + 1).to_string() } }
    }
}

/// The items of every page, or else the error from `endless`.
pub async fn all_pages<T, F>(
    max_pages: usize,
    endless: impl FnOnce() -> Error,
    mut fetch: impl FnMut(Place) -> F,
) -> Result<Vec<T>>
where
    F: Future<Output = Result<Page<T>>>,
{
    let (mut all, mut trail) = (Vec::new(), Trail::up_to(max_pages));
    let mut place = Place { number: 1, token: String::new(), items_before: 0 };
    loop {
        let number = place.number + 1;
        let Page { items, next } = fetch(place).await?;
        all.extend(items);
        if next.is_empty() {
            return Ok(all);
        }
        if !trail.follow(&next) {
            return Err(endless());
        }
        place = Place { number, token: next, items_before: all.len() };
    }
}

/// The query for a page of a Kubernetes list. A `selector` with no value is left out.
pub fn kubernetes_query(place: &Place, size: usize, selector: (&str, &str)) -> String {
    let size = size.to_string();
    let pairs = [("limit", size.as_str()), selector, ("continue", &place.token)];
    let given = pairs.iter().filter(|(_, value)| !value.is_empty());
    Serializer::new(String::new()).extend_pairs(given).finish()
}

/// `None` for an answer without `items`, which is no proof that there are none.
pub fn kubernetes_page(mut answer: Value) -> Option<Page<Value>> {
    let items = match answer.get_mut("items")?.take() {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        _ => return None,
    };
    Some(Page { items, next: answer["metadata"]["continue"].as_str().unwrap_or_default().into() })
}
