//! An object's YAML, and the checks on an edited one.

use std::hash::{DefaultHasher, Hasher};

use keelyard_access::{Connection, read_manifest, write_manifest};
use keelyard_model::text::one_line;
use keelyard_model::{Error, ObjectRef, ObjectYaml, Result};
use serde_json::Value;

use super::api::{fetch, text};
use super::secrets;

/// The server changes these with every write.
const BOOKKEEPING: [&str; 3] = ["resourceVersion", "generation", "managedFields"];
const STAMP_LEAD: &str = "# Keelyard tells by this line whether others have changed the object: ";

pub async fn object_yaml(connection: &Connection, object: &ObjectRef, reveal: bool) -> Result<ObjectYaml> {
    let found = fetch(connection, object).await?;
    Ok(match secrets::hide(object, &found, &found) {
        shown if reveal || shown == found => ObjectYaml { text: yaml(&found), hidden: false },
        shown => ObjectYaml { text: format!("{}\n{}", secrets::NOTICE, yaml(&shown)), hidden: true },
    })
}

/// For a file that is edited later, when the text that it began from is no longer at hand.
pub fn stamp_yaml(shown: ObjectYaml) -> ObjectYaml {
    match read_manifest(shown.text.as_bytes()) {
        Ok(object) if !shown.hidden => {
            ObjectYaml { text: shown.text + &stamp(&object, false) + "\n", ..shown }
        }
        _ => shown,
    }
}

pub(super) fn yaml(object: &Value) -> String {
    write_manifest(&without(object, &["managedFields"]))
}

/// What people decide, and the status.
pub(super) fn content(object: &Value) -> Value {
    without(object, &BOOKKEEPING)
}

fn without(object: &Value, fields: &[&str]) -> Value {
    let mut object = object.clone();
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|key, _| !fields.contains(&key.as_str()));
    }
    object
}

/// Gives `target` the `key` of `source`, or none if that has none.
pub(super) fn copy(key: &str, source: &Value, target: &mut Value) {
    let Some(target) = target.as_object_mut() else { return };
    match source.get(key) {
        Some(value) => target.insert(key.into(), value.clone()),
        None => target.remove(key),
    };
}

/// A comment that tells this version from others. `resourceVersion` cannot do that for an object whose status
/// changes faster than a person reads a diff.
pub(super) fn stamp(object: &Value, with_status: bool) -> String {
    let mut object = content(object);
    if !with_status {
        copy("status", &Value::Null, &mut object);
    }
    let mut hasher = DefaultHasher::new();
    hasher.write(write_manifest(&object).as_bytes());
    hasher.write_u8(with_status.into());
    format!("{STAMP_LEAD}{:016x}", hasher.finish())
}

/// An edited text, which is of the object that it is meant for.
pub(super) struct Edited<'a> {
    source: &'a str,
    pub value: Value,
}

impl<'a> Edited<'a> {
    pub fn read(object: &ObjectRef, source: &'a str) -> Result<Self> {
        let value = read_manifest(source.as_bytes())?;
        secrets::refuse_hidden(object, source, &value)?;
        refuse_change("apiVersion", &value["apiVersion"], &object.api_version)?;
        refuse_change("metadata.name", &value["metadata"]["name"], &object.name)?;
        let namespace = object.namespace.as_deref().unwrap_or_default();
        refuse_change("metadata.namespace", &value["metadata"]["namespace"], namespace)?;
        Ok(Self { source, value })
    }

    pub fn check_kind(&self, current: &Value) -> Result<()> {
        refuse_change("kind", &self.value["kind"], text(&current["kind"]))
    }

    /// The text as an edit of `current`. `None` if others have changed more than its status since.
    pub fn on_top_of(&self, current: &Value) -> Option<Value> {
        let mut value = self.value.clone();
        let version = &value["metadata"]["resourceVersion"];
        if version.is_null() || *version != current["metadata"]["resourceVersion"] {
            if self.source.contains(&stamp(current, false)) {
                copy("status", current, &mut value);
            } else if !self.source.contains(&stamp(current, true)) {
                return None;
            }
        }
        Some(value)
    }
}

/// With the version and the uid of `current`, so that the server refuses it if that is no longer current.
pub(super) fn guarded(wanted: &Value, current: &Value) -> Value {
    let mut body = content(wanted);
    if let Some(metadata) = body.get_mut("metadata") {
        for key in ["resourceVersion", "generation", "uid"] {
            copy(key, &current["metadata"], metadata);
        }
    }
    body
}

fn refuse_change(field: &str, found: &Value, expected: &str) -> Result<()> {
    if text(found) == expected {
        return Ok(());
    }
    let action = match expected {
        "" => "Remove it.".into(),
        _ => format!("Set it to \"{}\". An edit cannot rename or move an object.", one_line(expected)),
    };
    let fault = if found.is_null() { "is missing" } else { "is not that of this object" };
    Err(Error::invalid(format!("The text's {field} {fault}."), action))
}
