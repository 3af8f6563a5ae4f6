//! A server's answer: its body as it streams in, or its refusal as an error.

use std::fmt;
use std::io::Write;
use std::time::Duration;

use bytes::Bytes;
use flate2::write::MultiGzDecoder;
use http::header::{CONTENT_ENCODING, RETRY_AFTER};
use http::{HeaderMap, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use keelyard_model::{Error, ErrorCode, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Budget, Stream, failure};
use crate::redact;

const BODY_DEADLINE: Duration = Duration::from_secs(60);
const REFUSAL_DEADLINE: Duration = Duration::from_secs(3);
const MAX_BODY_BYTES: usize = 256 << 20;
const MAX_REFUSAL_BYTES: usize = 64 << 10;
/// Gzip expands a thousandfold at most, so this bounds the size of a chunk.
const INFLATE_STEP: usize = 16 << 10;

pub struct Response {
    inner: http::Response<Incoming>,
    server: String,
    gzip: Option<MultiGzDecoder<Vec<u8>>>,
    compressed: Bytes,
    /// What the server must not echo into an error.
    secrets: Vec<String>,
}

impl Response {
    pub(super) fn new(inner: http::Response<Incoming>, server: &str) -> Self {
        let is_gzip = inner.headers().get(CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip");
        let gzip = is_gzip.then(|| MultiGzDecoder::new(vec![]));
        Self { inner, server: server.into(), gzip, compressed: Bytes::new(), secrets: vec![] }
    }

    pub(crate) fn hiding(self, secrets: Vec<String>) -> Self {
        Self { secrets, ..self }
    }

    pub fn status(&self) -> StatusCode {
        self.inner.status()
    }

    pub fn headers(&self) -> &HeaderMap {
        self.inner.headers()
    }

    /// The next part of the body, or `None` at its end. Has no deadline, and loses nothing if cancelled.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        loop {
            if let Some(gzip) = self.gzip.as_mut().filter(|_| !self.compressed.is_empty()) {
                let step = self.compressed.split_to(self.compressed.len().min(INFLATE_STEP));
                gzip.write_all(&step).and_then(|()| gzip.flush()).map_err(|_| damaged(&self.server))?;
                if !gzip.get_ref().is_empty() {
                    return Ok(Some(std::mem::take(gzip.get_mut()).into()));
                }
                continue;
            }
            let Some(frame) = self.inner.body_mut().frame().await else {
                self.gzip
                    .take()
                    .map(MultiGzDecoder::finish)
                    .transpose()
                    .map_err(|_| damaged(&self.server))?;
                return Ok(None);
            };
            match frame.map_err(|cause| failure::explain(&cause, &self.server))?.into_data() {
                Ok(data) if self.gzip.is_some() => self.compressed = data,
                Ok(data) => return Ok(Some(data)),
                Err(_trailers) => {}
            }
        }
    }

    /// The whole body, within a minute.
    pub async fn json<T: DeserializeOwned>(mut self) -> Result<T> {
        let server = self.server.clone();
        let body = Budget::new(BODY_DEADLINE).spend(&server, self.bytes(MAX_BODY_BYTES)).await?;
        // The parser's own message may quote a value, and the body may be a Secret.
        serde_json::from_slice(&body).map_err(|cause| {
            Error::new(
                ErrorCode::Unavailable,
                format!(
                    "The answer of {server} is not the JSON that was expected (column {}).",
                    cause.column()
                ),
                "Check that the address is that of a Kubernetes API server.",
            )
        })
    }

    pub(crate) async fn bytes(&mut self, limit: usize) -> Result<Vec<u8>> {
        let mut body = vec![];
        while let Some(chunk) = self.chunk().await? {
            if body.len() + chunk.len() > limit {
                let message = format!("The answer of {} is larger than {} MiB.", self.server, limit >> 20);
                return Err(Error::invalid(message, "Ask for less at a time."));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    /// The socket of an answer that switches protocols.
    pub(crate) async fn into_stream(self) -> Result<Stream> {
        let socket = hyper::upgrade::on(self.inner).await;
        Ok(Box::new(TokioIo::new(socket.map_err(|cause| failure::explain(&cause, &self.server))?)))
    }

    /// How long a busy server asks us to wait.
    pub(crate) fn retry_after(&self) -> Option<Duration> {
        let seconds = self.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
        (self.status() == StatusCode::TOO_MANY_REQUESTS).then(|| Duration::from_secs(seconds))
    }

    /// The error for an answer that is not a success.
    pub async fn into_error(self) -> Error {
        self.into_refusal().await.to_error()
    }

    /// An answer that is not a success, in the form of a Kubernetes `Status` with no secret in it. It has
    /// that `kind` only if the server sent one.
    pub async fn into_status(self) -> Value {
        let Refusal { from_kubernetes, reason, mut about, .. } = self.into_refusal().await;
        about["kind"] = from_kubernetes.then_some("Status").into();
        about["message"] = reason.into();
        about
    }

    /// As `into_error`, with all that the server said, which may be several lines and may quote the request.
    pub async fn into_whole_error(self) -> Error {
        self.refusal(true).await.to_error()
    }

    pub(crate) async fn into_refusal(self) -> Refusal {
        self.refusal(false).await
    }

    async fn refusal(mut self, whole: bool) -> Refusal {
        let body = tokio::time::timeout(REFUSAL_DEADLINE, self.bytes(MAX_REFUSAL_BYTES)).await;
        let body = body.ok().and_then(Result::ok).unwrap_or_default();
        let status: Value = serde_json::from_slice(&body).unwrap_or_default();
        let text = String::from_utf8_lossy(&body);
        let plain_text = if text.trim_start().starts_with(['<', '{']) { "" } else { &text };
        Refusal {
            status: self.status(),
            from_kubernetes: status["kind"] == "Status",
            reason: match status["message"].as_str() {
                Some(message) if whole => redact::without(&with_causes(message, &status), &self.secrets),
                message => redact::gist(message.unwrap_or(plain_text), &self.secrets),
            },
            about: json!({
                "reason": status["reason"],
                "details": {"kind": status["details"]["kind"], "name": status["details"]["name"]},
            }),
        }
    }
}

impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response").field("status", &self.status()).finish_non_exhaustive()
    }
}

/// Only a cause names the disruption budget that holds up an eviction.
fn with_causes(message: &str, status: &Value) -> String {
    let causes = status["details"]["causes"].as_array().into_iter().flatten();
    let causes =
        causes.filter_map(|cause| cause["message"].as_str()).filter(|cause| !message.contains(cause));
    let lines = [message].into_iter().chain(causes).flat_map(str::lines).map(keelyard_model::text::one_line);
    lines.collect::<Vec<_>>().join("\n").trim_end().trim_end_matches('.').into()
}

fn damaged(server: &str) -> Error {
    Error::new(ErrorCode::Unavailable, format!("The compressed answer of {server} is damaged."), "Try again.")
}

/// An answer that is not a success.
pub(crate) struct Refusal {
    pub status: StatusCode,
    pub from_kubernetes: bool,
    /// The server's own words, with no secret in them. May be empty.
    pub reason: String,
    /// What programs read of a `Status`: the kind of failure, and the object that it is about.
    about: Value,
}

impl Refusal {
    pub fn to_error(&self) -> Error {
        let (code, lead, action) = match self.status.as_u16() {
            300..=399 => (
                ErrorCode::Invalid,
                "The server redirects to another address",
                "Put the API server's own address in the kubeconfig.",
            ),
            403 => {
                (ErrorCode::Forbidden, "Not allowed", "Ask the cluster's administrator for that permission.")
            }
            404 => (ErrorCode::NotFound, "Not found", "Check the name."),
            407 => (
                ErrorCode::Unavailable,
                "The proxy wants a user name and password",
                "Write them into its address, as in http://name:password@host:port.",
            ),
            409 | 410 => {
                (ErrorCode::Conflict, "The cluster reports a conflict", "Look at its current state first.")
            }
            408 | 429 | 500.. => {
                (ErrorCode::Unavailable, "The server is busy or failing", "Try again in a moment.")
            }
            _ => (ErrorCode::Invalid, "The cluster refused the request", "Correct it and try again."),
        };
        let message = match (self.reason.as_str(), code) {
            ("", _) => format!("{lead} ({}).", self.status),
            (reason, ErrorCode::Unavailable) => format!("{lead} ({}): {reason}.", self.status),
            (reason, _) => format!("{lead}: {reason}."),
        };
        Error::new(code, message, action)
    }
}
