//! Checks request bodies. Unlike the real API it refuses unknown and read-only fields, so that a typo shows.

use serde_json::Value;

use super::error::{ApiError, Result};

type Test = fn(&str) -> bool;

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Text(Test),
    OneOf(&'static [&'static str]),
    Flag,
    /// From and to.
    Number(u64, u64),
    /// With the greatest length.
    List(&'static Shape, usize),
    Object(&'static [(&'static str, Shape)]),
    /// Tests of keys and of values. A null value removes its key.
    Map(Test, Test),
    Either(&'static Shape, &'static Shape),
    Null,
    Required(&'static Shape),
}

impl Shape {
    pub fn check(&self, body: &Value) -> Result<()> {
        self.check_at("body", body)
    }

    fn check_at(&self, at: &str, value: &Value) -> Result<()> {
        let fault = |why: String| ApiError::new(400, format!("request invalid: {at} {why}"));
        let fits = match (self, value) {
            (Self::Required(shape), _) => return shape.check_at(at, value),
            (Self::Either(one, other), _) => {
                return other.check_at(at, value).or_else(|_| one.check_at(at, value));
            }
            (Self::Text(test), Value::String(text)) => test(text),
            (Self::OneOf(choices), Value::String(text)) => choices.contains(&text.as_str()),
            (Self::Flag, Value::Bool(_)) | (Self::Null, Value::Null) => true,
            (Self::Number(from, to), _) => value.as_u64().is_some_and(|it| (*from..=*to).contains(&it)),
            (Self::List(shape, most), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    shape.check_at(&format!("{at}[{index}]"), item)?;
                }
                items.len() <= *most
            }
            (Self::Map(key_fits, value_fits), Value::Object(entries)) => {
                entries.iter().all(|(key, value)| {
                    key_fits(key) && (value.is_null() || value.as_str().is_some_and(value_fits))
                })
            }
            (Self::Object(fields), Value::Object(entries)) => {
                if let Some(key) = entries.keys().find(|key| fields.iter().all(|(name, _)| name != key)) {
                    return Err(fault(format!("has no writable field {key}")));
                }
                for (name, shape) in *fields {
                    match (entries.get(*name), shape) {
                        (Some(value), _) => shape.check_at(&format!("{at}.{name}"), value)?,
                        (None, Self::Required(_)) => return Err(fault(format!("lacks the field {name}"))),
                        (None, _) => {}
                    }
                }
                true
            }
            _ => false,
        };
        if fits { Ok(()) } else { Err(fault(format!("cannot be {:.200}", value.to_string()))) }
    }
}

/// Reads values whose shape is known. What is absent reads as empty.
pub(super) trait Checked {
    fn text(&self) -> &str;
    fn number(&self) -> u64;
    fn items(&self) -> &[Value];
    /// Those of these fields that are there.
    fn only(&self, fields: &[&str]) -> Value;
    /// As a PATCH does: objects are merged, and null removes a field.
    fn with(self, changes: &Value) -> Value;
}

impl Checked for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn number(&self) -> u64 {
        self.as_u64().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn only(&self, fields: &[&str]) -> Value {
        Value::Object(
            fields.iter().filter_map(|name| Some(((*name).into(), self.get(name)?.clone()))).collect(),
        )
    }

    fn with(self, changes: &Value) -> Value {
        let Value::Object(changes) = changes else { return changes.clone() };
        let mut fields = if let Value::Object(fields) = self { fields } else { serde_json::Map::new() };
        for (name, change) in changes {
            if change.is_null() {
                fields.shift_remove(name);
            } else {
                let field = fields.entry(name).or_insert(Value::Null);
                *field = field.take().with(change);
            }
        }
        Value::Object(fields)
    }
}
