//! What flows to and from pods: logs, a shell and port forwards.

mod forwards;
mod logs;
mod pods;
mod selector;
mod shell;
mod socket;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use forwards::{ForwardState, Forwarder, MAX_FORWARDED_CONNECTIONS};
use http::Request;
use http::header::ACCEPT_ENCODING;
use keelyard_access::{Connection, Response};
use keelyard_model::{Error, ErrorCode, Result, text};
pub use logs::{
    KeptLog, LineSplitter, LogCursor, LogEvent, LogSource, LogStream, MAX_KEPT_BYTES, MAX_KEPT_LINES,
    MAX_LOG_STREAMS, StampedLine,
};
pub use shell::PodShell;

/// A body that streams in. Uncompressed, because a gateway that compresses may hold lines back.
async fn get(connection: &Connection, path: &str) -> Result<Response> {
    let request = Request::get(path).header(ACCEPT_ENCODING, "identity").body(vec![]);
    connection.send(request.map_err(Error::internal)?).await
}

fn lost() -> Error {
    Error::new(
        ErrorCode::Unavailable,
        "The connection to the cluster was lost.",
        "Check your network or VPN.",
    )
}

/// A WebSocket opens with GET, so a role that has only `create`, which is enough for kubectl, is refused.
fn needs(resource: &str, error: Error) -> Error {
    if error.code != ErrorCode::Forbidden {
        return error;
    }
    Error { action: format!("Ask the cluster's administrator for get and create on {resource}."), ..error }
}

/// A node's words, as part of one sentence.
fn gist(words: &str) -> String {
    text::one_line(&words.trim().trim_end_matches('.').chars().take(400).collect::<String>())
}

/// No guarded value here is left half-changed by a panic, so poisoning says nothing.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
