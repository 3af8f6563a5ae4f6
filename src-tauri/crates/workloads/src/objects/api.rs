//! Reading one object, sending it a change, and what discovery says of its kind.

use http::header::{CONTENT_TYPE, WARNING};
use http::{Method, Request};
use keelyard_access::Connection;
use keelyard_model::text::{QUOTE_LEAD, one_line};
use keelyard_model::{Error, ErrorCode, ObjectRef, Result};
use serde_json::Value;

use crate::path;

/// An object's status may change between reading it and writing it.
pub(super) const ATTEMPTS: usize = 10;

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

pub(super) fn pairs(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub(super) fn uid(object: &Value) -> Option<String> {
    object["metadata"]["uid"].as_str().map(Into::into)
}

/// The group, which is empty for the core one, and the plural.
pub(super) fn resource(object: &ObjectRef) -> (&str, &str) {
    (object.api_version.split_once('/').map_or("", |(group, _)| group), &object.plural)
}

/// Whatever has the name now.
pub(super) async fn fetch(connection: &Connection, object: &ObjectRef) -> Result<Value> {
    let found: Value = connection.get(&path::object(object)?).await?;
    if !found["metadata"].is_object() {
        let message = format!("The cluster's answer for \"{}\" is not an object.", one_line(&object.name));
        return Err(Error::invalid(message, "Check the kind and the name."));
    }
    Ok(found)
}

/// As `fetch`, but not another object that has taken the name.
pub(super) async fn fetch_same(connection: &Connection, object: &ObjectRef) -> Result<Value> {
    let found = fetch(connection, object).await?;
    if object.uid.is_some() && object.uid != uid(&found) { Err(replaced(object)) } else { Ok(found) }
}

pub(super) fn replaced(object: &ObjectRef) -> Error {
    Error::conflict(
        format!("\"{}\" was deleted, and another object has taken its name.", one_line(&object.name)),
        "Nothing was changed. Open the new one, and check that it is the one you mean.",
    )
}

/// With a uid, so that a change that is sent twice cannot hit a successor.
pub async fn pin_object(connection: &Connection, object: &ObjectRef) -> Result<ObjectRef> {
    if object.uid.is_some() {
        return Ok(object.clone());
    }
    Ok(ObjectRef { uid: uid(&fetch(connection, object).await?), ..object.clone() })
}

pub(super) struct Answer {
    pub body: Value,
    pub warnings: Vec<String>,
}

/// A PATCH is a JSON merge patch. A refusal holds all that the server said.
pub(super) async fn send(
    connection: &Connection,
    method: Method,
    path: &str,
    body: &Value,
) -> Result<Answer> {
    let format = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
    let request = Request::builder().method(method).uri(path).header(CONTENT_TYPE, format);
    let response =
        connection.send_any(request.body(body.to_string().into()).map_err(Error::internal)?).await?;
    if !response.status().is_success() {
        let mut error = response.into_whole_error().await;
        // Quotas and admission policies refuse with the same status as a missing permission.
        if error.code == ErrorCode::Forbidden && !error.message.contains("\" cannot ") {
            error.action = "Keep to that rule, or ask the cluster's administrator about it.".into();
        }
        return Err(quoted(error));
    }
    let warnings = response.headers().get_all(WARNING).iter().map(|header| warning(header.as_bytes()));
    Ok(Answer { warnings: warnings.collect(), body: response.json().await? })
}

/// The server may repeat the whole object, passwords included, so its words must stay out of the log.
fn quoted(error: Error) -> Error {
    let Some((lead, said)) = error.message.split_once(": ") else { return error };
    let lead = match error.code {
        ErrorCode::Forbidden => "The cluster does not allow that",
        ErrorCode::NotFound => "The cluster did not find it",
        _ => lead,
    };
    Error { message: format!("{lead}.{QUOTE_LEAD}{said}"), ..error }
}

/// The header is `299 - "text"`, with quotes and backslashes escaped.
fn warning(header: &[u8]) -> String {
    let header = String::from_utf8_lossy(header);
    let quoted = header.find('"').and_then(|start| serde_json::from_str::<String>(&header[start..]).ok());
    one_line(quoted.as_deref().unwrap_or(&header))
}

/// The resources and subresources of one version of one group.
#[derive(Default)]
pub(super) struct Served(Value);

impl Served {
    pub async fn ask(connection: &Connection, api_version: &str) -> Result<Self> {
        match connection.get(&path::api(api_version)?).await {
            Err(error) if error.code == ErrorCode::NotFound => Ok(Self::default()),
            answer => answer.map(Self),
        }
    }

    /// `name` is as in `pods` or `deployments/scale`.
    pub fn has(&self, name: &str, verb: &str) -> bool {
        let mut entries = items(&self.0["resources"]).iter();
        entries.any(|entry| entry["name"] == name && items(&entry["verbs"]).iter().any(|it| it == verb))
    }

    pub fn can_scale(&self, object: &ObjectRef) -> bool {
        self.has(&format!("{}/scale", object.plural), "patch")
    }

    /// The kind's plural, and whether it is namespaced.
    pub fn locate(&self, kind: &str) -> Option<(&str, bool)> {
        let mut entries = items(&self.0["resources"]).iter();
        let entry = entries.find(|entry| entry["kind"] == kind && !text(&entry["name"]).contains('/'))?;
        Some((text(&entry["name"]), entry["namespaced"] == true))
    }
}
