//! Reading the fields that objects have in common.

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_model::Secret;
use serde_json::Value;

/// Empty for anything but a string.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

pub(crate) fn uid(object: &Value) -> &str {
    text(&object["metadata"]["uid"])
}

pub(crate) fn label<'a>(object: &'a Value, key: &str) -> &'a str {
    text(&object["metadata"]["labels"][key])
}

pub(crate) fn annotation<'a>(object: &'a Value, key: &str) -> &'a str {
    text(&object["metadata"]["annotations"][key])
}

pub(crate) fn is_ending(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

/// `None` if it is missing, empty or no text.
pub(crate) fn secret_value(secret: &Value, key: &str) -> Option<Secret> {
    let bytes = BASE64_STANDARD.decode(text(&secret["data"][key])).ok()?;
    let value = Secret::new(keelyard_model::text::decode(&bytes, key).ok()?);
    (!value.expose().trim().is_empty()).then_some(value)
}
