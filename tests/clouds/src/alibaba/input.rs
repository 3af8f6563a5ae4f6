//! Reads a call's parameters and body.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde_json::Value;

use super::catalogue::known_region;
use super::error::{ApiError, Result, valid};
use crate::kit::{items, page_of};

pub(super) type Tags = BTreeMap<String, String>;

pub(super) struct Call<'a> {
    pub key_id: &'a str,
    /// The variable segments of the path.
    pub ids: Vec<&'a str>,
    pub query: &'a [(String, String)],
    pub body: &'a Value,
}

pub(super) struct Page {
    pub number: usize,
    pub size: usize,
}

impl Page {
    pub fn of(&self, all: Vec<Value>) -> Vec<Value> {
        page_of(all, self.number, self.size).collect()
    }
}

impl Call<'_> {
    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| &**value)
    }

    pub fn required(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| ApiError::missing(name))
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let parse = |text: &str| text.parse().map_err(|_| ApiError::invalid(name, "it has the wrong form"));
        self.get(name).map(parse).transpose()
    }

    /// False if absent. Case does not matter, as the Python SDK sends `True`.
    pub fn flag(&self, name: &str) -> Result<bool> {
        let text = self.get(name).unwrap_or("false").to_lowercase();
        text.parse().map_err(|_| ApiError::invalid(name, "it must be true or false"))
    }

    /// Whether a filter is absent or has this value.
    pub fn allows(&self, name: &str, value: &str) -> bool {
        self.get(name).is_none_or(|wanted| wanted == value)
    }

    pub fn region(&self) -> Result<&'static str> {
        known_region(self.required("RegionId")?)
    }

    /// `Name.1`, `Name.2` and so on.
    pub fn repeated(&self, name: &str) -> Vec<&str> {
        (1..).map_while(|index| self.get(&format!("{name}.{index}"))).collect()
    }

    /// A list that is sent as JSON text.
    pub fn json_list(&self, name: &str) -> Result<Vec<Value>> {
        match self.parsed(name)? {
            None => Ok(Vec::new()),
            Some(Value::Array(list)) => Ok(list),
            Some(_) => Err(ApiError::invalid(name, "it is not a JSON array")),
        }
    }

    pub fn tags(&self) -> Result<Tags> {
        let part = |index: usize, part: &str| self.get(&format!("Tag.{index}.{part}"));
        checked_tags((1..).map_while(|at| Some((part(at, "Key")?, part(at, "Value").unwrap_or_default()))))
    }

    pub fn page(&self, number: &str, size: &str, largest: usize) -> Result<Page> {
        let page = Page { number: self.parsed(number)?.unwrap_or(1), size: self.parsed(size)?.unwrap_or(10) };
        valid(page.number >= 1, number, "pages count from 1")?;
        valid((1..=largest).contains(&page.size), size, "it is out of range")?;
        Ok(page)
    }
}

pub(super) fn checked_tags<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Result<Tags> {
    let mut tags = Tags::new();
    for (key, value) in pairs {
        for text in [key, value] {
            let is_reserved = text.starts_with("aliyun") || text.starts_with("acs:");
            let has_link = text.contains("http://") || text.contains("https://");
            valid(text.len() <= 128 && !is_reserved && !has_link, "Tag", "a text is too long or reserved")?;
        }
        let is_new = tags.insert(key.to_owned(), value.to_owned()).is_none();
        valid(is_new && !key.is_empty() && tags.len() <= 20, "Tag", "at most 20, each with its own key")?;
    }
    Ok(tags)
}

/// A wanted tag without a value matches any value.
pub(super) fn has_tags(tags: &Tags, wanted: &Tags) -> bool {
    wanted.iter().all(|(key, value)| tags.get(key).is_some_and(|own| value.is_empty() || own == value))
}

pub(super) fn is_made_of(text: &str, length: RangeInclusive<usize>, signs: &str) -> bool {
    length.contains(&text.len()) && text.chars().all(|it| it.is_ascii_alphanumeric() || signs.contains(it))
}

pub(super) fn text<'a>(object: &'a Value, field: &str) -> Result<&'a str> {
    object[field].as_str().filter(|text| !text.is_empty()).ok_or_else(|| ApiError::missing(field))
}

pub(super) fn texts(list: &Value) -> Vec<&str> {
    items(list).iter().filter_map(Value::as_str).collect()
}

/// The list of `key` and `value` that ACK uses for tags and labels.
pub(super) fn pairs(list: &Value) -> impl Iterator<Item = (&str, &str)> {
    items(list)
        .iter()
        .map(|it| (it["key"].as_str().unwrap_or_default(), it["value"].as_str().unwrap_or_default()))
}
