//! Model values to and from text columns.

use keelyard_model::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::errors::{Explain, damaged};

/// `None` is stored as NULL, a value that serialises to a string (a time, an enum) as that string,
/// and anything else as JSON.
pub(crate) fn text(value: &impl Serialize) -> Result<Option<String>> {
    Ok(match serde_json::to_value(value).map_err(Error::internal)? {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    })
}

pub(crate) trait Columns {
    /// An id, a time or an enum.
    fn word<T: DeserializeOwned>(&self, column: &str) -> Result<T>;
    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T>;
}

impl Columns for SqliteRow {
    fn word<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        let text: Option<String> = self.try_get(column).explained()?;
        serde_json::from_value(text.map_or(Value::Null, Value::String)).map_err(|_| damaged())
    }

    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        let text: Option<&str> = self.try_get(column).explained()?;
        serde_json::from_str(text.unwrap_or("null")).map_err(|_| damaged())
    }
}
