//! Reads request bodies. Unlike the real API it refuses unknown fields, so that a client's typo shows.

use std::ops::RangeInclusive;
use std::str::FromStr;

use serde_json::Value;

use super::error::{ApiError, Result};

/// A value in a request body, perhaps absent, and the name that errors give it.
#[derive(Clone)]
pub(super) struct Input<'a> {
    name: String,
    value: Option<&'a Value>,
}

impl<'a> Input<'a> {
    pub fn body(value: &'a Value) -> Self {
        Self { name: String::new(), value: Some(value).filter(|value| !value.is_null()) }
    }

    /// Checks that this is absent or an object of known fields.
    pub fn allow(&self, known: &[&str]) -> Result<()> {
        match self.keys()?.into_iter().find(|key| !known.contains(key)) {
            Some(unknown) => Err(self.get(unknown).invalid("is not a known field")),
            None => Ok(()),
        }
    }

    pub fn keys(&self) -> Result<Vec<&'a str>> {
        let Some(value) = self.value else { return Ok(Vec::new()) };
        let object = value.as_object().ok_or_else(|| self.invalid("must be an object"))?;
        Ok(object.keys().map(String::as_str).collect())
    }

    pub fn get(&self, key: &str) -> Self {
        let name = if self.name.is_empty() { key.to_owned() } else { format!("{}.{key}", self.name) };
        Self { name, value: self.value.and_then(|value| value.get(key)).filter(|value| !value.is_null()) }
    }

    pub fn is_given(&self) -> bool {
        self.value.is_some()
    }

    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        self.is_given().then(|| read(self)).transpose()
    }

    /// Reads each item of an array. An absent one is empty.
    pub fn each<T>(&self, mut read: impl FnMut(&Self) -> Result<T>) -> Result<Vec<T>> {
        let Some(value) = self.value else { return Ok(Vec::new()) };
        let items = value.as_array().ok_or_else(|| self.invalid("must be an array"))?.iter().enumerate();
        items
            .map(|(at, item)| read(&Self { name: format!("{}[{at}]", self.name), value: Some(item) }))
            .collect()
    }

    pub fn required(&self) -> Result<&'a Value> {
        self.value.ok_or_else(|| self.invalid("is required"))
    }

    pub fn text(&self) -> Result<&'a str> {
        self.required()?.as_str().ok_or_else(|| self.invalid("must be a string"))
    }

    pub fn one_of(&self, choices: &[&'static str]) -> Result<&'static str> {
        let text = self.text()?;
        let choice = choices.iter().find(|choice| **choice == text).copied();
        choice.ok_or_else(|| self.invalid(&format!("must be one of {}", choices.join(", "))))
    }

    pub fn parsed<T: FromStr>(&self) -> Result<T> {
        self.text()?.parse().map_err(|_| self.invalid("is malformed"))
    }

    pub fn flag(&self) -> Result<bool> {
        self.required()?.as_bool().ok_or_else(|| self.invalid("must be a boolean"))
    }

    pub fn flag_or(&self, default: bool) -> Result<bool> {
        Ok(self.optional(Self::flag)?.unwrap_or(default))
    }

    pub fn number(&self, range: RangeInclusive<u64>) -> Result<u64> {
        let number = self.required()?.as_u64().filter(|number| range.contains(number));
        number.ok_or_else(|| {
            self.invalid(&format!("must be an integer from {} to {}", range.start(), range.end()))
        })
    }

    pub fn id(&self) -> Result<u64> {
        self.number(1..=(1 << 53) - 1)
    }

    pub fn port(&self) -> Result<u16> {
        Ok(self.number(1..=65535)? as u16)
    }

    pub fn id_or_name(&self) -> Result<String> {
        self.text().map(str::to_owned).or_else(|error| self.id().map(|id| id.to_string()).map_err(|_| error))
    }

    pub fn check(&self, holds: bool, why: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.invalid(why)) }
    }

    pub fn invalid(&self, why: &str) -> ApiError {
        ApiError::invalid(&self.name, why)
    }
}
