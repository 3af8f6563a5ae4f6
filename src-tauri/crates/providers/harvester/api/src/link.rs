//! How a request reaches a cluster.

use async_trait::async_trait;
use http::header::CONTENT_LENGTH;
use http::{Request, StatusCode};
use keelyard_access::Connection;
use keelyard_model::Result;
use serde_json::Value;

#[async_trait]
pub trait Link: Send + Sync {
    /// The URI is a path and query. `Err` means that there was no answer, so the request may or may not
    /// have had its effect, or that the credential was rejected.
    async fn send(&self, connection: &Connection, request: Request<Vec<u8>>) -> Result<(StatusCode, Value)>;
}

/// Sends it over the connection.
pub struct Direct;

#[async_trait]
impl Link for Direct {
    async fn send(&self, connection: &Connection, request: Request<Vec<u8>>) -> Result<(StatusCode, Value)> {
        let response = connection.send_any(request).await?;
        let status = response.status();
        let is_empty = status == StatusCode::NO_CONTENT
            || response.headers().get(CONTENT_LENGTH).is_some_and(|length| length == "0");
        let body = match status.is_success() {
            true if is_empty => Value::Null,
            true => response.json().await?,
            false => response.into_status().await,
        };
        Ok((status, body))
    }
}
