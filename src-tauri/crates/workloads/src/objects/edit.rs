//! Editing an object: a dry run on the server, then a save that overwrites nobody's change.

use http::Method;
use keelyard_access::{Connection, write_manifest};
use keelyard_model::text::one_line;
use keelyard_model::{DiffLine, EditPreview, Error, ErrorCode, ObjectRef, Result};
use serde_json::Value;

use super::api::{ATTEMPTS, Answer, Served, fetch_same, replaced, send, uid};
use super::diff::diff;
use super::manifest::{Edited, content, copy, guarded, stamp, yaml};
use super::merge::merge;
use super::secrets::{Values, hide};
use crate::path;

#[derive(Clone, Copy)]
pub struct Edit<'a> {
    /// The text that it began from. Without it, others' changes cannot be merged and are refused.
    pub base: Option<&'a str>,
    pub text: &'a str,
    /// Whether the diff may show a Secret's values.
    pub reveal: bool,
}

pub async fn preview_edit(
    connection: &Connection,
    object: &ObjectRef,
    edit: Edit<'_>,
) -> Result<EditPreview> {
    let mine = Edited::read(object, edit.text)?;
    let base = edit.base.map(|base| Edited::read(object, base)).transpose()?;
    let served = Served::ask(connection, &object.api_version).await?;
    let has_own_status = served.has(&format!("{}/status", object.plural), "get");
    for _ in 0..ATTEMPTS {
        let current = fetch_same(connection, object).await?;
        mine.check_kind(&current)?;
        check_uid(object, base.as_ref().unwrap_or(&mine), &current)?;
        let (base, mut edited) = match &base {
            Some(base) => (content(&base.value), content(&mine.value)),
            None => (content(&current), content(&mine.on_top_of(&current).ok_or_else(|| no_base(object))?)),
        };
        let mut warnings = Vec::new();
        if has_own_status {
            if edited.get("status").is_some_and(|status| *status != base["status"]) {
                warnings.push("The change to status is left out: only the cluster sets that.".into());
            }
            copy("status", &base, &mut edited);
        }
        let (wanted, fields) = merge(&base, &edited, &content(&current));
        let body = guarded(&wanted, &current);
        if !fields.is_empty() {
            return Ok(EditPreview::Conflict { fields, current: yaml(&current), mine: yaml(&body) });
        }
        let Some(answer) = replace(connection, object, &current, &body, "&dryRun=All").await? else {
            continue;
        };
        warnings.extend(answer.warnings);
        let stamp = stamp(&current, wanted["status"] != current["status"]);
        return Ok(EditPreview::Ready {
            diff: changes(object, &current, &answer.body, edit.reveal),
            text: format!("{}{stamp}\n", yaml(&body)),
            merged: without_status(&base) != without_status(&current),
            warnings,
        });
    }
    Err(restless(object))
}

/// Takes a preview's text.
pub async fn save_edit(connection: &Connection, object: &ObjectRef, text: &str) -> Result<()> {
    let mine = Edited::read(object, text)?;
    for _ in 0..ATTEMPTS {
        let current = fetch_same(connection, object).await?;
        mine.check_kind(&current)?;
        check_uid(object, &mine, &current)?;
        let Some(wanted) = mine.on_top_of(&current) else {
            // The change may be this very save, if its answer was lost. A dry run adds the server's defaults.
            let body = guarded(&mine.value, &current);
            match replace(connection, object, &current, &body, "&dryRun=All").await {
                Ok(None) => continue,
                Ok(Some(answer)) if content(&answer.body) == content(&current) => return Ok(()),
                _ => return Err(changed(object)),
            }
        };
        if replace(connection, object, &current, &guarded(&wanted, &current), "").await?.is_some() {
            return Ok(());
        }
    }
    Err(restless(object))
}

/// `None` if the object is no longer `current`.
async fn replace(
    connection: &Connection,
    object: &ObjectRef,
    current: &Value,
    body: &Value,
    query: &str,
) -> Result<Option<Answer>> {
    let path = format!("{}?fieldManager=keelyard&fieldValidation=Strict{query}", path::object(object)?);
    let values = Values::of(object, &[current, body]);
    let error = match send(connection, Method::PUT, &path, body).await {
        Ok(Answer { body, warnings }) => {
            return Ok(Some(Answer { body, warnings: warnings.iter().map(|it| values.mask(it)).collect() }));
        }
        Err(error) => error,
    };
    // An admission webhook may answer with a conflict too, and its reason must get through.
    if error.code == ErrorCode::Conflict {
        let now = fetch_same(connection, object).await?;
        if now["metadata"]["resourceVersion"] != current["metadata"]["resourceVersion"] {
            return Ok(None);
        }
    }
    Err(values.mask_error(error))
}

fn changes(object: &ObjectRef, before: &Value, after: &Value, reveal: bool) -> Vec<DiffLine> {
    let shown = |version: &Value| {
        write_manifest(&content(&if reveal { version.clone() } else { hide(object, version, before) }))
    };
    diff(&shown(before), &shown(after))
}

fn without_status(object: &Value) -> Value {
    let mut object = content(object);
    copy("status", &Value::Null, &mut object);
    object
}

fn check_uid(object: &ObjectRef, text: &Edited, current: &Value) -> Result<()> {
    let own = uid(&text.value);
    if own.is_some() && own != uid(current) { Err(replaced(object)) } else { Ok(()) }
}

fn no_base(object: &ObjectRef) -> Error {
    Error::conflict(
        format!("The text does not start from \"{}\" as it is now.", one_line(&object.name)),
        "Nothing was saved. Edit its current YAML, or give the unedited text with --base to merge the changes.",
    )
}

fn changed(object: &ObjectRef) -> Error {
    let message = format!("\"{}\" has changed since the preview.", one_line(&object.name));
    Error::conflict(message, "Preview the edit again, to see what is still to be saved.")
}

fn restless(object: &ObjectRef) -> Error {
    let message = format!("\"{}\" changed during each of {ATTEMPTS} attempts.", one_line(&object.name));
    Error::conflict(message, "Nothing was saved. Try again.")
}
