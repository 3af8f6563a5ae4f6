//! The entries of a simulator's request log.

use std::time::Duration;

use http::Request;
use serde_json::{Value, json};

/// A request and the reply to it.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// Since the simulator was made.
    pub at: Duration,
    pub method: String,
    /// As sent, with the API's version.
    pub path: String,
    pub query: Vec<(String, String)>,
    /// Null if empty, and a string if not JSON.
    pub body: Value,
    pub status: u16,
    /// Null if not JSON.
    pub reply: Value,
}

/// What a simulator keeps of each request.
pub trait LogEntry: Clone + Send {
    fn of(exchange: Exchange, request: &Request<Vec<u8>>) -> Self;

    fn exchange(&self) -> &Exchange;

    fn to_json(&self) -> Value;
}

impl Exchange {
    pub(crate) fn unanswered(at: Duration, request: &Request<Vec<u8>>) -> Self {
        Self {
            at,
            method: request.method().to_string(),
            path: request.uri().path().to_owned(),
            query: query_pairs(request.uri()),
            body: lenient_json(request.body()),
            status: 0,
            reply: Value::Null,
        }
    }
}

impl LogEntry for Exchange {
    fn of(exchange: Exchange, _: &Request<Vec<u8>>) -> Self {
        exchange
    }

    fn exchange(&self) -> &Exchange {
        self
    }

    fn to_json(&self) -> Value {
        json!({
            "method": self.method,
            "path": self.path,
            "query": self.query,
            "body": self.body,
            "status": self.status,
            "reply": self.reply,
        })
    }
}

pub(crate) fn query_pairs(uri: &http::Uri) -> Vec<(String, String)> {
    url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect()
}

fn lenient_json(bytes: &[u8]) -> Value {
    if bytes.is_empty() {
        return Value::Null;
    }
    serde_json::from_slice(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into())
}
