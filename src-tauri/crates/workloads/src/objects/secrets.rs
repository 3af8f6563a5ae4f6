//! Keeps a Secret's values out of sight until they are asked for.

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_access::Connection;
use keelyard_model::text::{QUOTE_LEAD, one_line};
use keelyard_model::{Error, ErrorCode, ObjectRef, Result};
use serde_json::Value;

use super::api::{fetch, pairs, resource, text};

const HIDDEN: &str = "<hidden>";
const CHANGED: &str = "<hidden, changed>";
pub(super) const NOTICE: &str = "# The values of this Secret are hidden, so this text cannot be saved.";
/// Where tools keep a copy of what they applied, which may hold earlier values too.
const COPIES: [&str; 5] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "kapp.k14s.io/original",
    "objectset.rio.cattle.io/applied",
    "banzaicloud.com/last-applied",
    "openshift.io/token-secret.value",
];
const PLACES: [&str; 3] = ["/data", "/stringData", "/metadata/annotations"];
/// Masking anything shorter would garble a message.
const SHORTEST_IN_A_MESSAGE: usize = 4;
/// Anything shorter turns up in annotations by chance.
const SHORTEST_IN_AN_ANNOTATION: usize = 8;
/// A shorter part of a value is more likely a name than a token.
const SHORTEST_PART: usize = 20;

pub(super) fn is_secret(object: &ObjectRef) -> bool {
    resource(object) == ("", "secrets")
}

/// Every spelling of the values of some versions of an object. Empty unless it is a Secret.
pub(super) struct Values(Vec<String>);

impl Values {
    pub fn of(object: &ObjectRef, versions: &[&Value]) -> Self {
        let mut found = Vec::new();
        for version in versions.iter().filter(|_| is_secret(object)) {
            let copy = &version["metadata"]["annotations"][COPIES[0]];
            let applied: Value = serde_json::from_str(text(copy)).unwrap_or_default();
            for holder in [*version, &applied] {
                for (_, value) in pairs(&holder["data"]).chain(pairs(&holder["stringData"])) {
                    found.extend(spellings(text(value)));
                }
            }
        }
        found.retain(|value| value.len() >= SHORTEST_IN_A_MESSAGE);
        found.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self(found)
    }

    pub fn mask(&self, said: &str) -> String {
        self.0.iter().fold(said.into(), |said, value| said.replace(value, HIDDEN))
    }

    /// An admission policy may quote the object that it refuses.
    pub fn mask_error(&self, error: Error) -> Error {
        let Some((own, said)) = error.message.split_once(QUOTE_LEAD) else {
            return Error { message: self.mask(&error.message), ..error };
        };
        Error { message: format!("{own}{QUOTE_LEAD}{}", self.mask(said)), ..error }
    }

    fn occur_in(&self, annotation: &str) -> bool {
        self.0.iter().any(|value| {
            value.len() >= SHORTEST_IN_AN_ANNOTATION && annotation.contains(value)
                || annotation.len() >= SHORTEST_PART && value.contains(annotation)
        })
    }
}

fn spellings(value: &str) -> Vec<String> {
    let mut all = vec![BASE64_STANDARD.encode(value)];
    let decoded = decode(value);
    for plain in [Some(value), decoded.as_deref()].into_iter().flatten().map(str::trim) {
        let escaped = Value::from(plain).to_string();
        let as_shown = plain.lines().map(one_line).collect::<Vec<_>>().join("\n");
        all.extend([plain.into(), escaped[1..escaped.len() - 1].into(), as_shown]);
        let lines = plain.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_IN_AN_ANNOTATION);
        all.extend(lines.map(Into::into));
    }
    all.dedup();
    all
}

fn decode(encoded: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()
}

/// The object without its values, if it is a Secret. Those that differ from `earlier` are marked so.
pub(super) fn hide(object: &ObjectRef, found: &Value, earlier: &Value) -> Value {
    let (mut shown, values) = (found.clone(), Values::of(object, &[found, earlier]));
    for place in PLACES.into_iter().filter(|_| is_secret(object)) {
        for (key, value) in shown.pointer_mut(place).and_then(Value::as_object_mut).into_iter().flatten() {
            if place != PLACES[2] || COPIES.contains(&key.as_str()) || values.occur_in(text(value)) {
                let before = earlier.pointer(place).and_then(|values| values.get(key));
                *value = if before.is_some_and(|before| before != value) { CHANGED } else { HIDDEN }.into();
            }
        }
    }
    shown
}

/// Saving such a text would put the placeholders in place of the values.
pub(super) fn refuse_hidden(object: &ObjectRef, source: &str, parsed: &Value) -> Result<()> {
    let mut values = PLACES.iter().filter_map(|place| parsed.pointer(place)).flat_map(pairs);
    if is_secret(object) && (source.contains(NOTICE) || values.any(|(_, it)| it == HIDDEN || it == CHANGED)) {
        return Err(Error::invalid(
            "The Secret's values are hidden in this text, so it cannot be saved.",
            "Reveal the values, and edit that text.",
        ));
    }
    Ok(())
}

pub(super) fn sizes(secret: &Value) -> Vec<(String, usize)> {
    let size = |value| text(value).trim_end_matches('=').len() * 3 / 4;
    pairs(&secret["data"]).map(|(key, value)| (key.clone(), size(value))).collect()
}

/// Decoded. Bytes that are no text stay in base64.
pub async fn secret_value(connection: &Connection, object: &ObjectRef, key: &str) -> Result<String> {
    if !is_secret(object) {
        return Err(Error::invalid("Only a Secret has hidden values.", "Look at its YAML."));
    }
    let secret = fetch(connection, object).await?;
    let Some(encoded) = secret["data"][key].as_str() else {
        let message = format!("The Secret has no key \"{}\".", one_line(key));
        return Err(Error::new(ErrorCode::NotFound, message, "Open it again to see its keys."));
    };
    Ok(decode(encoded).filter(|plain| !plain.contains('\0')).unwrap_or_else(|| encoded.into()))
}
