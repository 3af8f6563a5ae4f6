//! Reads a Kubernetes object, in which anything may be missing.

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_model::quantity::Quantity;
use keelyard_model::text::{decode, one_line};
use keelyard_model::{ClusterId, Secret};
use keelyard_provider_kit::labels;
use serde_json::Value;

const GIB: u64 = 1 << 30;

pub trait Object {
    fn json(&self) -> &Value;

    fn text(&self, pointer: &str) -> &str {
        self.json().pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    fn word(&self, pointer: &str) -> Option<&str> {
        Some(self.text(pointer)).filter(|word| !word.is_empty())
    }

    fn items(&self, pointer: &str) -> &[Value] {
        self.json().pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// A quantity, or a plain number, in whole units.
    fn amount(&self, pointer: &str) -> u64 {
        let written = || self.text(pointer).parse::<Quantity>().ok()?.whole().try_into().ok();
        self.json().pointer(pointer).and_then(Value::as_u64).or_else(written).unwrap_or(0)
    }

    fn gib(&self, pointer: &str) -> u64 {
        self.amount(pointer).div_ceil(GIB)
    }

    fn name(&self) -> &str {
        self.text("/metadata/name")
    }

    fn namespace(&self) -> &str {
        self.text("/metadata/namespace")
    }

    fn uid(&self) -> &str {
        self.text("/metadata/uid")
    }

    /// `namespace/name`.
    fn reference(&self) -> String {
        format!("{}/{}", self.namespace(), self.name())
    }

    fn label(&self, key: &str) -> Option<&str> {
        self.json()["metadata"]["labels"][key].as_str().filter(|value| !value.is_empty())
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self.json()["metadata"]["annotations"][key].as_str().filter(|value| !value.is_empty())
    }

    fn is_of(&self, id: &ClusterId) -> bool {
        self.label(labels::CLUSTER) == Some(id.as_str())
    }

    fn is_going(&self) -> bool {
        self.word("/metadata/deletionTimestamp").is_some()
    }

    fn has_condition(&self, kind: &str) -> bool {
        self.items("/status/conditions").iter().any(|it| it["type"] == kind && it["status"] == "True")
    }

    /// What its conditions complain of, as a sentence with a space before it. Empty for nothing.
    fn complaint(&self) -> String {
        let is_bad = |it: &&Value| (it["status"] == "False") != (it["type"] == "Failure");
        let conditions = self.items("/status/conditions").iter().filter(is_bad);
        let messages: Vec<_> = conditions.filter_map(|it| it.word("/message")).collect();
        if messages.is_empty() { String::new() } else { says(&messages.join("; ")) }
    }
}

impl Object for Value {
    fn json(&self) -> &Value {
        self
    }
}

pub fn says(words: &str) -> String {
    let short: String = one_line(words).chars().take(500).collect();
    format!(" Harvester says: {}.", short.trim_end_matches('.'))
}

/// Empty for anything but a string.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `None` if it is missing, empty or no text.
pub(crate) fn secret_value(secret: &Value, key: &str) -> Option<Secret> {
    let bytes = BASE64_STANDARD.decode(text(&secret["data"][key])).ok()?;
    let value = Secret::new(decode(&bytes, key).ok()?);
    (!value.expose().trim().is_empty()).then_some(value)
}
