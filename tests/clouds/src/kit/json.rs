//! JSON in requests and replies.

use std::collections::BTreeMap;

use http::Response;
use http::header::CONTENT_TYPE;
use http::response::Builder;
use serde_json::Value;

use super::Arrival;

/// Whether there is no body, or a JSON object that is sent as one.
pub fn has_fit_body(Arrival { request, sent, .. }: &Arrival) -> bool {
    let kind = request.headers().get(CONTENT_TYPE);
    let is_declared = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
    request.body().is_empty() || is_declared && sent.body.is_object()
}

/// Null gives an empty body. The value goes along as an extension, so that the log need not parse it.
pub fn json_response(mut head: Builder, body: Value) -> Response<Vec<u8>> {
    if body.is_null() {
        return head.body(Vec::new()).expect("a valid response");
    }
    if head.headers_ref().is_some_and(|headers| !headers.contains_key(CONTENT_TYPE)) {
        head = head.header(CONTENT_TYPE, "application/json");
    }
    let bytes = body.to_string().into_bytes();
    head.extension(body).body(bytes).expect("a valid response")
}

/// Empty for anything but a string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty for anything but an array.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Empty for anything but an object.
pub fn labels(value: &Value) -> BTreeMap<String, String> {
    value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.clone(), text(value).to_owned()))
        .collect()
}
