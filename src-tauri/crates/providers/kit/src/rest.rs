//! Requests and replies of a JSON API.

use http::{HeaderValue, Method, Request, header};
use keelyard_model::{Error, ErrorCode, Result, Secret};
use serde_json::Value;

pub const USER_AGENT: &str = concat!("keelyard/", env!("CARGO_PKG_VERSION"));

/// `None` if the token is not fit for a header.
pub fn bearer(token: &Secret) -> Option<HeaderValue> {
    let mut bearer = HeaderValue::try_from(format!("Bearer {}", token.expose())).ok()?;
    bearer.set_sensitive(true);
    Some(bearer)
}

/// A null `body` is none.
pub fn request(
    method: &Method,
    url: &str,
    authorization: HeaderValue,
    body: &Value,
) -> Result<Request<Vec<u8>>> {
    let request = Request::builder()
        .method(method)
        .uri(url)
        .header(header::AUTHORIZATION, authorization)
        .header(header::USER_AGENT, USER_AGENT);
    let request = match body {
        Value::Null => request.body(Vec::new()),
        _ => request.header(header::CONTENT_TYPE, "application/json").body(body.to_string().into_bytes()),
    };
    request.map_err(Error::internal)
}

/// An empty body is null. The parser's own message is left out: a reply may hold a secret.
pub fn reply(body: &[u8]) -> Option<Value> {
    if body.is_empty() { Some(Value::Null) } else { serde_json::from_slice(body).ok() }
}

/// `vendor` is as in "Hetzner's API".
pub fn unexpected(vendor: &str) -> Error {
    let action = "Check the account's API address. If that is right, update Keelyard.";
    Error::new(ErrorCode::Unavailable, format!("The answer is not what {vendor}'s API gives."), action)
}
